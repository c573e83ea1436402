use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::Child;

use peace_env::Record;

use super::{GAME, Home, assert_says, every_move, finished_game};

fn record(home: &Home, name: &str) -> Record {
    serde_json::from_str(&home.read(name)).unwrap()
}

#[test]
fn a_whole_game_is_told_through_a_pipe_and_recorded() {
    let home = Home::new();
    let out = home.ok(&format!("{GAME} --name Zoë --record game.jsonl"), &every_move());
    let record = record(&home, "game.jsonl");
    assert!(record.replay().unwrap().end.is_over());
    assert_eq!(record.players, ["Zoë", "greedy", "greedy"]);
    for number in 1..=record.turns.len() {
        assert!(out.contains(&format!("{number:>4}. ")), "turn {number} is not told");
    }
    assert_eq!(out.matches("Rule: With the main pile gone").count(), 1);
    assert_says(&out, "Result: 1st");
    assert!(!out.contains('\u{1b}'));
}

#[test]
fn a_bad_move_is_explained_and_asked_again() {
    let home = Home::new();
    let typed = format!("\u{feff}filp\r\n\r\nax0a\ncx1a\nax7a\n{}\n FLIP \r\n", "z".repeat(20_000));
    let out = home.ok(&format!("{GAME} --record game.jsonl"), &typed);
    for advice in ["Did you mean flip?", "Seat 0 is your own", "Flip it before", "no seat 7"] {
        assert_says(&out, advice);
    }
    assert_eq!(out.matches("is not a move").count(), 2);
    assert_eq!(record(&home, "game.jsonl").turns[0].mv.to_string(), "flip");
}

#[test]
fn questions_are_answered_without_using_the_turn() {
    let home = Home::new();
    let out = home
        .ok(&format!("{GAME} --blind-attacks"), "hint\nhelp\nrules\nmoves\ncount\nundo\nquit\n");
    let answers = [
        "Your chance to win is",
        "take back the last move",
        "You may also attack with your face-down card",
        "ax1b wins attack Fox's 4 with the 7",
        "unseen 3 4 3 4 4 3 4 4 4 3 2 4 4",
        "no move to take back",
        "nothing to save",
    ];
    answers.into_iter().for_each(|answer| assert_says(&out, answer));
}

#[test]
fn a_game_that_is_stopped_and_resumed_goes_the_same_way() {
    let (home, moves) = (Home::new(), every_move());
    let game = "play --players 3 --against random --seed 9";
    home.ok(&format!("{game} --record whole.jsonl"), &moves);
    let (first, second) = moves.split_at(moves.len() / 100);
    assert_says(&home.ok(&format!("{game} --record parts.jsonl"), first), "The game is saved");
    home.ok("play --resume --record parts.jsonl", second);
    assert_eq!(home.read("parts.jsonl"), home.read("whole.jsonl"));
    home.fails("play --resume", "", 1, "there is no unfinished game");
}

#[test]
fn saving_elsewhere_leaves_no_stale_game_to_resume() {
    let home = Home::new();
    home.ok(GAME, "pass\n");
    let own = home.path("state/peace/play").read_dir().unwrap().next().unwrap().unwrap();
    home.ok("play --resume", &format!("save state/peace/play/{}\n", own.file_name().display()));
    home.ok("play --resume", "save first.json\nsave second.json\nflip\n");
    home.fails("play --resume", "", 1, "there is no unfinished game");
    assert_eq!(["first.json", "second.json"].map(|name| record(&home, name).turns.len()), [3, 6]);
}

#[test]
fn undo_returns_to_the_last_move_of_a_person_and_gives_no_peek() {
    let home = Home::new();
    let typed = format!("pass\n{}", "flip\nundo\n".repeat(8));
    let out = home.ok(&format!("{GAME} --record undone.jsonl"), &typed);
    home.ok(&format!("{GAME} --record plain.jsonl"), "pass\n");
    assert_eq!(home.read("undone.jsonl"), home.read("plain.jsonl"));
    let flips: BTreeSet<_> = out.lines().filter(|line| line.contains("4. You flip")).collect();
    assert!(flips.len() > 1, "{flips:?}");
}

#[test]
fn several_people_share_the_keyboard() {
    let home = Home::new();
    let people = "--name Ann --seat 2 --name Bob --record game.jsonl";
    let out = home.ok(&format!("{GAME} {people}"), "flip\npass\n");
    assert_says(&out, "Bob's move> flip");
    assert_says(&out, "3. Ann passes.");
    assert_eq!(record(&home, "game.jsonl").players, ["Bob", "greedy", "Ann"]);
    home.fails("play --seat 4", "", 2, "--seat must be 0 to 3");
    home.fails("play --seat 1 --seat 1", "", 2, "given twice");
}

