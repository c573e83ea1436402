//! What version 2 adds to version 1's points. Version 2 is a baseline too, so no tip may change.
//!
//! They are the cases in which version 1 differed most from a trained model, and in which following
//! that model then won more of a trial match. While the main pile lasts:
//!
//! - Take a card that beats your best one, and leave a 5 to 10 alone.
//!
//! Once it is gone:
//!
//! - If you hold an ace, take what beats your best card, and the 2s to 4s of whoever has most kings
//!   and aces.
//! - If your deck holds a king or ace, take those of whoever has most of them.
//! - Don't tie with a player whose deck is empty.
//! - With the most cards and no tie on offer, pass.
//!
//! And if three or more are still in:
//!
//! - If you show a king and aces remain, leave the 2s to 4s alone.
//! - Take a king or ace of a rank that you show too.
//! - While aces remain, take a 5 to king from the player with the most cards.

use peace_env::MoveClass::{self, Pass, Tie, Win};
use peace_env::Rank::{self, Ace, Five, King, Ten};
use peace_env::{Card, Player, Position, RankSet};

use super::outlook::is_low;

/// What the tips ask about a position, from the side of the seat to move.
pub(super) struct Situation<'a> {
    position: &'a Position,
    me: &'a Player,
    /// The opponents' face-up ranks.
    opposing: RankSet,
    /// The most cards that an opponent holds, and the most kings and aces.
    most_cards: usize,
    most_honours: usize,
}

fn held(player: &Player, rank: Rank) -> usize {
    player.zone().count(Card::FaceUp(rank)) + player.deck().count(rank)
}

fn honours(player: &Player) -> usize {
    held(player, King) + held(player, Ace)
}

impl<'a> Situation<'a> {
    pub(super) fn new(position: &'a Position) -> Self {
        let others =
            position.rules().seats_from(position.turn()).skip(1).map(|seat| &position[seat]);
        Self {
            position,
            me: &position[position.turn()],
            opposing: others.clone().fold(RankSet::default(), |all, it| all | it.zone().ranks()),
            most_cards: others.clone().map(Player::cards).max().unwrap_or(0),
            most_honours: others.map(honours).max().unwrap_or(0),
        }
    }

    pub(super) fn points(&self, class: MoveClass) -> f32 {
        match self.position.main_pile() {
            0 => self.once_the_pile_is_gone(class),
            _ => self.while_the_pile_lasts(class),
        }
    }

    fn while_the_pile_lasts(&self, class: MoveClass) -> f32 {
        let Win(_, rank) = class else { return 0.0 };
        sum([(-160, (Five..=Ten).contains(&rank)), (170, self.beats_my_best(rank))])
    }

    fn once_the_pile_is_gone(&self, class: MoveClass) -> f32 {
        let (position, shown) = (self.position, self.me.zone().ranks());
        let (is_melee, have_ace) = (position.players_in() > 2, held(self.me, Ace) > 0);
        match class {
            Win(seat, rank) => {
                let (owner, is_honour) = (&position[seat], rank >= King);
                let is_best_armed = honours(owner) == self.most_honours.max(1);
                let honours_in_deck = self.me.deck().count(King) + self.me.deck().count(Ace);
                let aces_remain = position.casualties().count(Ace) < 4 * position.rules().decks();
                let is_leader = owner.cards() == self.most_cards;
                sum([
                    (280, have_ace && self.beats_my_best(rank)),
                    (165, have_ace && is_low(rank) && is_best_armed),
                    (-140, is_melee && is_low(rank) && shown.contains(King) && aces_remain),
                    (240, is_honour && is_best_armed && honours_in_deck > 0),
                    (250, is_melee && is_honour && shown.contains(rank)),
                    (70, is_melee && (Five..=King).contains(&rank) && is_leader && aces_remain),
                ])
            }
            Tie(seat, _) => sum([(-280, position[seat].deck().is_empty())]),
            Pass => sum([(170, self.me.cards() > self.most_cards && !self.can_tie())]),
            _ => 0.0,
        }
    }

    fn beats_my_best(&self, rank: Rank) -> bool {
        self.me.zone().ranks().highest().is_some_and(|best| rank.beats(best))
    }

    fn can_tie(&self) -> bool {
        !(self.opposing & self.me.zone().ranks()).is_empty()
    }
}

/// The points of the tips that apply.
fn sum<const TIPS: usize>(tips: [(i16, bool); TIPS]) -> f32 {
    tips.into_iter().map(|(points, applies)| points * i16::from(applies)).sum::<i16>().into()
}
