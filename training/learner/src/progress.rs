//! What the trainer shows on standard error while it runs.

use indicatif::{ProgressBar, ProgressStyle};
use peace_host::note;

use crate::metrics::STRENGTH;
use crate::state::{Scalars, State};

const TICKS: u64 = 1000;

pub(crate) fn clock(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}

/// A bar on a terminal, and everywhere a line for each evaluation.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {msg}");
        Self(ProgressBar::new(TICKS).with_style(style.expect("the template is valid")))
    }

    pub(crate) fn show(&self, state: &State, scalars: &Scalars) {
        let status = format!("{:>6} {:>9} games", clock(state.done.seconds), state.done.games);
        let mut rates: Vec<_> = scalars
            .iter()
            .filter_map(|(tag, rate)| Some((tag.strip_prefix(STRENGTH)?, 100.0 * rate)))
            .collect();
        // The baselines show the progress, whereas its lead over its past shrinks as it learns.
        rates.sort_by_key(|(name, _)| name.ends_with("_checkpoint"));
        let text = |(name, rate): (&str, f64)| match name {
            "best_checkpoint" => format!("its previous best {rate:.1}%"),
            "halfway_checkpoint" => format!("itself at half the updates {rate:.1}%"),
            _ => format!("{name} {rate:.1}%"),
        };
        let rates: Vec<_> = rates.into_iter().map(text).collect();
        if !rates.is_empty() {
            self.0.suspend(|| note(format_args!("{status}  wins against {}", rates.join(", "))));
        }
        self.0.set_message(status);
        self.0.set_position((state.spent() * TICKS as f64) as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