/// Starts a game, types `typed`, and waits for a line that has `sign` in it.
fn sitting(home: &Home, arguments: &str, typed: &str, sign: &str) -> Child {
    let mut child = home.command(arguments).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(typed.as_bytes()).unwrap();
    let out = child.stdout.as_mut().unwrap();
    assert!(BufReader::new(out).lines().any(|line| line.unwrap().contains(sign)));
    child
}

#[cfg(unix)]
#[test]
fn ctrl_c_loses_nothing_and_waits_for_no_bot_or_hint() {
    let endless = "play --players 3 --against mcts:ms=3600000";
    for (game, typed, sign, turns) in [
        (GAME, "flip\n", "   3. ", 3),
        (endless, "flip\n", "   1. ", 1),
        (GAME, &format!("flip\n{}", "hint\n".repeat(5000)), "> hint", 3),
    ] {
        let home = Home::new();
        let mut child = sitting(&home, &format!("{game} --save game.json"), typed, sign);
        let _still_open = child.stdin.take();
        let interrupt = format!("kill -INT {}", child.id());
        std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert_says(str::from_utf8(&output.stderr).unwrap(), "peace play --resume game.json");
        assert_eq!(record(&home, "game.json").turns.len(), turns);
        assert_eq!(home.path("").read_dir().unwrap().count(), 1, "no lock or draft stays");
    }
}

#[test]
fn a_game_and_its_record_have_one_owner_until_that_ends_in_any_way() {
    let home = Home::new();
    let mut first = sitting(&home, &format!("{GAME} --record game.jsonl"), "flip\n", "   3. ");
    let busy = format!("another run of Peace (process {}) is using it", first.id());
    home.fails("play --resume", "pass\n", 1, &busy);
    home.fails(&format!("{GAME} --record ./game.jsonl --force"), "pass\n", 1, &busy);
    home.fails(&format!("{GAME} --save game.jsonl --force"), "pass\n", 1, &busy);
    assert_says(&home.ok(GAME, "save game.jsonl\n"), &busy);
    assert_eq!(record(&home, "game.jsonl").turns.len(), 3);
    first.kill().and_then(|()| first.wait()).unwrap();
    home.ok("play --resume --record game.jsonl", "pass\n");
    assert_eq!(record(&home, "game.jsonl").turns.len(), 6);
}

