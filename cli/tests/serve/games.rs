use std::collections::BTreeSet;

use peace_env::{Game, Record, Rng, Rules};
use serde_json::{Value, json};

use crate::server::{Server, seats};

/// Seat 0, a person, is to move with a 3 and a king against an ace and a king.
pub(crate) fn opening(server: &Server, opponent: &str, seed: u64) -> Value {
    let position = json!({
        "rules": { "players": 2 }, "turn": 0, "main": 46,
        "seats": [{ "zone": "3K?" }, { "zone": "AK?" }],
    });
    let (seats, start) = (seats(&["person", opponent]), json!({ "position": position }));
    server.create(json!({ "seats": seats, "start": start, "seed": seed.to_string() }))
}

#[test]
fn a_whole_game_leaves_a_record_that_replays() {
    let server = Server::start(&[]);
    let end = server.finish(server.deal(&["person", "beginner", "greedy"], 5));
    let download = server.read(&end, "/record");
    assert!(download.headers["content-disposition"].to_str().unwrap().ends_with(".jsonl\""));
    let record: Record = serde_json::from_str(&download.text).unwrap();
    assert_eq!(record.players, ["You", "beginner", "greedy"]);
    assert_eq!(json!(record.replay().unwrap().end.places()), end["places"]);
    assert_eq!(json!(record.turns.len()), end["turns"]);
    server.play(&end, "pass").refused(422, "over");
}

#[test]
fn a_seed_deals_the_engines_cards_and_repeats_the_game() {
    let server = Server::start(&[]);
    let games = [u64::MAX, u64::MAX, 8].map(|seed| server.deal(&["random", "casual"], seed));
    let dealt = Game::new(Rules::standard(2).unwrap(), Rng::for_cards(u64::MAX, 0));
    assert_eq!(games[0]["position"], json!(dealt.position()));
    let records = games.map(|game| server.read(&server.finish(game), "/record").text);
    assert_eq!(records[0], records[1]);
    assert_ne!(records[0], records[2]);
}

#[test]
fn each_attack_comes_with_its_outcome() {
    let server = Server::start(&[]);
    let game = opening(&server, "greedy", 1);
    let expected = [
        ("pass", None),
        ("flip", None),
        ("ax1a", Some("win")),
        ("bx1a", Some("loss")),
        ("ax1b", Some("loss")),
        ("bx1b", Some("tie")),
    ];
    let expected = expected.map(|(mv, outcome)| json!({ "move": mv, "outcome": outcome }));
    assert_eq!(game["legal"], json!(expected));
    let step = &server.play(&game, "ax1a").ok()["steps"][0];
    assert_eq!(step["after"]["seats"][0]["deck"], "A");
    assert!(step["lines"].as_array().unwrap().iter().any(|line| line["kind"] == "rule"));
}

#[test]
fn the_server_judges_every_move() {
    let server = Server::start(&[]);
    let game = opening(&server, "greedy", 1);
    server.play(&game, "ax1c").refused(422, "face down");
    server.play(&game, "ax200a").refused(422, "no seat 200");
    server.play(&game, "resign").refused(422, "not a move");
    server.change(&game, "advance", json!({})).refused(422, "not a bot's turn");
    server.change(&game, "take-back", json!({})).refused(422, "no move to take back");
    assert_eq!(server.read(&game, "").ok(), game);

    let next = server.play(&game, "flip").ok();
    server.play(&next, "pass").refused(422, "a bot's turn");
    server.play(&game, "flip").refused(409, "moved on");
}

#[test]
fn a_forbidden_pass_is_explained() {
    let server = Server::start(&[]);
    let mut game = server.deal(&["person", "person"], 1);
    assert_eq!(game["seats"][1]["name"], "Player 2");
    for _ in 0..2 {
        assert!(game["pass_refusal"].is_null());
        game = server.play(&game, "pass").ok();
    }
    assert!(game["pass_refusal"].as_str().unwrap().contains("passed"));
    server.play(&game, "pass").refused(422, "passed");
}

#[test]
fn nothing_that_is_sent_depends_on_the_hidden_cards() {
    let server = Server::start(&[]);
    let games = [1, 2, 3].map(|seed| opening(&server, "greedy", seed));
    for part in ["", "/record", "/outlook", "/hint", "/review"] {
        let texts = games.each_ref().map(|game| {
            let text = server.read(game, part).ok().to_string();
            text.replace(game["id"].as_str().unwrap(), "").replace(&game["updated"].to_string(), "")
        });
        assert!(texts.iter().all(|text| *text == texts[0]), "{part}: {texts:?}");
    }
    let flipped =
        games.each_ref().map(|game| server.play(game, "flip").ok()["position"].to_string());
    assert!(BTreeSet::from(flipped).len() > 1, "the hidden cards did differ");
    assert_eq!(server.finish(server.read(&games[2], "").ok())["seed"], "3");
}

