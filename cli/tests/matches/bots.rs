use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Home, assert_says};
use crate::{EXAMPLE_BOT, number, press_ctrl_c, timeless, wait_until};

fn home() -> Home {
    let home = Home::new();
    home.write("bad.py", include_str!("bad_bot.py"));
    home.write("bot.py", EXAMPLE_BOT);
    home
}

/// Waits for the end of the bots that misbehaved, and of their children.
fn assert_none_left(home: &Home) {
    let pids = home.read("pids");
    assert!(!pids.is_empty());
    for pid in pids.split_whitespace() {
        wait_until(&format!("process {pid} ended"), || {
            let state =
                Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
            matches!(state.trim_ascii().first(), None | Some(b'Z'))
        });
    }
}

/// The bot misbehaves in the first game of each of two deals, and plays the other six.
fn assert_forfeits(mode: &str, seconds: u32, kind: &str, reason: &str) {
    let home = home();
    let result = home.json(
        &format!(
            "eval 'exec:python3 bad.py {mode}' --against random --games 8 --seed 1 --no-luck \
             --move-timeout {seconds} --threads 2 --record games.jsonl --html report.html"
        ),
        "",
    );
    assert_eq!((&result["games"], &result["faults"]), (&json!(8), &json!(2)), "{result}");
    let fault = &result["details"][0]["forfeits"][0]["fault"];
    assert_eq!(fault["kind"], kind);
    assert_says(fault["reason"].as_str().unwrap(), reason);
    let last_words = if mode == "flood" { "noise" } else { "last words" };
    assert_says(fault["stderr"].as_str().unwrap(), last_words);
    let request: Value = serde_json::from_str(fault["request"].as_str().unwrap()).unwrap();
    assert_eq!(request["position"]["main"] == 40, mode != "exit");
    assert_eq!(request["time_ms"], 1000 * seconds);

    for (game, line) in home.read("games.jsonl").lines().enumerate() {
        let record: Value = serde_json::from_str(line).unwrap();
        assert_eq!(record["forfeits"], if game % 4 == 0 { json!([0]) } else { Value::Null });
        assert!(game % 4 != 0 || record["places"][0] == 4);
    }
    assert_eq!(home.json("replay games.jsonl", "")["games"], 8);
    let page = home.read("report.html");
    assert!(
        page.contains("forfeited 2 times") && !page.contains("words <b>") && !page.contains('\x1b')
    );
    assert_none_left(&home);
}

#[test]
fn a_bot_that_hangs_forfeits() {
    assert_forfeits(
        "hang",
        2,
        "timeout",
        "no reply within 2 s and the 10 s more that a first move gets",
    );
}

#[test]
fn a_bot_that_exits_forfeits() {
    // Its child keeps the output open, so only the time limit shows it.
    assert_forfeits("exit", 2, "exited", "exit status: 3");
}

#[test]
fn a_bot_that_answers_garbage_forfeits() {
    assert_forfeits("garbage", 60, "garbage", "thinking...`, which is not JSON");
    assert_forfeits("twice", 60, "garbage", "a reply is one line");
}

#[test]
fn a_bot_that_moves_illegally_forfeits() {
    assert_forfeits("illegal", 60, "illegal_move", "cannot attack their own cards");
}

#[test]
fn a_bot_that_sends_an_endless_line_forfeits() {
    assert_forfeits("endless", 60, "endless_line", "64 KiB");
}

#[test]
fn a_bot_that_floods_its_standard_error_forfeits() {
    assert_forfeits("flood", 60, "stderr_flood", "1 MiB");
}

#[test]
fn forfeits_count_seats() {
    let command = "eval random --against 'exec:python3 bad.py always-pass' --games 4 --no-luck";
    let (home, command) = (home(), format!("{command} --seed 1"));
    let faults = number(&home.json(&command, "")["faults"]);
    assert!(faults > 4.0, "{faults}");
    assert_says(&home.ok(&command, ""), &format!("forfeited {faults} times; see below"));
}

#[test]
fn a_chatty_bot_with_untidy_replies_plays_on() {
    let command = "eval 'exec:python3 bad.py untidy' --against random --games 4 --no-luck";
    assert_eq!(home().json(command, "")["faults"], 0);
}

#[test]
fn a_bots_words_cannot_steer_the_terminal() {
    let out = home().ok("simulate --agent 'exec:python3 bad.py illegal' --games 1", "");
    assert!(out.contains("last words") && out.contains("the request was") && !out.contains('\x1b'));
}

#[test]
fn a_bot_that_cannot_start_is_an_error() {
    let home = home();
    let fails = |bot: &str, message| {
        home.fails(
            &format!("eval 'exec:{bot}' --against random --record games.jsonl"),
            "",
            1,
            message,
        );
    };
    fails("./no-such-bot", "./no-such-bot cannot be run");
    fails("python3 missing.py", "No such file or directory");
    fails("cat", "when greeted");
    let folder =
        format!("working directory is {}", home.path("").canonicalize().unwrap().display());
    fails("./no-such-bot", &folder);
    fails("python3 missing.py", &folder);
    assert!(!home.path("games.jsonl").exists());
}

