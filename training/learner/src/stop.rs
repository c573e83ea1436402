//! What ends a run's work early: Ctrl-C or SIGTERM, and the clock.

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use peace_arena::Cancel;
use peace_host::{note, on_interrupt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Signal,
    TimeLimit,
}

/// A request to save and stop, in the forms that training games and matches watch.
#[derive(Clone, Default)]
pub(crate) struct Stop {
    cause: Arc<OnceLock<Cause>>,
    pub(crate) matches: Cancel,
}

impl Stop {
    pub(crate) fn on_signal(&self) -> Result<()> {
        let stop = self.clone();
        Ok(on_interrupt(move || {
            stop.request(Cause::Signal);
            thread::sleep(Duration::from_secs(1));
            note("Still ending. Another Ctrl-C stops at once, at the last checkpoint.");
        })?)
    }

    pub(crate) fn after(&self, time: Duration) -> Result<()> {
        let stop = self.clone();
        thread::Builder::new().spawn(move || {
            thread::sleep(time);
            stop.request(Cause::TimeLimit);
        })?;
        Ok(())
    }

    fn request(&self, cause: Cause) {
        self.cause.get_or_init(|| cause);
        self.matches.cancel();
    }

    pub(crate) fn cause(&self) -> Option<Cause> {
        self.cause.get().copied()
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.cause().is_some()
    }

    /// `None` if the work failed after a request to stop, which may have ended a bot as well.
    pub(crate) fn allow<T>(&self, result: Result<T>) -> Result<Option<T>> {
        if result.is_err() && self.is_requested() { Ok(None) } else { result.map(Some) }
    }
}
