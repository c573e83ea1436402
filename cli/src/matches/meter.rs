//! Progress on standard error: a bar in a terminal, and otherwise a line now and then.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use peace_host::note;

const BAR_INTERVAL: Duration = Duration::from_millis(200);
const LINE_INTERVAL: Duration = Duration::from_secs(30);

pub(super) struct Meter {
    bar: ProgressBar,
    last_shown: Instant,
}

impl Meter {
    pub(super) fn new() -> Self {
        Self { bar: ProgressBar::hidden(), last_shown: Instant::now() }
    }

    /// `total` is `None` if the games may stop at any time.
    pub(super) fn begin(&mut self, done: u64, total: Option<u64>) {
        let (bar, template) = match total {
            Some(total) => (
                ProgressBar::new(total),
                "{bar:20.cyan/dim} {human_pos}/{human_len} games, {eta} left  {wide_msg}",
            ),
            None => (ProgressBar::no_length(), "{human_pos} games in {elapsed}  {wide_msg}"),
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = bar.with_style(style).with_position(done);
        bar.reset_eta();
        if !bar.is_hidden() {
            bar.enable_steady_tick(BAR_INTERVAL);
        }
        *self = Self { bar, last_shown: Instant::now() }
    }

    pub(super) fn advance(&mut self, games: u64, standing: impl FnOnce() -> String) {
        self.bar.inc(games);
        let interval = if self.bar.is_hidden() { LINE_INTERVAL } else { BAR_INTERVAL };
        if self.last_shown.elapsed() < interval {
            return;
        }
        self.last_shown = Instant::now();
        if self.bar.is_hidden() {
            let total = self.bar.length().map(|total| format!(" of {}", HumanCount(total)));
            let done = HumanCount(self.bar.position());
            note(format!("{done}{} games  {}", total.unwrap_or_default(), standing()).trim_end());
        } else {
            self.bar.set_message(standing());
        }
    }

    pub(super) fn tell(&self, line: &str) {
        self.bar.suspend(|| note(line));
    }

    pub(super) fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
