//! How long a search may think.

use std::fmt;
use std::time::{Duration, Instant};

/// The work that a search may spend on one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Budget {
    /// This many leaves are evaluated. The move is reproducible.
    Sims(u32),
    /// This many milliseconds pass. The move depends on the clock.
    Millis(u32),
}

/// As in a spec: `sims=64` or `ms=50`.
impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Budget::Sims(sims) => write!(f, "sims={sims}"),
            Budget::Millis(millis) => write!(f, "ms={millis}"),
        }
    }
}

impl Budget {
    /// About how many simulations it allows the network's search.
    pub(crate) fn rough_sims(self) -> usize {
        match self {
            Budget::Sims(sims) => sims as usize,
            Budget::Millis(millis) => 100 * millis as usize,
        }
    }
}

/// How much of a budget is gone. It reads the time only for a budget of time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spending {
    budget: Budget,
    started: Option<Instant>,
    pub(crate) sims: u32,
}

impl Spending {
    pub(crate) fn start(budget: Budget) -> Self {
        Self { budget, started: matches!(budget, Budget::Millis(_)).then(Instant::now), sims: 0 }
    }

    fn elapsed(&self) -> Duration {
        self.started.map_or(Duration::ZERO, |started| started.elapsed())
    }

    pub(crate) fn share(&self) -> f32 {
        match self.budget {
            Budget::Sims(sims) => self.sims as f32 / sims as f32,
            Budget::Millis(millis) => {
                self.elapsed().div_duration_f32(Duration::from_millis(millis.into()))
            }
        }
    }

    /// What is left, but at least a millisecond of a budget of time.
    pub(crate) fn rest(&self) -> Budget {
        match self.budget {
            Budget::Sims(sims) => Budget::Sims(sims.saturating_sub(self.sims)),
            Budget::Millis(millis) => {
                Budget::Millis(millis.saturating_sub(self.elapsed().as_millis() as u32).max(1))
            }
        }
    }
}
