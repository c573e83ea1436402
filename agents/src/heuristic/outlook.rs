//! What a player who counts cards would note before choosing a move.

use peace_env::{Card, Pile, Player, Position, Rank, RankSet, Seat};

/// A number for each rank.
pub(super) type ByRank = [f32; Rank::COUNT];

const ACE: usize = Rank::Ace.index();

/// The ranks that beat an ace.
pub(super) fn is_low(rank: Rank) -> bool {
    rank <= Rank::Four
}

/// For each rank, the total of `amounts` over the ranks that beat it.
fn over_predators(amounts: &ByRank) -> ByRank {
    let mut totals = [0.0; Rank::COUNT];
    for index in (0..ACE - 1).rev() {
        totals[index] = totals[index + 1] + amounts[index + 1];
    }
    for rank in Rank::ALL {
        if rank == Rank::Ace {
            totals[ACE] = amounts[0] + amounts[1] + amounts[2];
        } else if !is_low(rank) {
            totals[rank.index()] += amounts[ACE];
        }
    }
    totals
}

/// For each rank, the total of `amounts` over the ranks that it beats.
fn over_victims(amounts: &ByRank) -> ByRank {
    let (all, predators) = (amounts.iter().sum::<f32>(), over_predators(amounts));
    by_rank(|index| all - predators[index] - amounts[index])
}

fn by_rank(value: impl FnMut(usize) -> f32) -> ByRank {
    std::array::from_fn(value)
}

pub(super) fn dot(left: &ByRank, right: &ByRank) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn counts(pile: &Pile) -> ByRank {
    pile.counts().map(f32::from)
}

/// The known cards that a player can still bring to the table.
fn reserves(player: &Player) -> ByRank {
    let (deck, next) = (player.deck().counts(), player.next_deck().counts());
    by_rank(|index| f32::from(deck[index] + next[index]))
}

/// The cards that a player has left, seen or not.
pub(super) fn lives(player: &Player) -> f32 {
    player.cards() as f32
}

/// A card that is yet to be turned up. All chances are 0 if there is none.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    pub(super) exists: bool,
    /// The chance of each rank.
    pub(super) odds: ByRank,
    /// The chance that it beats each rank.
    pub(super) beats: ByRank,
    /// Its expected worth.
    pub(super) worth: f32,
}

impl Prospect {
    fn new(pile: &Pile, worth: &ByRank) -> Self {
        let share = 1.0 / pile.len().max(1) as f32;
        let odds = counts(pile).map(|count| count * share);
        let beats = over_predators(&odds);
        Self { exists: !pile.is_empty(), odds, beats, worth: dot(&odds, worth) }
    }

    /// This card, or `rank` fighting on if there is none to draw.
    pub(super) fn or_fighting_on(mut self, rank: Rank) -> Self {
        if !self.exists {
            self.odds[rank.index()] = 1.0;
            self.beats = over_predators(&self.odds);
        }
        self
    }
}

/// The table from the side of the seat to move.
pub(super) struct Outlook<'a> {
    pub(super) position: &'a Position,
    pub(super) me: &'a Player,
    /// From 1 for a rank that no card left in the game beats, towards 0.
    pub(super) worth: ByRank,
    /// The same in my hands, where my own cards are no danger.
    pub(super) my_worth: ByRank,
    /// How many opposing face-up cards beat each rank.
    pub(super) threats: ByRank,
    /// The worth of the opposing face-up cards that each rank beats and none of mine does.
    pub(super) unlocks: ByRank,
    /// The worth of the cards in my decks that each rank beats.
    pub(super) harm_to_reserves: ByRank,
    /// The share of my strength that each rank beats.
    pub(super) harm: ByRank,
    /// The cards of each rank that have not left the game.
    alive: ByRank,
    /// The ranks that my face-up cards beat.
    pub(super) prey: RankSet,
    /// A face-down card, or the top of the main pile.
    pub(super) unseen: Prospect,
    /// The card that I would draw next.
    pub(super) my_draw: Prospect,
    /// The worth of all the cards that I can still play.
    my_strength: f32,
    /// The same for all opponents together.
    rival_strength: f32,
}

/// One opponent.
pub(super) struct Rival<'a> {
    pub(super) seat: Seat,
    pub(super) player: &'a Player,
    /// Its share of the opponents' strength.
    pub(super) share: f32,
    /// The worth of each rank in its hands.
    pub(super) worth: ByRank,
    /// The card that it would draw next.
    pub(super) draw: Prospect,
    /// From near 0 if it moves right after me, to near 1 if right before.
    pub(super) distance: f32,
}

