//! How long a search may think.

use std::fmt;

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
