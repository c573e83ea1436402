//! What the network reads of a position: features of the whole table, and of each seat.
//!
//! Stored models depend on every value and its place. So a new version only adds features at the
//! end, to which an older model gives no weight.

mod power;
mod tiers;
mod writer;

use peace_env::{
    Card, Draw, DrawPurpose, Pile, Player, Position, Rank, RankSet, Seat, Status, View,
};

use power::Power;
use tiers::Tiers;
pub use writer::Feature;
use writer::Writer;

/// The newest version of the features, which is the one that [`Inputs`](super::Inputs) holds.
pub const INPUT_VERSION: u32 = 2;
/// The numbers of the table's and of each seat's features in version 1.
pub(crate) const FIRST_FEATURES: [usize; 2] = [94, 146 + power::FEATURES];
/// The number of features of the whole table.
pub const TABLE_FEATURES: usize = FIRST_FEATURES[0] + tiers::TABLE_FEATURES;
/// The number of features of each seat.
pub const SEAT_FEATURES: usize = FIRST_FEATURES[1] + tiers::SEAT_FEATURES;

/// What the seats' features need to know of each other.
pub(crate) struct Encoder<'a> {
    position: &'a Position,
    counted: bool,
    draw: Option<Draw>,
    /// How many cards of each rank lie face up.
    showing: [u16; Rank::COUNT],
    /// How many cards each seat that is in holds: the sum, the largest and the second largest.
    holdings: [usize; 3],
    /// Only in the counted view.
    counting: Option<(Power, Tiers)>,
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(position: &'a Position, view: View) -> Self {
        let mut showing = [0; Rank::COUNT];
        let [mut sum, mut most, mut second] = [0; 3];
        for player in position.players().iter().filter(|player| player.is_in()) {
            player.zone().face_up().for_each(|(_, rank)| showing[rank.index()] += 1);
            let cards = player.cards();
            (sum, second, most) = (sum + cards, second.max(cards.min(most)), most.max(cards));
        }
        let draw = match position.status() {
            Status::Card(draw) => Some(draw),
            _ => None,
        };
        let counting = (view == View::Counted).then(|| {
            let power = Power::new(position);
            let tiers = Tiers::new(position, &power, seats_in(position));
            (power, tiers)
        });
        Self {
            position,
            counted: view == View::Counted,
            draw,
            showing,
            holdings: [sum, most, second],
            counting,
        }
    }

    fn passes_left(&self) -> usize {
        self.position.players_in().saturating_sub(self.position.passes())
    }

    /// Writes the table's features from `start` on, and returns where they end.
    pub(crate) fn write_table(&self, features: &mut Vec<Feature>, start: usize) -> usize {
        let (position, mut out) = (self.position, Writer::new(features, start, TABLE_FEATURES));
        let (players, main_pile) = (position.players_in() as f32, position.main_pile() as f32);
        out.flag(true);
        out.flag(position.rules().blind_attacks());
        out.knots(players, &[2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 12.0, 24.0]);
        out.knots(
            main_pile,
            &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 12.0, 18.0, 28.0, 42.0, 90.0],
        );
        out.value((main_pile / players / 10.0).min(3.0));
        out.flag(main_pile > 0.0);
        out.knots(self.holdings[0] as f32 / players, &[1.0, 2.0, 4.0, 8.0, 13.0, 26.0]);
        out.one_of(5, Some(self.passes_left().min(4)));
        out.flag(position.passes() == 0);
        out.one_of(
            5,
            Some(match self.draw.map(|draw| draw.purpose) {
                None => 0,
                Some(DrawPurpose::Flip(_)) => 1,
                Some(DrawPurpose::BlindAttack { .. }) => 2,
                Some(DrawPurpose::Tie) => 3,
                Some(_) => 4,
            }),
        );
        out.pile(self.counted.then_some(position.unseen()), 3.0);
        out.pile(position.battle().map(|battle| &battle.drawn), 2.0);
        out.each_rank(|rank| f32::from(self.showing[rank.index()]) * 2.0 / players);
        out.ranks(position[position.turn()].zone().ranks());
        match &self.counting {
            Some((_, tiers)) => tiers.write(&mut out),
            None => out.skip(tiers::TABLE_FEATURES),
        }
        out.finish(TABLE_FEATURES)
    }

    /// Like [`Encoder::write_table`], for the seat that moves `row` turns from now.
    pub(crate) fn write_seat(
        &self,
        seat: Seat,
        row: usize,
        features: &mut Vec<Feature>,
        start: usize,
    ) -> usize {
        let mut out = Writer::new(features, start, SEAT_FEATURES);
        let players = self.position.players_in();
        out.one_of(5, Some(row.min(4)));
        out.flag(row + 1 == players);
        out.value(row as f32 / players as f32);
        // The seat that must act if everybody passes until then.
        out.flag(row == self.passes_left() % players);
        self.write_cards(&self.position[seat], &mut out);
        self.write_threats(seat, &mut out);
        self.write_move_under_way(seat, &mut out);
        match &self.counting {
            Some((power, tiers)) => {
                let standing = power.standing(self.position, seat);
                power.write(&standing, &self.showing, &mut out);
                tiers.write_seat(self.position, (seat, row), &standing, &mut out);
            }
            None => out.skip(power::FEATURES + tiers::SEAT_FEATURES),
        }
        out.finish(SEAT_FEATURES)
    }

    fn write_cards(&self, player: &Player, out: &mut Writer) {
        let zone = player.zone();
        out.cards(zone.face_up().map(|(_, rank)| rank));
        out.rank(zone.ranks().highest());
        out.value(zone.face_up().map(|(_, rank)| rank.index() as f32 - 6.0).sum::<f32>() / 8.0);
        out.flag(zone.face_down().is_some());
        out.one_of(4, Some(zone.count(Card::Empty)));

        let (deck, next_deck) = (player.deck(), player.next_deck());
        out.knots(deck.len() as f32, &[0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 9.0, 13.0, 20.0, 32.0, 64.0]);
        out.pile(self.counted.then_some(deck), 5.0);
        out.value(if self.counted { strength(deck) } else { 0.0 });
        out.value((next_deck.len() as f32 / 10.0).min(4.0));
        out.value(if self.counted { strength(next_deck) } else { 0.0 });
        out.one_of(3, player.decks_left().min(3).checked_sub(1));

        let ([sum, most, second], cards) = (self.holdings, player.cards());
        let rival = if cards == most { second } else { most };
        out.knots(
            cards as f32 - rival as f32,
            &[-20.0, -8.0, -3.0, -1.0, 0.0, 1.0, 3.0, 8.0, 20.0],
        );
        let share = (cards * self.position.players_in()) as f32 / sum.max(1) as f32;
        out.value(share.min(5.0) - 1.0);
    }

    /// Who beats whom.
    fn write_threats(&self, seat: Seat, out: &mut Writer) {
        let position = self.position;
        let (zone, mover) = (position[seat].zone(), position[position.turn()].zone());
        let mut others = self.showing;
        zone.face_up().for_each(|(_, rank)| others[rank.index()] -= 1);
        let (mut threatened, mut prize, mut tie) = (RankSet::default(), None, false);
        let (victims, ranks) = (zone.victims(), zone.ranks());
        for rank in Rank::ALL {
            let shown = others[rank.index()] > 0;
            threatened = threatened | if shown { rank.victims() } else { RankSet::default() };
            prize = if shown & victims.contains(rank) { Some(rank) } else { prize };
            tie |= shown & ranks.contains(rank);
        }
        let count = |zone: &peace_env::Zone, set: RankSet| {
            zone.face_up().filter(|&(_, rank)| set.contains(rank)).count()
        };
        out.ranks(ranks & threatened);
        out.one_of(4, Some(count(zone, threatened)));
        out.rank(prize);
        out.flag(prize.is_none());
        out.flag(tie);
        let is_opponent = f32::from(seat != position.turn());
        out.value(is_opponent * count(zone, mover.victims()) as f32 / 2.0);
        out.value(is_opponent * count(zone, mover.ranks()) as f32);
        out.value(is_opponent * count(mover, victims) as f32 / 2.0);

        let source =
            if position.main_pile() > 0 { position.unseen() } else { position[seat].deck() };
        let exposed: usize = threatened.iter().map(|rank| source.count(rank)).sum();
        let safe = (source.len() - exposed) as f32 / source.len().max(1) as f32;
        out.value(if self.counted { 2.0 * safe } else { 0.0 });
    }

    fn write_move_under_way(&self, seat: Seat, out: &mut Writer) {
        let (position, zone) = (self.position, self.position[seat].zone());
        out.flag(self.draw.is_some_and(|draw| draw.seat == seat));
        let fighter = position.battle().and_then(|battle| {
            [battle.attacker, battle.defender].into_iter().find(|side| side.seat == seat)
        });
        let at_stake = match self.draw.map(|draw| draw.purpose) {
            Some(DrawPurpose::BlindAttack { seat: target, slot, .. }) if target == seat => {
                Some(slot)
            }
            _ => fighter.map(|fighter| fighter.slot),
        };
        out.flag(at_stake.is_some());
        out.rank(at_stake.and_then(|slot| zone[slot].rank()));
        // The card that the next one will be compared with, if it is known.
        let standing = fighter.filter(|_| self.draw.is_some_and(|draw| draw.seat != seat));
        let has_drawn = seat == position.turn();
        let cannot_draw = position.main_pile() == 0 && position[seat].deck().is_empty();
        let standing = standing.filter(|_| has_drawn || cannot_draw).map(|fighter| fighter.card);
        out.rank(standing);
        let edge = standing.zip(position.possible_cards().filter(|_| self.counted));
        out.value(edge.map_or(0.0, |(card, cards)| {
            let result = |other: Rank| f64::from(card.beats(other)) - f64::from(other.beats(card));
            cards.odds().map(|(other, odds)| odds * result(other)).sum::<f64>() as f32
        }));
        let cards = fighter.and(position.battle()).map_or(0, |battle| battle.drawn.len());
        out.value((cards as f32 / 4.0).min(3.0));
    }
}

/// The seats that are in, in turn order from the mover.
pub(crate) fn seats_in(position: &Position) -> impl Iterator<Item = Seat> {
    position.rules().seats_from(position.turn()).filter(|&seat| position[seat].is_in())
}

/// How far the mean rank lies above an eight.
fn strength(pile: &Pile) -> f32 {
    let ranks = pile.counts().iter().zip(-6..).map(|(&count, rank)| i32::from(count) * rank);
    ranks.sum::<i32>() as f32 / (3 * pile.len().max(1)) as f32
}
