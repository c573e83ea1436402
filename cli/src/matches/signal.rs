//! Ctrl-C.

use peace_arena::Cancel;

/// The first Ctrl-C or SIGTERM stops the games after the move under way; a later one ends us at
/// once. SIGHUP is left alone, for `nohup`.
#[cfg(unix)]
pub(super) fn stop_on_signal(cancel: Cancel) -> anyhow::Result<()> {
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGINT, SIGTERM};

    // Programs such as `timeout` deliver one signal twice.
    const ECHO: Duration = Duration::from_millis(500);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        let mut first = None;
        for signal in signals.forever() {
            cancel.cancel();
            if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub(super) fn stop_on_signal(cancel: Cancel) -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(move || cancel.cancel())?)
}
