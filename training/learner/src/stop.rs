//! Ctrl-C and SIGTERM. SIGHUP is left alone, so that `nohup` protects a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use peace_arena::Cancel;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::progress::note;

/// Programs such as `timeout` deliver one signal twice, which must not count as a second.
const ECHO: Duration = Duration::from_millis(500);

/// A request to save and stop, in the forms that training games and matches watch.
#[derive(Clone, Default)]
pub(crate) struct Stop {
    pub(crate) flag: Arc<AtomicBool>,
    pub(crate) matches: Cancel,
}

impl Stop {
    pub(crate) fn on_signal() -> Result<Self> {
        let (stop, at_once) = (Self::default(), Arc::new(AtomicBool::new(false)));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 1, at_once.clone())?;
            flag::register(signal, stop.flag.clone())?;
        }
        let watched = stop.clone();
        std::thread::Builder::new().spawn(move || {
            while !watched.is_requested() {
                std::thread::sleep(ECHO / 5);
            }
            watched.matches.cancel();
            std::thread::sleep(ECHO);
            at_once.store(true, Ordering::Relaxed);
            note(format_args!(
                "Still saving. Another Ctrl-C stops at once, at the last checkpoint."
            ));
        })?;
        Ok(stop)
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.flag.load(Ordering::Relaxed)
    }
}
