//! The page's links. Node.js runs their parser, and libFuzzer is steered by the coverage it reports.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{LazyLock, Mutex};

/// libFuzzer clears them a word at a time.
#[repr(align(8))]
struct Counters([AtomicU8; 8192]);

#[expect(unsafe_code, reason = "libFuzzer finds them by their section, which holds nothing else")]
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static COUNTERS: Counters = Counters([const { AtomicU8::new(0) }; _]);

static NODE: LazyLock<Mutex<Child>> = LazyLock::new(|| {
    let mut node = Command::new("node");
    node.args(["--max-old-space-size=256", "fuzzing/links.mjs"]);
    Mutex::new(node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("Node.js runs"))
});

pub(crate) fn links(bytes: &[u8]) {
    let (mut node, mut reply) = (NODE.lock().unwrap(), String::new());
    let request = format!("{}\n", serde_json::Value::from(String::from_utf8_lossy(bytes)));
    node.stdin.as_mut().unwrap().write_all(request.as_bytes()).unwrap();
    BufReader::new(node.stdout.as_mut().unwrap()).read_line(&mut reply).unwrap();
    let blocks: Vec<(usize, usize)> = serde_json::from_str(&reply).expect("Node.js lives on");
    for (offset, runs) in blocks {
        COUNTERS.0[offset % COUNTERS.0.len()].store((runs + 1).min(255) as u8, Ordering::Relaxed);
    }
}