#[cfg(unix)]
#[test]
fn the_printed_commands_work_when_pasted_and_outside_text_steers_no_terminal() {
    let (home, peace) = (Home::new(), env!("CARGO_BIN_EXE_peace"));
    let paste = |out: &str, flags: &str, typed: &str| {
        assert!(!out.contains(['\u{1b}', '\u{202e}']), "{out}");
        let (_, printed) = out.lines().last().unwrap().split_once("with: peace ").unwrap();
        home.write("typed", typed);
        let mut shell = std::process::Command::new("bash");
        shell.args(["-c", &format!("\"$0\" {printed} {flags} <typed"), peace]);
        let output = shell.current_dir(home.path("")).output().unwrap();
        assert!(output.status.success(), "{printed}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let (save, kept) = ("-it's \u{1b}[31m.json", "my $games, 1.jsonl");
    let flags = [
        format!("--save={save}"),
        format!("--record={kept}"),
        format!("--against=exec:env 'A=\u{1b}[31m' '{peace}' bot greedy"),
        "--against=random".into(),
        "--name=A\u{1b}[2Jnn\u{202e}".into(),
    ];
    let flags = shlex::try_join(flags.iter().map(String::as_str)).unwrap();
    let first = home.ok(&format!("play --players 3 --seed 4 {flags}"), "\u{1b}[2J\nflip\n");
    let last = paste(&first, "", &every_move());
    assert!(record(&home, kept).places.is_some());
    assert_eq!(record(&home, kept), record(&home, save));
    assert_eq!(record(&home, kept).players[2], "random");
    let review = paste(&last, "--sims 8", "");
    assert!(review.contains("Result: 1st") && !review.contains('\u{1b}'), "{review}");
}

#[test]
fn a_saved_game_opens_pretty_printed_as_utf16_or_packed() {
    let home = Home::new();
    home.ok(&format!("{GAME} --save plain.json"), "flip\nundo\nflip\n");
    let game: serde_json::Value = serde_json::from_str(&home.read("plain.json")).unwrap();
    let pretty = format!("\u{feff}{game:#}\n").replace('\n', "\r\n");
    home.write("pretty.json", &pretty);
    let utf16: Vec<_> = pretty.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(home.path("utf16.json"), utf16).unwrap();
    home.ok("play --resume plain.json --save packed.json.gz", "");
    let games = ["plain.json", "pretty.json", "utf16.json", "packed.json.gz"].map(|name| {
        home.ok(&format!("play --resume {name}"), "pass\n");
        peace_host::read_text(&home.path(name), 1).unwrap()
    });
    assert_eq!(record(&home, "plain.json").turns.len(), 6);
    assert!(games.iter().all(|game| *game == games[0]), "{games:#?}");
}

#[cfg(unix)]
#[test]
fn every_answer_fits_forty_columns() {
    const IN_TERMINAL: &str = "import os, pty, sys
pty.spawn(['sh', '-c', 'stty cols 40 rows 24; exec \"$@\" <typed', 'sh', *sys.argv[1:]])";
    let home = Home::new();
    home.write("typed", "flip\ncount\nmoves\nhelp\nrules\n");
    let mut python = std::process::Command::new("python3");
    python.args(["-c", IN_TERMINAL, env!("CARGO_BIN_EXE_peace")]).args(GAME.split(' '));
    python.args(["--save", "game.json"]).env("NO_COLOR", "1").current_dir(home.path(""));
    let out = String::from_utf8(python.output().unwrap().stdout).unwrap();
    // The last line is a command to paste, which must not be broken.
    for line in out.lines().rev().skip(1) {
        assert!(line.chars().count() <= 40, "{line:?} in:\n{out}");
    }
    assert_says(&out, "2 3 4 5 6 7 8 unseen");
    assert_says(&out, "9 10 J Q K A unseen");
}

#[test]
fn no_other_file_is_replaced_unasked() {
    let home = Home::new();
    let finished = finished_game(&home);
    home.fails(&format!("{GAME} --record game.jsonl"), "", 1, "--force");
    home.fails(&format!("{GAME} --save game.jsonl"), "", 1, "--force");
    home.fails(&format!("{GAME} --save nowhere/game.json"), "", 1, "cannot write nowhere");
    assert_says(&home.ok(GAME, "save game.jsonl\nsave other.json\nflip\n"), "game.jsonl exists");
    assert_eq!(home.read("game.jsonl"), finished);
    assert_eq!(record(&home, "other.json").turns.len(), 3);
    home.ok(&format!("{GAME} --record game.jsonl --force"), "");
    assert_eq!(record(&home, "game.jsonl").turns.len(), 0);
}

#[test]
fn a_game_saved_by_the_first_release_opens_and_a_doubtful_one_is_refused() {
    let (home, sample) = (Home::new(), include_str!("saved-game-1.json"));
    home.write("old.json", &format!("\u{feff}{}", sample.replace('\n', "\r\n")));
    assert_says(&home.ok("play --resume old.json", "pass\n"), "7. You pass.");
    for (from, to, message) in [
        ("peace-save/1", "peace-save/2", "the format is \"peace-save/2\""),
        ("\"seed\":4", "\"seed\":5", "the seed does not give the recorded cards"),
        ("\"bot\":\"greedy\"", "\"bot\":\"exec:touch started\"", "a file may not start one"),
    ] {
        home.write("changed.json", &sample.replace(from, to));
        home.fails("play --resume changed.json", "", 1, message);
    }
    assert!(!home.path("started").exists());
    home.ok("play --resume changed.json --against random", "");
}

#[cfg(unix)]
#[test]
fn a_bot_that_breaks_the_protocol_forfeits_and_the_game_goes_on() {
    let home = Home::new();
    home.write("bot.sh", r#"read _; echo '{"name":"rude"}'; read _; printf '\033[2J\n' >&2; printf 'no\033[31m\n'; read _"#);
    let table = "--against 'exec:sh bot.sh' --against greedy --record game.jsonl";
    let out = home.ok(&format!("play --players 3 --seed 4 {table}"), &every_move());
    assert_eq!(out.matches("Fox forfeits").count(), 1);
    assert_says(&out, "3rd Fox (forfeited)");
    assert!(out.contains("[31m") && !out.contains('\u{1b}'), "{out}");
    assert_says(&home.ok("replay game.jsonl --summary", ""), "3rd exec:sh bot.sh (forfeited)");
}
