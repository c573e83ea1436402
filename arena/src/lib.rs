//! Matches, tournaments and statistics for Peace agents.
