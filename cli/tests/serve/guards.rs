use std::net::TcpListener;

use serde_json::{Value, json};

use crate::server::{Server, command, seats};

#[test]
fn it_listens_on_loopback_and_serves_the_page_under_a_strict_policy() {
    let server = Server::start(&[]);
    assert!(server.address.starts_with("127.0.0.1:"));
    let page = server.send("GET", "/", &[], b"");
    assert!(page.text.contains("<title>Peace</title>"));
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'self';"));
    server.send("GET", "/js/../../Cargo.toml", &[], b"").refused(404, "no such page");
}

#[test]
fn other_host_names_are_refused_unless_allowed() {
    let server = Server::start(&["--allow-host", "den.test"]);
    let as_host = |host| server.send("GET", "/api/games", &[("host", host)], b"");
    as_host("localhost:1").ok();
    as_host("den.test").ok();
    as_host("other.test").refused(403, "--allow-host");
}

#[test]
fn other_sites_cannot_start_a_game() {
    let server = Server::start(&[]);
    let start = json!({ "deal": { "players": 2 } });
    let body = json!({ "seats": seats(&["person"; 2]), "start": start }).to_string();
    let with = |header| {
        let headers = [("content-type", "application/json"), header];
        server.send("POST", "/api/games", &headers, body.as_bytes())
    };
    for origin in ["http://other.test", "http://127.0.0.1:1", "null"] {
        with(("origin", origin)).refused(403, "other sites");
    }
    with(("sec-fetch-site", "cross-site")).refused(403, "other sites");
    let as_form = [("content-type", "text/plain")];
    server.send("POST", "/api/games", &as_form, body.as_bytes()).refused(415, "application/json");
    assert_eq!(server.get("games").ok()["games"], json!([]));
    let own = format!("http://{}", server.address);
    with(("origin", &own)).ok();
}

#[test]
fn a_request_can_name_no_command_file_or_budget() {
    let server = Server::start(&[]);
    let marker = server.folder.path().join("marker");
    let touch = format!("exec:touch {}", marker.display());
    for bot in [&touch, "policy:model=model.safetensors", "mcts:ms=3600000"] {
        let start = json!({ "deal": { "players": 2 } });
        let answer = server.post("games", json!({ "seats": seats(&[bot, bot]), "start": start }));
        answer.refused(422, "was not started with the bot");
    }
    assert!(!marker.exists());
    server.get("games/..%2Fmarker").refused(404, "no such game");
}

#[test]
fn sizes_and_the_number_of_games_are_limited() {
    let server = Server::start(&["--max-games", "2"]);
    let start = json!({ "deal": { "players": 2 } });
    let new = |name: String| json!({ "seats": [{ "name": name }, {}], "start": start });
    server.post("games", new("x".repeat(65 << 10))).refused(413, "limit");
    let file = vec![b' '; (8 << 20) + 1];
    server.send("POST", "/api/records", &[], &file).refused(413, "8 MiB");

    let first = server.create(new(format!(" Zoë\u{1b}{}", "é".repeat(99))));
    assert_eq!(first["seats"][0]["name"], format!("Zoë{}", "é".repeat(37)));
    server.create(new("Bo".into()));
    server.post("games", new("Cy".into())).refused(422, "limit of 2 games");
    server.send("DELETE", &format!("/api/games/{}", first["id"].as_str().unwrap()), &[], b"").ok();
    server.read(&first, "").refused(404, "no such game");
    server.create(new("Cy".into()));
}

/// `value` with each of its parts in turn replaced by each of `oddities`.
fn mutations(value: &Value, oddities: &[Value]) -> Vec<Value> {
    let keys: Vec<String> = match value {
        Value::Object(object) => object.keys().cloned().collect(),
        Value::Array(array) => (0..array.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    let mut all = oddities.to_vec();
    for pointer in keys.iter().map(|key| format!("/{key}")) {
        for part in mutations(value.pointer(&pointer).unwrap(), oddities) {
            all.push(value.clone());
            *all.last_mut().unwrap().pointer_mut(&pointer).unwrap() = part;
        }
    }
    all
}

#[test]
fn no_odd_value_in_a_request_breaks_the_server() {
    let server = Server::start(&[]);
    let oddities = [json!(null), json!(-1), json!(200), json!(u64::MAX), json!("é?-"), json!([])];
    let position = json!({
        "rules": { "players": 2, "decks": 1, "reinforcement_decks": 2 }, "turn": 0, "passes": 0,
        "main": 45, "casualties": "",
        "seats": [{ "zone": "3K?", "deck": "9", "decks_left": 1 }, { "zone": "AK?", "place": null }],
    });
    let seats = seats(&["person", "greedy"]);
    let record = server.read(&server.step(&server.deal(&["person"; 2], 1)), "/record").ok();
    for (path, request) in [
        ("games", json!({ "seats": seats, "start": { "position": position }, "seed": "1" })),
        ("analysis", position.clone()),
        ("records", record),
    ] {
        server.post(path, request.clone()).ok();
        for mutation in mutations(&request, &oddities) {
            let answer = server.post(path, mutation.clone());
            assert!(answer.status < 500, "{mutation}: {}", answer.text);
        }
    }
    assert_eq!(server.get("games").ok()["unreadable"], json!([]));
}

#[test]
fn what_keeps_it_from_starting_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (flags, status, cause) in [
        (&[][..], 1, "choose another port"),
        (&["--agent", "gredy"], 2, "did you mean greedy"),
        (&["--agent", "strong=random"], 2, "a name of its own"),
        (&["--model", "absent.safetensors"], 1, "absent.safetensors"),
        (&["--players", "1"], 2, "players must be"),
        (&["--players", "21"], 2, "at most 20 players"),
    ] {
        let output = command(folder.path()).args(["--port", &port]).args(flags).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && errors.contains(cause), "{errors}");
    }
}
