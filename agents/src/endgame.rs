//! The exact solver for endgames.
