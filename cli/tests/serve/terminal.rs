//! The same game, played in the terminal and in the browser.

use serde_json::{Value, json};

use crate::common::{Home, assert_says};
use crate::server::Server;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Lets the bots move until it is the person's turn, who sits in seat 0, or the game is over.
fn replies(server: &Server, mut game: Value) -> Value {
    while game["places"].is_null() && game["position"]["turn"] != 0 {
        game = server.step(&game);
    }
    game
}

/// Plays at most `rounds` rounds, and adds the person's moves to `typed`.
fn play(server: &Server, mut game: Value, rounds: usize, typed: &mut String) -> Value {
    for _ in 0..rounds {
        let Some(last) = list(&game["legal"]).last() else { break };
        *typed += &format!("{}\n", last["move"].as_str().unwrap());
        game = replies(server, server.step(&game));
    }
    game
}

fn take_back(server: &Server, game: &Value, typed: &mut String) -> Value {
    *typed += "undo\n";
    server.change(game, "take-back", json!({})).ok()
}

#[test]
fn the_same_seed_and_moves_give_the_same_game_hints_and_review() {
    let (server, home) = (Server::start(&[]), Home::new());
    let (mut first, mut second) = (String::new(), String::new());
    let game = play(&server, server.deal(&["person", "random", "casual"], 3), 3, &mut first);
    let game = play(&server, take_back(&server, &game, &mut first), 2, &mut first);
    let server = server.restart();
    let game = take_back(&server, &game, &mut second);
    let hint = server.read(&game, "/hint").ok()["hint"].clone();
    second += "hint\n";
    let end = play(&server, game, usize::MAX, &mut second);

    let table = "--players 3 --against random --against casual --seed 3";
    let out = home.ok(&format!("play {table} --record game.jsonl"), &first)
        + &home.ok("play --resume --record game.jsonl", &second);
    assert_eq!(home.read("game.jsonl"), server.read(&end, "/record").text);
    let [mv, text] = ["move", "text"].map(|key| hint[key].as_str().unwrap());
    assert_says(&out, &format!("{mv}: {text}"));

    let reviewed = server.read(&end, "/review").ok();
    for line in list(&reviewed["game"]["steps"]).iter().flat_map(|step| list(&step["lines"])) {
        assert_says(&out, line["text"].as_str().unwrap());
    }
    let in_terminal = home.json("review game.jsonl", "");
    for key in ["start", "turns", "seats"] {
        assert_eq!(in_terminal[key], reviewed["review"][key], "{key}");
    }
    assert_eq!(reviewed["least_costs"], json!({ "exact": 0.0005, "estimate": 0.02 }));

    let (turns, actions) = (list(&reviewed["review"]["turns"]), list(&reviewed["actions"]));
    assert_eq!((json!(turns.len()), actions.len()), (end["turns"].clone(), turns.len()));
    for (turn, action) in turns.iter().zip(actions) {
        assert_eq!(action["reason"].is_string(), turn["best"] != turn["move"], "{turn}");
        assert!(!action["reason"].to_string().contains("You's"), "{action}");
    }
    let winner = list(&end["places"]).iter().position(|place| place == 1).unwrap();
    assert_eq!(turns.last().unwrap()["chances"][winner], 1.0);
}

/// Asks for the history, adds each request to the file `$1`, and makes the first legal move.
#[cfg(unix)]
const HISTORIAN: &str = r#"read -r _; echo '{"name":"historian","history":true}'
while read -r request; do
  echo "$request" >>"$1"; legal=${request#*\"legal\":?}; echo "{\"move\":${legal%%[],]*}}"
done"#;

#[cfg(unix)]
#[test]
fn a_bot_is_told_the_same_history_after_a_take_back_and_a_resume() {
    let home = Home::new();
    home.write("bot.sh", HISTORIAN);
    let [script, log] = ["bot.sh", "browser"].map(|name| home.path(name).display().to_string());
    let flags = ["--agent", &format!("historian=exec:sh '{script}' '{log}'")];
    let (server, mut first, mut second) = (Server::start(&flags), String::new(), String::new());
    let game = play(&server, server.deal(&["person", "historian"], 3), 3, &mut first);
    let game = take_back(&server, &game, &mut first);
    let server = Server::start_in(server.folder.clone(), &flags);
    let game = play(&server, game, 1, &mut second);

    let against = "--against 'exec:sh bot.sh terminal'";
    home.ok(&format!("play --players 2 --seed 3 {against}"), &first);
    home.ok(&format!("play --resume {against}"), &second);
    assert_eq!(home.read("terminal"), home.read("browser"));
    let last: Value = serde_json::from_str(home.read("terminal").lines().last().unwrap()).unwrap();
    let told: peace_env::Record = serde_json::from_value(last["record"].clone()).unwrap();
    let played: peace_env::Record =
        serde_json::from_str(&server.read(&game, "/record").text).unwrap();
    assert_eq!((&told.turns[..], played.turns.len()), (&played.turns[..5], 6));
}

#[cfg(unix)]
#[test]
fn ctrl_c_waits_for_no_bot_of_the_server_and_for_no_review() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    // Tests that run in the background inherit an order to ignore Ctrl-C.
    const IN_FOREGROUND: &str = "import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])";
    let interrupt = |arguments: &[&str], keep_busy: &dyn Fn(&mut std::process::Child)| {
        let mut python = Command::new("python3");
        python.args(["-c", IN_FOREGROUND, env!("CARGO_BIN_EXE_peace")]).args(arguments);
        python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut peace = python.spawn().unwrap();
        keep_busy(&mut peace);
        assert_eq!(peace.wait().unwrap().signal(), Some(2));
    };
    let slow =
        r#"slow=exec:sh -c 'read _; echo {\"name\":\"x\"}; read _; kill -INT $PPID; read _'"#;
    let server = Server::start(&["--agent", slow]);
    let game = server.deal(&["slow", "person"], 1);
    let folder = server.folder.path().to_str().unwrap();
    interrupt(&["serve", "--port", "0", "--games-dir", folder, "--agent", slow], &|peace| {
        let line = BufReader::new(peace.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let (url, id) = (line.rsplit(' ').next().unwrap(), game["id"].as_str().unwrap());
        let request = server.client.post(format!("{url}api/games/{id}/advance"));
        assert!(request.content_type("application/json").send(r#"{"revision":0}"#).is_err());
    });
    assert_eq!(server.read(&game, "").ok(), game);

    let record = server.read(&game, "/record").text;
    interrupt(&["review", "-", "--ms", "3600000"], &|peace| {
        // More than a pipe holds, so that the review has begun to read when this returns.
        write!(peace.stdin.take().unwrap(), "{}{record}", "\n".repeat(200_000)).unwrap();
        Command::new("sh").args(["-c", &format!("kill -INT {}", peace.id())]).status().unwrap();
    });
}