impl<'a> Outlook<'a> {
    pub(super) fn new(position: &'a Position) -> Self {
        let me = &position[position.turn()];
        let decks = position.rules().decks() as f32;
        let alive = counts(position.casualties()).map(|lost| 4.0 * decks - lost);
        let my_reserves = reserves(me);
        let mut mine = my_reserves;
        let mut opposing = [0.0; Rank::COUNT];
        for (seat, player) in position.rules().seats().zip(position.players()) {
            let tally = if seat == position.turn() { &mut mine } else { &mut opposing };
            player.zone().face_up().for_each(|(_, rank)| tally[rank.index()] += 1.0);
        }
        let foreign = by_rank(|index| alive[index] - mine[index]);
        let (worth, my_worth) = (safety(&alive, position), safety(&foreign, position));
        let prey = me.zone().victims();
        let out_of_reach = Rank::ALL.map(|rank| {
            let is_shown = opposing[rank.index()] > 0.0;
            f32::from(is_shown & !prey.contains(rank)) * worth[rank.index()]
        });
        let unseen = Prospect::new(position.unseen(), &worth);
        let my_strength = strength(me, &worth, &unseen);
        let in_main_pile = position.main_pile() as f32 * unseen.worth;
        let at_stake = by_rank(|index| mine[index] * my_worth[index]);
        let per_stake = 1.0 / (1.0 + at_stake.iter().sum::<f32>());
        let harm = over_victims(&at_stake).map(|stake| stake * per_stake);
        Self {
            position,
            me,
            worth,
            my_worth,
            threats: over_predators(&opposing),
            unlocks: over_victims(&out_of_reach),
            harm_to_reserves: over_victims(&by_rank(|index| my_reserves[index] * my_worth[index])),
            harm,
            alive,
            prey,
            unseen,
            my_draw: next_draw(position, me, &worth, &unseen),
            my_strength,
            rival_strength: dot(&alive, &worth) - in_main_pile - my_strength,
        }
    }

    /// My share of the strength at the table.
    pub(super) fn my_share(&self) -> f32 {
        self.my_strength / (self.my_strength + self.rival_strength)
    }

    /// The opponent at `seat`, which must still be in.
    pub(super) fn rival(&self, seat: Seat) -> Rival<'a> {
        let (player, players) = (&self.position[seat], self.position.rules().players());
        let steps = (seat.index() + players - self.position.turn().index()) % players;
        let strength = strength(player, &self.worth, &self.unseen);
        let reserves = reserves(player);
        let mut foreign = by_rank(|index| self.alive[index] - reserves[index]);
        player.zone().face_up().for_each(|(_, rank)| foreign[rank.index()] -= 1.0);
        Rival {
            seat,
            player,
            share: strength / self.rival_strength,
            worth: safety(&foreign, self.position),
            draw: next_draw(self.position, player, &self.worth, &self.unseen),
            distance: steps as f32 / players as f32,
        }
    }
}

/// For each rank, 1 if none of `cards` beats it, and the less the more do.
fn safety(cards: &ByRank, position: &Position) -> ByRank {
    let decks = position.rules().decks() as f32;
    over_predators(cards).map(|predators| decks / (decks + predators))
}

fn strength(player: &Player, worth: &ByRank, unseen: &Prospect) -> f32 {
    let shown: f32 = player.zone().face_up().map(|(_, rank)| worth[rank.index()]).sum();
    let hidden = player.zone().count(Card::FaceDown) as f32 * unseen.worth;
    shown + hidden + dot(&reserves(player), worth)
}

fn next_draw(position: &Position, player: &Player, worth: &ByRank, unseen: &Prospect) -> Prospect {
    if position.main_pile() > 0 {
        *unseen
    } else if player.deck().is_empty() {
        Prospect::new(player.next_deck(), worth)
    } else {
        Prospect::new(player.deck(), worth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_running_totals_agree_with_who_beats_whom() {
        for holder in Rank::ALL {
            let only = Rank::ALL.map(|rank| f32::from(rank == holder));
            assert_eq!(over_predators(&only), Rank::ALL.map(|rank| f32::from(holder.beats(rank))));
            assert_eq!(over_victims(&only), Rank::ALL.map(|rank| f32::from(rank.beats(holder))));
        }
    }
}
