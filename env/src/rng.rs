//! Reproducible random streams.

use std::convert::Infallible;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng as _, SeedableRng, TryRng};
use serde::{Deserialize, Serialize};

use crate::Seat;

/// A random stream (xoshiro256++) that is the same on every platform and in every release.
///
/// It is a `rand` generator too, so all of that crate's distributions work with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// The stream of `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A stream of `seed` that is independent of the stream at any other `path`.
    pub fn stream(seed: u64, path: &[u64]) -> Self {
        path.iter().fold(Self::new(seed), |mut parent, part| Self::new(parent.seed() ^ part))
    }

    /// The stream that shuffles and deals game number `game` of a run.
    pub fn for_cards(seed: u64, game: u64) -> Self {
        Self::stream(seed, &[game, 0])
    }

    /// The stream for the choices made at `seat` in game number `game` of a run.
    pub fn for_agent(seed: u64, game: u64, seat: Seat) -> Self {
        Self::stream(seed, &[game, 1 + u64::from(seat.0)])
    }

    /// The next 64 bits, as a seed for something else.
    #[inline]
    pub fn seed(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number in `0..bound` (0 if `bound` is 0), uniform to within `bound` in 2^64.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        // `rand` may change how it samples ranges, which would change every seeded game.
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Unlike `rand`'s shuffle, it gives the same order in every release.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

impl TryRng for Rng {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}
