//! The card game Peace: its rules, positions and records, and gym-style environments.
//!
//! A [`Position`] is all that the table knows. It never holds the rank of a face-down card, so an
//! [`Agent`] cannot cheat. A [`Game`] adds the shuffled cards. [`Env`] and [`VecEnv`] wrap games
//! for reinforcement learning.
//!
//! ```
//! use peace_env::{Env, EnvConfig, Rules};
//!
//! let mut env = Env::new(EnvConfig::new(Rules::standard(4)?));
//! let mut step = env.reset(Some(7))?;
//! while !step.terminated {
//!     let last_legal = step.mask.iter().rposition(|&legal| legal).unwrap();
//!     step = env.step(last_legal)?;
//! }
//! assert_eq!(step.rewards.sum(), 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Why it is fast
//!
//! - A pile is 13 counts, so a position is a small block of memory. Up to eight players it needs no
//!   allocation, and playing a move needs none at any table.
//! - Legal moves are bit masks of slots, and are listed only when somebody asks. The position keeps
//!   its count of face-up cards up to date.
//! - Who wins a battle, and which card or target is drawn, are unpredictable. They are found by
//!   arithmetic, since a mispredicted branch costs more.
//! - Events go to a closure, which compiles to nothing if nobody listens.

mod agent;
mod battle;
mod buffers;
mod class;
mod deal;
mod env;
mod env_config;
mod env_error;
mod event;
mod fighter;
mod game;
mod history;
mod interrupt;
mod legal;
mod lockstep;
mod moves;
mod notation;
mod observation;
mod opponents;
mod pile;
mod position;
mod rank;
mod record;
mod record_reader;
mod relabel;
mod rng;
mod rules;
mod seat;
mod setup;
mod turn;
mod vec_env;
pub mod war;
mod zone;

#[cfg(doctest)]
#[doc = include_str!("../../docs/environment.md")]
mod manual {}

pub use ndarray;

pub use agent::{Agent, AgentError, Decision};
pub use buffers::{Batch, BatchViewMut, Buffers, CompactBatchViewMut};
pub use class::MoveClass;
pub use deal::Deal;
pub use env::{Env, SavedEnv, Step};
pub use env_config::{EnvConfig, Reward};
pub use env_error::EnvError;
pub use event::{Destination, Event, Source};
pub use fighter::{Battle, Fighter};
pub use game::Game;
pub use history::History;
pub use interrupt::{Interrupt, Interrupted};
pub use legal::{IllegalMove, LegalMoves};
pub use lockstep::step_together;
pub use moves::Move;
pub use notation::{Character, ParseError};
pub use observation::{Field, Layout, ObservationError, View};
pub use opponents::Opponents;
pub use pile::Pile;
pub use position::{Draw, DrawPurpose, Player, Position, Status};
pub use rank::{Cards, Rank, RankSet};
pub use record::{Record, RecordError, Replay, ReplayedTurn, Turn};
pub use record_reader::{ReadError, RecordReader};
pub use rng::Rng;
pub use rules::{Rules, RulesError};
pub use seat::Seat;
pub use setup::{PositionError, SeatSetup, Setup};
pub use turn::CardError;
pub use vec_env::VecEnv;
pub use zone::{Card, Slot, Zone};
