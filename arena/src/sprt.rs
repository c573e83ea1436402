//! A sequential test of whether an agent is better than its table.
//!
//! It works on the deals' scores, which are luck-adjusted unless that is off, and checks after
//! every deal from the 30th on.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ArenaError, Tally};

/// The test takes a deal's score as normal, which needs this many deals to be near the truth.
const MIN_DEALS: u64 = 30;

/// Wald's sequential probability ratio test, on each deal's share of wins.
///
/// It weighs "the agent wins an even share" against "it wins `margin` more". Look at it after
/// every deal and stop at the first verdict. It uses luck-adjusted results where there are any.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sprt {
    margin: f64,
    alpha: f64,
    beta: f64,
}

/// What an [`Sprt`] has settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The agent wins more than an even share.
    Better,
    /// The agent is not better by the margin.
    NotBetter,
    /// More games are needed.
    Undecided,
}

/// Where an [`Sprt`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SprtStatus {
    /// What is settled.
    pub verdict: Verdict,
    /// The log-likelihood ratio.
    pub llr: f64,
    /// The ratios at which the test says "not better" and "better".
    pub bounds: [f64; 2],
    /// The gain in win rate that is looked for.
    pub margin: f64,
    /// The greatest chance of "better" for an agent that is not.
    pub alpha: f64,
    /// The greatest chance of "not better" for an agent that is better by the margin.
    pub beta: f64,
    /// Before so many deals there is no verdict, whatever the ratio.
    pub min_deals: u64,
}

impl Sprt {
    /// The usual `margin`.
    pub const MARGIN: f64 = 0.02;

    /// The usual `alpha` and `beta`.
    pub const ERROR_RATE: f64 = 0.05;

    /// A test for a gain of `margin` in win rate, with the two error rates of [`SprtStatus`].
    pub fn new(margin: f64, alpha: f64, beta: f64) -> Result<Self, ArenaError> {
        for (name, value) in [("margin", margin), ("alpha", alpha), ("beta", beta)] {
            if !(value > 0.0 && value < 0.5) {
                let reason = format!("{name} must be above 0 and below 0.5, not {value}");
                return Err(ArenaError::Invalid(reason));
            }
        }
        Ok(Self { margin, alpha, beta })
    }

    /// Where the test stands after the deals of `tally`.
    pub fn status(&self, tally: &Tally) -> SprtStatus {
        let Self { margin, alpha, beta } = *self;
        let midpoint = 1.0 / tally.seats() as f64 + margin / 2.0;
        let llr = tally
            .score()
            .map_or(0.0, |score| score.count * margin * (score.mean - midpoint) / score.variance);
        // Wald's usual bounds are a little narrower, and keep the error rates only roughly.
        let bounds = [beta.ln(), -alpha.ln()];
        let verdict = match tally.deals() {
            MIN_DEALS.. if llr >= bounds[1] => Verdict::Better,
            MIN_DEALS.. if llr <= bounds[0] => Verdict::NotBetter,
            _ => Verdict::Undecided,
        };
        SprtStatus { verdict, llr, bounds, margin, alpha, beta, min_deals: MIN_DEALS }
    }
}

/// Stored matches have these words.
impl fmt::Display for Sprt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "margin {}, alpha {}, beta {}", self.margin, self.alpha, self.beta)
    }
}
