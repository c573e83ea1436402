//! What matters about a crowded endgame, so that positions which play alike are solved once.
//!
//! As in a duel, casualties, seat numbers and the order of slots are dropped, and ranks are replaced
//! by their order. Neighbours that one seat alone holds can never meet, so they become one.

use peace_env::{Pile, Position, Rank};

/// A card takes six bits of a key.
pub(super) const MOST_CARDS: usize = 21;
pub(super) const MOST_SEATS: usize = 8;

const UNSEEN: u32 = 31;
const ACE: usize = Rank::Ace.index();
/// So many ranks beat an ace.
const LOW_RANKS: usize = 3;

/// The cards from the lowest, each with where it lies and whether it outranks the one before; and
/// then all else.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key([u64; 3]);

/// Each rank's cards.
#[derive(Default)]
struct Cards {
    /// A bit for each of the 32 places that holds the rank, and how many it holds.
    places: [u32; Rank::COUNT],
    counts: [[u8; 32]; Rank::COUNT],
    /// A bit for each seat that may hold the rank.
    owners: [u8; Rank::COUNT],
}

impl Cards {
    #[inline]
    fn add(&mut self, rank: usize, count: u8, place: u32, owners: u8) {
        self.places[rank] |= 1 << place;
        self.counts[rank][place as usize] += count;
        self.owners[rank] |= owners;
    }

    #[inline]
    fn add_pile(&mut self, pile: &Pile, place: u32, owners: u8) {
        if !pile.is_empty() {
            let counts = pile.counts().iter().enumerate().filter(|&(_, &count)| count > 0);
            counts.for_each(|(rank, &count)| self.add(rank, count, place, owners));
        }
    }

    fn join(&mut self, lower: usize, upper: usize) {
        self.places[upper] |= std::mem::take(&mut self.places[lower]);
        let lower = self.counts[lower];
        self.counts[upper].iter_mut().zip(lower).for_each(|(count, more)| *count += more);
    }
}

impl Key {
    /// `position` waits for a move, and is within the two limits.
    pub(super) fn of(position: &Position) -> Self {
        let (mut cards, mut rest, mut keeps_spoils) = (Cards::default(), 1, false);
        let players = position.rules().seats_from(position.turn()).map(|seat| &position[seat]);
        for (order, player) in (0..).zip(players.filter(|player| player.is_in())) {
            let (zone, owner) = (player.zone(), 1 << order);
            zone.face_up().for_each(|(_, rank)| cards.add(rank.index(), 1, 3 * order, owner));
            cards.add_pile(player.deck(), 3 * order + 1, owner);
            cards.add_pile(player.next_deck(), 3 * order + 2, owner);
            rest = rest << 5 | (player.decks_left() as u64) << 1;
            rest |= u64::from(zone.face_down().is_some());
            keeps_spoils |= player.decks_left() > 0;
        }
        cards.add_pile(position.unseen(), UNSEEN, u8::MAX);

        // The ace is one more high card unless a card that beats it is in play.
        let exception = cards.owners[ACE] != 0 && cards.owners[..LOW_RANKS] != [0; LOW_RANKS];
        let tier =
            |rank| u8::from(exception) * (u8::from(rank >= LOW_RANKS) + u8::from(rank == ACE));
        let (owners, mut below) = (cards.owners, None);
        for rank in (0..Rank::COUNT).filter(|&rank| owners[rank] != 0 && !keeps_spoils) {
            if let Some(lower) = below.replace(rank)
                && (owners[lower], tier(lower)) == (owners[rank], tier(rank))
                && owners[rank].is_power_of_two()
            {
                cards.join(lower, rank);
            }
        }

        let (mut packed, mut low_groups) = (1_u128, 0);
        for (rank, (mut places, counts)) in cards.places.into_iter().zip(&cards.counts).enumerate()
        {
            low_groups += u64::from(exception && rank < LOW_RANKS && places != 0);
            let mut outranks = 1 << 5;
            while places != 0 {
                let place = places.trailing_zeros();
                places &= places - 1;
                for _ in 0..counts[place as usize] {
                    packed = packed << 6 | u128::from(std::mem::take(&mut outranks) | place);
                }
            }
        }
        let passes = position.passes().min(position.players_in()) as u64;
        Self([packed as u64, (packed >> 64) as u64, (rest << 4 | passes) << 2 | low_groups])
    }
}
