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
    let best = json!({ "move": "ax1b", "action": "attack Seat 1's 7 with the king", "win_probability": 1.0, "mean_place": 1.0 });
    assert!(analysis["moves"].as_array().unwrap().contains(&best), "{analysis}");
    let start = json!({ "position": analysis["position"] });
    let game = server.create(json!({ "seats": seats(&["person", "greedy"]), "start": start }));
    assert_eq!(server.play(&game, "ax1b").ok()["places"], json!([1, 2]));
    ask("-77").refused(422, "only 52");
}

#[test]
fn the_editor_infers_what_follows_from_a_position() {
    let seats = json!([{ "zone": "2QA", "deck": "3QT6" }, { "zone": "598", "deck": "8A7K" }]);
    let position =
        json!({ "rules": { "players": 2 }, "turn": 0, "casualties": 38, "seats": seats });
    let analysis = Server::start(&[]).post("analysis", position).ok();
    assert!((analysis["win_chances"][0].as_f64().unwrap() - 0.514).abs() < 0.0005, "{analysis}");
    assert!(analysis["exact"] == true && analysis["hint"].is_object());
}
