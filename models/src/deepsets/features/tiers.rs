//! Cards by what they are worth now, rather than by rank: once the kings are gone, a queen plays as
//! a king did. These features came with version 2.

use peace_env::{Position, Rank, Seat};

use super::Writer;
use super::power::{ByRank, HARM, Power, Standing, by_rank, dot, plus, sum};

pub(super) const TABLE_FEATURES: usize = 22;
pub(super) const SEAT_FEATURES: usize = 53;

/// Aces, the cards that beat them, and the three highest other ranks still in play.
type ByTier = [f32; 5];

const LOW_RANKS: usize = 3;
const ACE: usize = Rank::COUNT - 1;
/// A place in [`ByRank`] that is always zero.
const NO_RANK: usize = Rank::COUNT;

pub(super) struct Tiers {
    highest: [usize; 3],
    in_play: ByTier,
    unseen: ByTier,
    /// For each rank, the row of the first seat that shows a card which beats it. A seat's own
    /// cards count too.
    first_threat: [u8; Rank::COUNT],
    /// For each rank, the chance that the mover's next card from its deck beats it, or half ties it.
    movers_draw: ByRank,
    movers_best: Option<Rank>,
}

impl Tiers {
    /// `seats` are those that are in, from the mover on.
    pub(super) fn new(
        position: &Position,
        power: &Power,
        seats: impl Iterator<Item = Seat>,
    ) -> Self {
        let in_play = plus(power.held, 1.0, &power.unseen);
        let mut ranks = (LOW_RANKS..ACE).rev().filter(|&rank| in_play[rank] > 0.0);
        let highest = std::array::from_fn(|_| ranks.next().unwrap_or(NO_RANK));
        let mut first_threat = [u8::MAX; Rank::COUNT];
        for (seat, row) in seats.zip(0..) {
            let victims = position[seat].zone().victims();
            for (first, rank) in first_threat.iter_mut().zip(Rank::ALL) {
                *first = (*first).min(if victims.contains(rank) { row } else { u8::MAX });
            }
        }
        let mover = &position[position.turn()];
        let each = (mover.deck().len().max(1) as f32).recip();
        let draws = HARM.iter().zip(by_rank(mover.deck().counts()));
        Self {
            highest,
            in_play: by_tier(&in_play, highest),
            unseen: by_tier(&power.unseen, highest),
            first_threat,
            movers_draw: draws.fold([0.0; 16], |sum, (harm, count)| plus(sum, each * count, harm)),
            movers_best: mover.zone().ranks().highest(),
        }
    }

    pub(super) fn write(&self, out: &mut Writer) {
        let [aces, lows, first, second, _] = self.in_play;
        out.knots(aces, &[0.0, 1.0, 2.0, 3.0, 4.0, 8.0]);
        out.knots(lows, &[0.0, 1.0, 2.0, 4.0, 8.0, 16.0]);
        out.knots(first, &[1.0, 2.0, 3.0, 4.0, 8.0]);
        out.knots(second, &[1.0, 2.0, 3.0, 4.0, 8.0]);
    }

    /// For the seat that moves `row` turns from now.
    pub(super) fn write_seat(
        &self,
        position: &Position,
        (seat, row): (Seat, usize),
        standing: &Standing,
        out: &mut Writer,
    ) {
        let Standing { zone, decks, theirs, danger, own_share } = standing;
        let (in_decks, deck_size) = (by_tier(decks, self.highest), sum(*decks).max(1.0));
        for count in in_decks {
            out.one_of(4, (count as usize).min(4).checked_sub(1));
        }
        in_decks[..3].iter().for_each(|count| out.value(3.0 * count / deck_size));
        by_tier(zone, self.highest)[2..].iter().for_each(|&count| out.value(count));
        self.unseen[..4].iter().for_each(|count| out.value(2.0 * own_share * count));

        let [aces, lows, first, ..] = by_tier(theirs, self.highest);
        out.knots(aces, &[0.0, 1.0, 2.0, 3.0, 5.0]);
        out.knots(lows, &[0.0, 1.0, 2.0, 4.0, 10.0]);
        out.knots(first, &[0.0, 1.0, 2.0, 3.0, 5.0]);
        let opposing = sum(*theirs).max(1.0);
        out.value(0.5 * sum(*zone) - dot(zone, danger) / opposing);
        out.value((sum(*decks) - 2.0 * dot(decks, danger) / opposing) / deck_size);

        let shown = position[seat].zone().ranks();
        let falls_first = |rank: &Rank| usize::from(self.first_threat[rank.index()]) < row;
        out.flag(shown.highest().is_some_and(|rank| falls_first(&rank)));
        out.value(shown.iter().filter(falls_first).count() as f32 / 2.0);
        let first_threat = shown.highest().map(|rank| self.first_threat[rank.index()]);
        out.flag(first_threat == Some(0));
        out.flag(first_threat == Some(u8::MAX));

        // What an attack by the mover could bring out of this seat's deck.
        if row == 0 || position.main_pile() > 0 {
            return out.skip(2);
        }
        let chance = |harm: &ByRank| 2.0 * (sum(*decks) - dot(decks, harm)) / deck_size;
        out.value(chance(&self.movers_draw) - 1.0);
        out.value(self.movers_best.map_or(0.0, |best| chance(&HARM[best.index()])));
    }
}

fn by_tier(pile: &ByRank, [first, second, third]: [usize; 3]) -> ByTier {
    [pile[ACE], pile[..LOW_RANKS].iter().sum(), pile[first], pile[second], pile[third]]
}
