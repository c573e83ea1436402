//! War, the game of pure luck that Peace comes from.
