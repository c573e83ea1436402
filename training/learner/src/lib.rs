//! The trainer behind peace train.
