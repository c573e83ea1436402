//! What the page asks for and is told, whatever carries the messages and keeps the games.
//!
//! These types follow the page, and their JSON may change with it.

mod advice;
mod bots;
mod game;
mod start;
mod view;

pub use advice::{AtRevision, ReviewView, analyze};
pub use bots::{Bots, Options, default_name};
pub use game::{BrowserGame, check_size};
pub use start::{NewGame, Upload};
pub use view::{GameView, Library};
