//! What the commands that play many games have in common.
