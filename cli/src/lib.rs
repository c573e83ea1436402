//! The peace command.
