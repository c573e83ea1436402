//! Games told in plain words.
