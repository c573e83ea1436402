//! The commands that play many games, run as people run them.

#[path = "../common/mod.rs"]
mod common;

// These bots are written in Python, and are stopped with signals.
#[cfg(unix)]
mod bots;
mod docs;
mod eval;
mod resume;
mod simulate;
mod tournament;

use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;

const EXAMPLE_BOT: &str = include_str!("../../../examples/bot.py");

/// The result without what depends on the clock.
fn timeless(mut result: Value) -> Value {
    match &mut result {
        Value::Object(object) => {
            object.retain(|key, _| key != "seconds_per_move" && key != "steps_per_second");
            object.values_mut().for_each(|value| *value = timeless(value.take()));
        }
        Value::Array(values) => values.iter_mut().for_each(|value| *value = timeless(value.take())),
        _ => {}
    }
    result
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// The limit is only there so that a failure ends.
#[track_caller]
fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(120), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn press_ctrl_c(child: &Child) {
    let kill = format!("kill -s INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}