/// Plays the bot in one mode under a limit of a second, and returns the requests that it got.
fn requests_without_a_forfeit(mode: &str, home: &Home) -> Vec<Value> {
    let flags = "--games 4 --seed 1 --no-luck --threads 1 --move-timeout 1 --record games.jsonl";
    let result =
        home.json(&format!("eval 'exec:python3 bad.py {mode}' --against random {flags}"), "");
    assert_eq!(result["faults"], 0, "{result}");
    home.read("requests").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn neither_a_slow_first_move_nor_time_in_which_the_match_was_stopped_is_a_forfeit() {
    for mode in ["slow-start", "sleeper"] {
        let requests = requests_without_a_forfeit(mode, &home());
        assert!(requests.len() > 20 && requests.iter().all(|it| it.get("record").is_none()));
    }
}

#[test]
fn a_bot_that_asks_gets_the_game_so_far_with_each_request() {
    let home = home();
    let mut requests = requests_without_a_forfeit("history", &home);
    assert_says(
        &home.ok("check-bot 'python3 bad.py history' --players 3", ""),
        "keeps the protocol",
    );
    let checked = home.read("requests");
    requests
        .extend(checked.lines().skip(requests.len()).map(|it| serde_json::from_str(it).unwrap()));
    assert!(requests.len() > 100);
    for request in requests {
        let record: peace_env::Record = serde_json::from_value(request["record"].clone()).unwrap();
        let position = serde_json::from_value(request["position"].clone()).unwrap();
        assert_eq!(record.replay().unwrap().end, position);
        assert!(record.start.is_none() && request["record"].get("players").is_none());
    }
}

#[test]
fn ctrl_c_does_not_wait_for_a_bot_and_is_no_forfeit() {
    let home = home();
    let command = "eval 'exec:python3 bad.py hang' --against random --move-timeout 300 --threads 1";
    let mut child = home.command(command).spawn().unwrap();
    wait_until("the bot hung", || home.path("pids").metadata().is_ok_and(|file| file.len() > 0));
    press_ctrl_c(&child);
    wait_until("the match ended", || child.try_wait().unwrap().is_some());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(!String::from_utf8_lossy(&output.stdout).contains("forfeit"));
    assert_none_left(&home);
}

#[test]
fn no_bot_outlives_a_killed_match() {
    let home = home();
    let command = "eval 'exec:python3 bad.py hang' --against random --move-timeout 300 --threads 1";
    let mut child = home.command(command).spawn().unwrap();
    wait_until("the bot hung", || home.path("pids").metadata().is_ok_and(|file| file.len() > 0));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_none_left(&home);
}

#[test]
fn the_example_bot_beats_random_and_repeats_on_any_number_of_threads() {
    let home = home();
    let command = "eval 'exec:python3 bot.py' --against random --games 60 --seed 2 --no-luck";
    let [one, three] =
        [1, 3].map(|threads| timeless(home.json(&format!("{command} --threads {threads}"), "")));
    assert!(number(&one["ci95"][0]) > 0.4 && one["faults"] == 0, "{one}");
    assert_eq!(one, three);
}

#[test]
fn check_bot_passes_good_bots_and_says_what_others_get_wrong() {
    let home = home();
    assert_says(&home.ok("check-bot python3 bot.py", ""), "The bot keeps the protocol.");
    let ours = format!("check-bot 'exec:\"{}\" bot greedy'", env!("CARGO_BIN_EXE_peace"));
    assert_eq!(home.json(&ours, "")["faults"], 0);
    let flags = "--players 3 --decks 2 --reinforcement-decks 2 --blind-attacks";
    let rules =
        json!({ "players": 3, "decks": 2, "reinforcement_decks": 2, "blind_attacks": true });
    assert_eq!(home.json(&format!("{ours} {flags}"), "")["tables"], json!([rules]));
    for (bot, message) in [
        ("python3 bad.py needs-seed", "FAIL does without \"seed\""),
        ("python3 bad.py needs-seed", "KeyError: 'seed'"),
        ("python3 bad.py always-pass", "its move pass is illegal: everybody has passed"),
        ("sh -c \"python3 bot.py; sleep 300\"", "FAIL ends when its input closes"),
        ("false", "FAIL starts and gives its name"),
    ] {
        let ran = home.run(&format!("check-bot '{bot}' --players 3"), "");
        assert_eq!(ran.status, Some(1));
        assert_says(&ran.out, message);
    }
}

#[test]
fn peace_bot_answers_every_line_and_follows_the_seed() {
    let position =
        r#"{"rules":{"players":2},"turn":0,"main":46,"seats":[{"zone":"k10?"},{"zone":"7A?"}]}"#;
    let ask =
        |seed: i64| format!(r#"{{"type":"move","position":{position},"seed":{seed},"new":1}}"#);
    let requests: Vec<String> = (-10..10).map(ask).collect();
    let input =
        format!("\u{feff}{{\"type\":\"hello\",\"protocol\":1}}\r\n\r\n{}", requests.join("\r\n"));
    let home = Home::new();
    let out = home.ok("bot random", &input);
    let replies: Vec<&str> = out.lines().collect();
    assert_eq!((replies.len(), replies[0]), (21, r#"{"name":"random"}"#));
    assert!(replies[2..].iter().any(|reply| *reply != replies[1]));
    assert_eq!(out, home.ok("bot random", &input));
    assert_eq!(out, home.ok("bot random --players 3 --blind-attacks", &input));
    home.fails("bot random --players 1", "", 2, "players");

    let bad = [
        "nonsense",
        r#"{"type":"hello","protocol":2}"#,
        &ask(1).replace("46", "45"),
        &"x".repeat(2 << 20),
    ];
    let ran = home.run("bot greedy", &format!("{}\n{}\n", bad.join("\n"), ask(1)));
    let replies: Vec<&str> = ran.out.lines().collect();
    assert_eq!((ran.status, replies.len(), replies[4]), (Some(1), 5, r#"{"move":"ax1a"}"#));
    for (reply, reason) in replies.iter().zip(["expected", "protocol is 2", "main pile", "1 MiB"]) {
        assert!(reply.starts_with(r#"{"error":"#) && reply.contains(reason), "{reply}");
    }
}