#[test]
fn a_take_back_undoes_the_replies_too_and_gives_no_peek() {
    let server = Server::start(&[]);
    let start = opening(&server, "greedy", 1);
    let (mut game, mut flipped) = (start.clone(), BTreeSet::new());
    for _ in 0..8 {
        game = server.play(&game, "flip").ok();
        flipped.insert(game["position"]["seats"][0]["zone"].to_string());
        game = server.change(&server.step(&game), "take-back", json!({})).ok();
        assert_eq!((&game["turns"], &game["position"]), (&json!(0), &start["position"]));
    }
    assert!(flipped.len() > 1);
}

#[test]
fn playing_on_starts_a_new_game_and_keeps_the_old() {
    let server = Server::start(&[]);
    let old = server.read(&server.finish(server.deal(&["greedy"; 3], 2)), "").ok();
    let from = |turns: &Value| {
        let start = json!({ "game": { "id": old["id"], "turns": turns } });
        json!({ "seats": seats(&["person", "random", "random"]), "start": start })
    };
    let new = server.create(from(&json!(30)));
    assert_eq!((&new["turns"], &new["position"]), (&json!(30), &old["steps"][29]["after"]));
    server.finish(new);
    assert_eq!(server.read(&old, "").ok(), old);
    server.post("games", from(&old["turns"])).refused(422, "over by then");
    server.post("games", from(&json!(9999))).refused(422, "has only");
}

#[test]
fn a_new_game_is_checked() {
    let server = Server::start(&["--players", "6", "--blind-attacks"]);
    let rules = server.get("options").ok()["rules"].clone();
    assert_eq!((&rules["players"], &rules["blind_attacks"]), (&json!(6), &json!(true)));
    let new = |rules: Value, seed: &str| {
        let seats = seats(&["person", "greedy"]);
        server.post("games", json!({ "seats": seats, "start": { "deal": rules }, "seed": seed }))
    };
    new(rules, "1").refused(422, "2 seats for 6 players");
    new(json!({ "players": 2, "decks": 51 }), "1").refused(422, "decks must be 1 to 50");
    new(json!({ "players": 2, "decks": 11 }), "1").refused(422, "at most 20 players and 10 decks");
    new(json!({ "players": 2, "blind": true }), "1").refused(422, "unknown field `blind`");
    new(json!({ "players": 2 }), "-1").refused(422, "whole number");
    new(json!({ "players": 2 }), " 7 ").ok();
}

#[cfg(unix)]
#[test]
fn an_outside_bot_plays_and_one_that_breaks_forfeits() {
    let good = format!("mine=exec:'{}' bot random", env!("CARGO_BIN_EXE_peace"));
    let broken = r#"broken=exec:sh -c 'read l; echo "{\"name\":\"x\"}"; read l; echo nonsense'"#;
    let server = Server::start(&["--agent", &good, "--agent", broken]);
    assert!(!server.get("options").text.contains("exec:"));
    let end = server.finish(server.deal(&["broken", "mine", "random"], 1));
    assert_eq!((&end["forfeits"], &end["places"][0]), (&json!([0]), &json!(3)));

    let forfeited = server.step(&server.deal(&["broken", "person"], 1));
    let back = server.change(&server.step(&forfeited), "take-back", json!({})).ok();
    assert_eq!((&back["turns"], &back["forfeits"]), (&json!(1), &json!([0])));
}

#[test]
fn a_model_is_offered_without_its_path_and_missed_by_name() {
    let files = tempfile::tempdir().unwrap();
    let path = files.path().join("first/best.safetensors");
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::write(&path, peace_models::Model::shipped().as_bytes()).unwrap();
    let server = Server::start(&["--model", path.to_str().unwrap()]);
    assert!(!server.get("options").text.contains(files.path().to_str().unwrap()));
    let game = server.change(&server.deal(&["first/best"; 2], 1), "advance", json!({})).ok();
    assert_eq!(game["turns"], 1);
    server.restart().change(&game, "advance", json!({})).refused(422, "first/best");
}
