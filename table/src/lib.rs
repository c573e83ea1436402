//! A game of Peace with people in it, for any front end.
//!
//! It is plain functions on plain data, with no terminal, HTTP, clock, thread or file of its own.
//! A front end shows a [`Session`], passes on what people ask for, and keeps its saved form.
//!
//! ```
//! use peace_agents::Greedy;
//! use peace_env::{Interrupt, Move, Rules};
//! use peace_table::{Occupant, Session};
//!
//! let seats = vec![Occupant::person("Ann"), Occupant::bot("greedy")];
//! let mut session = Session::deal(Rules::standard(2)?, seats, 7)?;
//! let played = session.play(Move::Pass)?;
//! let lines = session.narrator().tell(&played.events, session.position());
//! assert_eq!(lines[0].text, "Ann passes.");
//!
//! let mut resumed = Session::from_save(&session.to_save()?)?;
//! assert_eq!(resumed.bot_to_move(), Some("greedy"));
//! resumed.play_bot(&Greedy, Interrupt::default())?;
//! resumed.take_back()?;
//! assert!(resumed.record().turns.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod coach;
mod error;
pub mod narration;
pub mod page;
pub mod review;
mod save;
mod seats;
mod session;
pub mod sketch;
#[cfg(test)]
mod tests;

pub use error::TableError;
pub use seats::Occupant;
pub use session::{Played, Session};
