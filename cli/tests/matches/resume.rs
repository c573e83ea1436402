use std::io::Write;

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

#[test]
fn after_kill_9_a_resumed_match_equals_one_that_was_never_stopped() {
    for command in [
        "eval greedy --against random --no-luck",
        "simulate",
        "tournament random greedy --matrix-games 0",
    ] {
        let home = Home::new();
        let resumable = format!("{command} --seed 5 --record games.jsonl --resume progress");
        // With so many games it is sure to be killed in the middle.
        let mut child = home.command(&format!("{resumable} --games 100000000")).spawn().unwrap();
        wait_until("progress was saved", || {
            let text = std::fs::read_to_string(home.path("progress")).unwrap_or_default();
            !text.is_empty() && !text.contains(r#""bytes":0,"#)
        });
        child.kill().unwrap();
        child.wait().unwrap();
        // As if it had been killed in the middle of a write.
        let mut records =
            std::fs::File::options().append(true).open(home.path("games.jsonl")).unwrap();
        records.write_all(br#"{"format":"peace-rec"#).unwrap();

        let games = saved_games(&home, &resumable).next_multiple_of(4) + 200;
        let resumed = home.json(&format!("{resumable} --games {games} --threads 1"), "");
        let whole =
            home.json(&format!("{command} --seed 5 --record whole.jsonl --games {games}"), "");
        assert_eq!(timeless(resumed), timeless(whole));
        assert!(home.read("games.jsonl") == home.read("whole.jsonl"), "{command}");
    }
}

#[test]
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
    for text in [sample.into(), format!("\u{feff}\r\n{}", sample.replace('\n', " \r\n\r\n"))] {
        home.write("progress", &text);
        let ran = home.run(&format!("{command} --resume progress --json"), "");
        assert_says(&ran.err, "Going on after 40 games");
        assert_eq!(timeless(serde_json::from_str(&ran.out).unwrap()), whole);
    }
}
