//! A game of Peace with people in it, for any front end.
//!
//! It is plain functions on plain data, with no terminal, HTTP, clock, thread or file of its own.
