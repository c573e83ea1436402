//! Ctrl-C and SIGTERM. SIGHUP is left alone, so that `nohup` protects a run.

use std::io;

/// Calls `stop` on another thread at the first Ctrl-C or SIGTERM. A later one ends the program.
#[cfg(unix)]
pub fn on_interrupt(stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    use std::thread::Builder;
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGINT, SIGTERM};

    // Programs such as `timeout` deliver one signal twice.
    const ECHO: Duration = Duration::from_millis(500);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    Builder::new().spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        let first = Instant::now();
        // On a thread of its own, so that the second signal is heard while it waits.
        let stopping = Builder::new().spawn(stop);
        if let Some(signal) = signals.find(|_| stopping.is_err() || first.elapsed() > ECHO) {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

/// Calls `stop` on another thread at the first Ctrl-C. A later one ends the program.
#[cfg(windows)]
pub fn on_interrupt(stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut stop = Some(stop);
    let handler = move || match stop.take() {
        Some(stop) => drop(std::thread::spawn(stop)),
        None => std::process::exit(130),
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)
}

/// This platform has no signals, so `stop` is never called.
#[cfg(not(any(unix, windows)))]
pub fn on_interrupt(_stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    Ok(())
}
