//! Measuring Peace agents: matches, tournaments, their statistics, and reviews of single games.
//!
//! A [`Match`] plays each deal from every seat, on the current rayon thread pool. Any
//! [`Agent`](peace_env::Agent) can enter, and is asked for its moves in many games at once.
//!
//! ```
//! use std::sync::Arc;
//!
//! use peace_agents::{Greedy, Random};
//! use peace_arena::Match;
//! use peace_env::Rules;
//!
//! let contest = Match::new(Rules::standard(4)?, Arc::new(Greedy), Arc::new(Random));
//! let result = contest.with_seed(1).evaluate(1000)?;
//! assert!(result.ci95[0] > 0.7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Request`] is what `peace eval`, `peace tournament` and `peace simulate` ask for. Its
//! [`Schedule`] fills in the defaults and gives [`Results`], and a [`Run`] plays it with files.
//!
//! ```
//! use std::sync::Arc;
//!
//! use peace_agents::{Heuristic, Random};
//! use peace_arena::{Format, Request, Schedule};
//! use peace_env::Rules;
//!
//! let mut request =
//!     Request::new(Format::Tournament, Rules::default(), vec![Arc::new(Heuristic), Arc::new(Random)]);
//! request.games = Some(40);
//! let results = Schedule::new(request)?.play()?;
//! assert_eq!(serde_json::to_value(&results)?["ratings"][2]["agent"], "random");
//! results.write_csv(&mut std::io::stdout())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For more control, [`Match::run`] hands over each [`DealResult`] and a [`Tally`] adds them up.
//! A deal's result depends only on the agents, the seed and the deal's number, so a match can be
//! stopped and resumed, or shared out among machines.

#[cfg(doctest)]
#[doc = include_str!("../../docs/evaluation.md")]
struct ManualExamples;

mod contest;
mod costly;
mod deal;
mod error;
mod field;
#[doc(hidden)]
pub mod findings;
mod judge;
mod lockstep;
mod luck;
mod on_demand;
mod pipeline;
mod prospect;
mod provenance;
mod ratings;
pub mod report;
mod request;
mod results;
mod review;
mod run;
mod schedule;
mod seating;
mod seeds;
mod simulation;
mod sprt;
mod stats;
mod style;
mod sums;
mod tally;

pub use contest::Match;
pub use costly::CostlyMove;
pub use deal::{DealResult, Forfeit, GameResult};
pub use error::{ArenaError, FileError};
pub use field::{Field, start_agent};
pub use luck::CardLuck;
pub use pipeline::Cancel;
pub use provenance::Provenance;
pub use ratings::Rating;
pub use request::{Format, Luck, Request};
pub use results::Results;
pub use review::{Judgement, Review, Reviewer, SeatReview, TurnReview};
pub use run::{Ending, Files, Notice, Run};
pub use schedule::{Part, Schedule};
pub use seeds::OverSeeds;
pub use simulation::{Simulation, SimulationSummary, SimulationTally};
pub use sprt::{Sprt, SprtStatus, Verdict};
pub use style::{Style, StyleCounts};
pub use tally::{Evaluation, LuckAdjusted, Tally};

#[cfg(doctest)]
#[doc = include_str!("../../docs/agents.md")]
struct AgentsManual;
