//! Who plays in which deal.

use peace_env::Rng;

/// Keeps the streams for seating apart from those of cards and agents.
const SEATING: u64 = u64::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Seating {
    /// The first agent takes one seat, and the others share the rest.
    FirstAgainstRest,
    /// All agents mix. In each round of as many deals as agents, each gets the same number of seats.
    Balanced,
}

impl Seating {
    /// The index of the agent in each seat, in the first game of `deal`.
    pub(crate) fn lineup(self, agents: usize, seats: usize, seed: u64, deal: u64) -> Vec<usize> {
        let rng = &mut Rng::stream(seed, &[deal, SEATING]);
        match self {
            Seating::FirstAgainstRest => {
                let rest = shuffled(1..agents, rng).into_iter().cycle().take(seats - 1);
                [0].into_iter().chain(shuffled(rest, rng)).collect()
            }
            Seating::Balanced => {
                let (round, first) = (deal / agents as u64, deal % agents as u64);
                let order = shuffled(0..agents, &mut Rng::stream(seed, &[round, SEATING - 1]));
                shuffled(order.into_iter().cycle().skip(first as usize).take(seats), rng)
            }
        }
    }
}

fn shuffled(items: impl Iterator<Item = usize>, rng: &mut Rng) -> Vec<usize> {
    let mut items: Vec<usize> = items.collect();
    rng.shuffle(&mut items);
    items
}
