use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Place, Running};

const READER: &str = "source scripts/common.sh \
    && tools=$(python_tools tensorboard scripts/requirements/tensorboard.txt) \
    && exec \"$tools/python\" training/learner/tests/learner/read_tensorboard.py \"$0\"";

fn point(update: &Value, value: &Value) -> Option<(u64, f32)> {
    Some((update.as_u64()?, value.as_f64()? as f32))
}

#[test]
fn a_running_tensorboard_follows_a_resumed_or_replaced_run_with_no_step_doubled() {
    let place = Place::new();
    let mut reader = Command::new("bash");
    reader.args(["-c", READER]).arg(place.path("run/tensorboard"));
    reader.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let mut reader = reader.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut ask, answers) = (reader.stdin.take().unwrap(), reader.stdout.take().unwrap());
    let (_reader, mut answers) = (Running(Some(reader)), BufReader::new(answers).lines());
    let mut read = || -> [Value; 2] {
        writeln!(ask).unwrap();
        serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap()
    };
    let check = |readers: [Value; 2], updates: u64| {
        assert_eq!(place.updates("run"), Vec::from_iter(1..=updates));
        for tag in ["loss/value", "policy/entropy", "games/turns", "strength/greedy"] {
            let lines = place.metrics("run");
            let logged: Vec<_> =
                lines.iter().filter_map(|line| point(&line["update"], &line[tag])).collect();
            for curves in &readers {
                let pairs = curves[tag].as_array().unwrap().iter();
                let read: Vec<_> = pairs.filter_map(|pair| point(&pair[0], &pair[1])).collect();
                assert!(!read.is_empty() && read == logged, "{tag}: {read:?}");
            }
        }
    };

    place.train("--out run --config tiny.toml --updates 3");
    check(read(), 3);
    // These updates are logged and read, but never saved, so the resumed run makes them again.
    let trainer = place.start("--out run --resume --minutes 60 --set checkpoints.seconds=3600");
    place.wait_for_update("run", 9);
    trainer.signal("KILL");
    read();
    place.train("--out run --resume --updates 5");
    check(read(), 8);
    place.train("--out run --config tiny.toml --updates 2 --seed 2 --force");
    check(read(), 2);
}
