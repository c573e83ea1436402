use std::io::Write;
use std::process::{Child, Command};

use serde_json::Value;

use crate::common::{Home, assert_says};
use crate::{number, press_ctrl_c, timeless, wait_until};

fn size(home: &Home, name: &str) -> u64 {
    home.path(name).metadata().map_or(0, |file| file.len())
}

/// The games that the progress file counts.
fn saved_games(home: &Home, command: &str) -> u64 {
    let result = home.json(&format!("{command} --games 4"), "");
    number(&result["games"]) as u64
}

fn append(home: &Home, name: &str, bytes: &[u8]) {
    std::fs::File::options().append(true).open(home.path(name)).unwrap().write_all(bytes).unwrap();
}

fn unpacked(home: &Home, name: &str) -> String {
    peace_host::read_text(&home.path(name), 1024).unwrap()
}

/// A match with so many games that it is sure to be in the middle, once `progress` counts some.
fn under_way(home: &Home, command: &str) -> Child {
    let child = home.command(&format!("{command} --games 100000000")).spawn().unwrap();
    wait_until("progress was saved", || {
        let text = std::fs::read_to_string(home.path("progress")).unwrap_or_default();
        !text.is_empty() && !text.contains(r#""bytes":0,"#)
    });
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn after_kill_9_a_resumed_match_equals_one_that_was_never_stopped() {
    for (command, name) in [
        ("eval greedy --against random --no-luck", "games.jsonl"),
        ("eval greedy --against random --no-luck", "games.jsonl.gz"),
        ("simulate", "games.jsonl"),
        ("tournament random greedy --matrix-games 0", "games.jsonl"),
    ] {
        let home = Home::new();
        let resumable = format!("{command} --seed 5 --record {name} --resume progress");
        kill(under_way(&home, &resumable));
        // As if it had been killed in the middle of a write, unless it was.
        if peace_host::read_text(&home.path(name), 1024).is_ok_and(|text| text.ends_with('\n')) {
            append(&home, name, &std::fs::read(home.path(name)).unwrap()[..20]);
        }

        let games = saved_games(&home, &resumable).next_multiple_of(4) + 200;
        let resumed = home.json(&format!("{resumable} --games {games} --threads 1"), "");
        let whole =
            home.json(&format!("{command} --seed 5 --record whole.jsonl --games {games}"), "");
        assert_eq!(timeless(resumed), timeless(whole));
        assert!(unpacked(&home, name) == home.read("whole.jsonl"), "{command}");
        assert_eq!(home.json(&format!("replay {name}"), "")["games"], games);
    }
}

#[test]
fn a_second_match_gets_neither_the_progress_nor_the_records_of_one_that_runs() {
    let (home, command) = (Home::new(), "eval greedy --against random --no-luck --threads 1");
    let first = under_way(&home, &format!("{command} --record games --resume progress"));
    let others =
        ["--record games --resume progress", "--resume ./progress", "--record games --force"];
    let refusals = others.map(|files| home.run(&format!("{command} {files}"), ""));
    let owner = first.id();
    kill(first);
    for ran in refusals {
        assert_eq!(ran.status, Some(1));
        assert_says(&ran.err, &format!("another run of Peace (process {owner}) is using it"));
    }
}

#[test]
fn games_that_others_added_to_the_records_stay() {
    for name in ["games.jsonl", "games.jsonl.gz"] {
        let home = Home::new();
        home.ok(&format!("simulate --games 2 --seed 9 --record other-{name}"), "");
        let command = format!("eval greedy --against random --no-luck --record {name} --resume p");
        home.ok(&format!("{command} --games 8"), "");
        append(&home, name, &std::fs::read(home.path(&format!("other-{name}"))).unwrap());
        let ten = unpacked(&home, name);
        assert_eq!(ten.lines().count(), 10);
        let ran = home.run(&format!("{command} --games 4"), "");
        assert_says(&ran.err, "The match is complete with 8 games, which all count");
        assert_eq!(unpacked(&home, name), ten);
        assert_eq!(home.json(&format!("{command} --games 12"), "")["games"], 12);
        let all = unpacked(&home, name);
        assert!(all.starts_with(&ten) && all.lines().count() == 14);
    }
}

#[test]
fn nothing_is_cut_if_others_games_follow_those_that_a_killed_match_had_not_counted() {
    let home = Home::new();
    let command = "simulate --seed 1 --record games --resume progress --games";
    home.ok(&format!("{command} 2"), "");
    let killed = home.read("progress").replace(r#""playing":false"#, r#""playing":true"#);
    home.ok(&format!("{command} 4"), "");
    home.write("progress", &killed);
    append(&home, "games", b"my notes\n");
    let games = home.read("games");
    home.fails(&format!("{command} 6"), "", 1, "together with 1 other line(s)");
    assert_eq!(home.read("games"), games);
}

#[test]
#[cfg_attr(windows, ignore = "it sends a signal")]
fn ctrl_c_does_not_wait_for_a_move_of_an_hour_and_its_command_can_be_pasted() {
    let (slow, name) = ("mcts:ms=3600000", "it's $HOME,\n\u{1b}[31m\\é!");
    for command in ["eval", "tournament", "simulate --agent"] {
        let home = Home::new();
        let mut run = home.command(&format!("{command} {slow} --threads 1"));
        let mut child = run.args(["--record", name]).spawn().unwrap();
        wait_until("the games began", || home.path(name).exists());
        press_ctrl_c(&child);
        wait_until("the match ended", || child.try_wait().unwrap().is_some());
        let err = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert!(!err.contains('\x1b'));

        let echo = format!("printf '%s\\0' {}", err.lines().last().unwrap());
        let words = Command::new("bash").args(["-c", &echo]).output().unwrap().stdout;
        let words = String::from_utf8(words).unwrap();
        let [.., "--record", record, "--resume", progress, ""] =
            words.split('\0').collect::<Vec<_>>()[..]
        else {
            panic!("{err}");
        };
        assert!(record == name && home.path(progress).is_file(), "{err}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "it sends a signal")]
fn ctrl_c_prints_the_result_so_far_and_a_command_that_goes_on() {
    let home = Home::new();
    let command =
        "eval greedy --against random --no-luck --json --games 100000000 --record 'my games'";
    let child = home.command(&format!("{command} --html out.html")).spawn().unwrap();
    wait_until("games were played", || size(&home, "my games") > 0);
    press_ctrl_c(&child);
    let output = child.wait_with_output().unwrap();
    let partial: Value = serde_json::from_slice(&output.stdout).unwrap();
    let played = home.read("my games").lines().count();
    assert_eq!((output.status.code(), &partial["complete"]), (Some(1), &false.into()));
    assert_eq!(partial["games"], played);
    assert!(!home.path("out.html").exists());

    let err = String::from_utf8(output.stderr).unwrap();
    assert_says(&err, "out.html is not written until the match is complete");
    let advice = shlex::split(err.lines().last().unwrap()).unwrap();
    let again = shlex::try_join(advice[1..].iter().map(String::as_str)).unwrap();
    let ran =
        home.run(&again.replace("--games 100000000", &format!("--games {}", played + 40)), "");
    assert_says(&ran.err, "Going on after");
    let result: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((&result["seed"], &result["complete"]), (&partial["seed"], &true.into()));
    assert_eq!(home.read("my games").lines().count(), played + 40);
    assert!(size(&home, "out.html") > 0);
    assert_eq!(home.path("state/peace/matches").read_dir().unwrap().count(), 0);
}

#[test]
fn only_the_same_match_resumes() {
    let home = Home::new();
    let command = "eval greedy --against random --games 8 --no-luck --seed 1 --record games.jsonl --resume progress";
    home.ok(command, "");
    home.fails(
        &command.replace("random", "policy"),
        "",
        2,
        "agent 2: random, and this has: policy",
    );
    home.fails(&command.replace("--seed 1", "--seed 2"), "", 2, "--seed: 1");
    home.fails(&format!("{command} --players 2"), "", 2, "the rules");

    let (progress, other_games) = (home.read("progress"), "other games\n".repeat(10_000));
    home.write("games.jsonl", &other_games);
    home.fails(command, "", 1, "no longer holds the games");
    assert_eq!(home.read("games.jsonl"), other_games);
    home.write("progress", &progress.replace("\"deals\":2", "\"deals\":1"));
    home.fails(command, "", 1, "progress is damaged");
    home.write("progress", &progress.replace("peace-match/1", "peace-match/2"));
    home.fails(command, "", 1, "peace-match/2");
}

#[test]
fn progress_in_the_first_format_resumes_however_it_was_saved() {
    let (home, sample) = (Home::new(), include_str!("match-1.jsonl"));
    let command = "eval greedy --against random --games 80 --no-luck";
    let whole = timeless(home.json(&format!("{command} --seed 1"), ""));
    // As if that rule had come after the file was written.
    let older = sample.replace(r#",\"blind_attacks\":false"#, "");
    assert_ne!(older, sample);
    for text in [sample.into(), older, format!("\u{feff}\r\n{}", sample.replace('\n', " \r\n\r\n"))]
    {
        home.write("progress", &text);
        let ran = home.run(&format!("{command} --resume progress --json"), "");
        assert_says(&ran.err, "Going on after 40 games");
        assert_eq!(timeless(serde_json::from_str(&ran.out).unwrap()), whole);
    }
}

#[test]
fn a_match_that_the_first_release_began_is_finished_with_its_model() {
    let (home, model) = (Home::new(), peace_models::Model::first_release());
    home.write("progress", include_str!("match-1-with-models.jsonl"));
    let command = "eval casual --against policy --games 16 --costliest 1 --resume progress --json";
    let ran = home.run(command, "");
    assert_says(&ran.err, "Going on after 8 games");
    let result: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(result["games"], 16);
    for user in ["casual", "policy", "luck", "costliest"] {
        assert_eq!(result["models"][user], model.hash());
    }
}

#[test]
fn a_tournament_goes_on_in_its_head_to_head_games() {
    let (home, command) = (Home::new(), "tournament random heuristic --games 12 --seed 1");
    home.ok(&format!("{command} --matrix-games 4 --resume progress"), "");
    let whole = timeless(home.json(&format!("{command} --matrix-games 12"), ""));
    for text in [home.read("progress"), include_str!("tournament-1.jsonl").into()] {
        home.write("progress", &text);
        let ran = home.run(&format!("{command} --matrix-games 12 --resume progress --json"), "");
        assert_says(&ran.err, "Going on after 36 games");
        assert_eq!(timeless(serde_json::from_str(&ran.out).unwrap()), whole);
    }
}
