//! The ways in which a move that is under way can end.

use peace_env::{Pile, Position, Rank};

/// Steps of this around a circle spread any number of points evenly.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// Calls `visit` with at most `most` positions in which no card is awaited, and odds that sum to 1.
///
/// If there are more, the later cards are sampled by strata, in the same way each time.
pub(crate) fn for_each_outcome(
    position: &Position,
    most: usize,
    visit: impl FnMut(&Position, f64),
) {
    Walk { visit, offset: 0.0 }.descend(position, 1.0, most);
}

struct Walk<F> {
    visit: F,
    /// Where in its stratum the next sample lies, from 0 to 1.
    offset: f64,
}

impl<F: FnMut(&Position, f64)> Walk<F> {
    fn descend(&mut self, position: &Position, odds: f64, room: usize) {
        let Some(cards) = position.possible_cards() else { return (self.visit)(position, odds) };
        let reveal = |walk: &mut Self, card, share: f64, room| {
            let mut next = position.clone();
            next.reveal(card, |_| {}).expect("the card is possible");
            walk.descend(&next, odds * share, room);
        };
        let ranks = cards.odds().count();
        if ranks <= room {
            return cards.odds().for_each(|(card, share)| reveal(self, card, share, room / ranks));
        }
        self.offset = (self.offset + GOLDEN_RATIO).fract();
        let (offset, share) = (self.offset, (room as f64).recip());
        for stratum in 0..room {
            reveal(self, card_at(cards, (stratum as f64 + offset) * share), share, 1);
        }
    }
}

/// The card that lies `share` of the way through `cards`, from the lowest.
fn card_at(cards: &Pile, share: f64) -> Rank {
    let index = (share * cards.len() as f64) as usize;
    cards.cards().nth(index.min(cards.len() - 1)).expect("the pile has that many")
}
