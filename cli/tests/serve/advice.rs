use serde_json::{Value, json};

use crate::games::opening;
use crate::server::{Server, seats};

fn sum(numbers: &Value) -> f64 {
    numbers.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).sum()
}

#[test]
fn the_coach_gives_chances_a_count_and_a_legal_hint() {
    let server = Server::start(&[]);
    let game = opening(&server, "greedy", 1);
    let outlook = server.read(&game, "/outlook").ok();
    assert!((sum(&outlook["win_chances"]) - 1.0).abs() < 1e-4);
    let kings = &outlook["cards"][11];
    assert_eq!((&kings["rank"], &kings["unseen"]), (&json!("K"), &json!(2)));

    let hint = server.read(&game, "/hint").ok()["hint"].clone();
    assert!(hint["runner_up"]["gap"].as_f64().unwrap() >= 0.0);
    let end = server.finish(server.play(&game, hint["move"].as_str().unwrap()).ok());
    assert_eq!(sum(&server.read(&end, "/outlook").ok()["win_chances"]), 1.0);
    assert!(server.read(&end, "/hint").ok()["hint"].is_null());
}

#[test]
fn a_review_covers_every_turn_and_is_the_terminals() {
    let server = Server::start(&[]);
    let end = server.finish(server.deal(&["random", "person", "random"], 3));
    let reviewed = server.read(&end, "/review").ok();
    let turns = reviewed["review"]["turns"].as_array().unwrap();
    assert_eq!(json!(turns.len()), end["turns"]);
    assert_eq!(reviewed["actions"].as_array().unwrap().len(), turns.len());
    for (turn, action) in turns.iter().zip(reviewed["actions"].as_array().unwrap()) {
        assert_eq!(action["reason"].is_string(), turn["best"] != turn["move"], "{turn}");
        assert!(!action["reason"].to_string().contains("You's"), "{action}");
    }
    let winner = end["places"].as_array().unwrap().iter().position(|place| place == 1).unwrap();
    assert_eq!(turns.last().unwrap()["chances"][winner], 1.0);

    let file = server.folder.path().join("game.jsonl");
    std::fs::write(&file, server.read(&end, "/record").text).unwrap();
    let mut peace = std::process::Command::new(env!("CARGO_BIN_EXE_peace"));
    let output = peace.args(["review", "--json"]).arg(file).output().unwrap();
    let terminal: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(terminal["turns"], reviewed["review"]["turns"]);
}

#[test]
fn the_editor_needs_only_pile_sizes() {
    let server = Server::start(&[]);
    let ask = |zone| {
        let seats = json!([{ "zone": "K--" }, { "zone": zone }]);
        let position = json!({
            "rules": { "players": 2 }, "turn": 0, "main": 0, "casualties": 50, "seats": seats,
        });
        server.post("analysis", position)
    };
    let analysis = ask("-7-").ok();
    let best = json!({ "move": "ax1b", "action": "attack Seat 1's 7 with the king", "win_probability": 1.0 });
    assert!(analysis["moves"].as_array().unwrap().contains(&best), "{analysis}");
    let start = json!({ "position": analysis["position"] });
    let game = server.create(json!({ "seats": seats(&["person", "greedy"]), "start": start }));
    assert_eq!(server.play(&game, "ax1b").ok()["places"], json!([1, 2]));
    ask("-77").refused(422, "only 52");
}
