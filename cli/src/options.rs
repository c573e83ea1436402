//! The flags that several commands share.

use std::ffi::OsString;
use std::fmt::Display;
use std::sync::OnceLock;

use peace_env::Rules;

/// The command line. Under Python the process has other arguments.
pub(crate) static WORDS: OnceLock<Vec<OsString>> = OnceLock::new();

pub(crate) fn words() -> &'static [OsString] {
    WORDS.get().map_or(&[], Vec::as_slice)
}

/// A mistake on the command line, which ends with exit status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct UsageError(String);

pub(crate) fn usage(message: impl Display) -> anyhow::Error {
    UsageError(message.to_string()).into()
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Rules")]
pub(crate) struct RuleArgs {
    /// Seats at the table, 2 to 100 [default: 4]
    #[arg(long, value_name = "N")]
    pub(crate) players: Option<usize>,
    /// 52-card decks, 1 to 50 [default: one for every four players]
    #[arg(long, value_name = "N")]
    pub(crate) decks: Option<usize>,
    /// Reinforcement decks that each player gets, 1 to 9 [default: 1]
    #[arg(long, value_name = "N")]
    pub(crate) reinforcement_decks: Option<usize>,
    /// Allow attacks with one's own face-down card
    #[arg(long)]
    pub(crate) blind_attacks: bool,
}

impl RuleArgs {
    pub(crate) fn rules(&self) -> anyhow::Result<Rules> {
        Rules::from_options(self.players, self.decks, self.reinforcement_decks, self.blind_attacks)
            .map_err(usage)
    }
}

/// The given seed, or a fresh one that is short enough to type and exact in any JSON reader.
pub(crate) fn seed_or_random(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| rand::random::<u32>().into())
}
