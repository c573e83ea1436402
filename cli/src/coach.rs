//! Hints with reasons.
