use peace_models::Model;
use serde_json::Value;

use crate::EXAMPLE_BOT;
use crate::common::Home;

const EVALUATION: &str = include_str!("../../../docs/evaluation.md");
const README: &str = include_str!("../../../README.md");
const PROTOCOL: &str = include_str!("../../../docs/protocol.md");

#[test]
#[cfg_attr(windows, ignore = "it runs python3")]
fn the_commands_in_the_manual_run() {
    let home = Home::new();
    for folder in ["examples", "runs/first/checkpoints"] {
        std::fs::create_dir_all(home.path(folder)).unwrap();
    }
    home.write("examples/bot.py", EXAMPLE_BOT);
    for model in
        ["new.safetensors", "runs/first/best.safetensors", "runs/first/checkpoints/1.safetensors"]
    {
        std::fs::write(home.path(model), Model::shipped().as_bytes()).unwrap();
    }
    let is_match =
        |line: &&str| line.starts_with("peace eval") || line.starts_with("peace tournament");
    let matches = README.lines().filter(is_match);
    let commands = EVALUATION
        .lines()
        .chain(PROTOCOL.lines())
        .chain(matches)
        .filter_map(|line| line.strip_prefix("peace "));
    let mut count = 0;
    for command in commands {
        // Each plays a single deal here.
        let mut words = shlex::split(command).unwrap();
        if let Some(index) = words.iter().position(|word| word == "--games") {
            words.drain(index..index + 2);
        }
        if !words[0].ends_with("bot") {
            words.extend(["--games", "2", "--players", "2"].map(String::from));
        }
        home.ok(&shlex::try_join(words.iter().map(String::as_str)).unwrap(), "");
        count += 1;
    }
    assert!(count >= 10, "{count}");
}

#[test]
fn the_conversation_in_the_manual_is_real() {
    let lines = |arrow| PROTOCOL.lines().filter_map(move |line| line.strip_prefix(arrow));
    let requests: Vec<&str> = lines("-> ").collect();
    let replies = Home::new().ok("bot greedy", &requests.join("\n"));
    assert_eq!(replies.lines().collect::<Vec<_>>(), lines("<- ").collect::<Vec<_>>());
    let request: Value = serde_json::from_str(requests[1]).unwrap();
    let position: peace_env::Position =
        serde_json::from_value(request["position"].clone()).unwrap();
    assert_eq!(request["position"], serde_json::json!(position));
    assert_eq!(
        request["legal"],
        serde_json::json!(position.legal_moves().iter().collect::<Vec<_>>())
    );
}
