use std::io::{BufRead, BufReader, Write};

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
fn undo_returns_to_the_last_move_of_a_person() {
    let home = Home::new();
    home.ok(&format!("{GAME} --record undone.jsonl"), "pass\nflip\nundo\npass\n");
    home.ok(&format!("{GAME} --record plain.jsonl"), "pass\npass\n");
    assert_eq!(home.read("undone.jsonl"), home.read("plain.jsonl"));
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

#[cfg(unix)]
#[test]
fn ctrl_c_loses_nothing() {
    let home = Home::new();
    let mut child = home.command(&format!("{GAME} --save game.json")).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"flip\n").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("   3. ")));
    let interrupt = format!("kill -INT {}", child.id());
    std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_says(str::from_utf8(&output.stderr).unwrap(), "peace play --resume game.json");
    assert_eq!(record(&home, "game.json").turns.len(), 3);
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
    home.write("bot.sh", r#"read _; echo '{"name":"rude"}'; while read _; do echo nonsense; done"#);
    let table = "--against 'exec:sh bot.sh' --against greedy --record game.jsonl";
    let out = home.ok(&format!("play --players 3 --seed 4 {table}"), &every_move());
    assert_eq!(out.matches("Fox forfeits").count(), 1);
    assert_says(&out, "3rd Fox (forfeited)");
    assert_says(&home.ok("replay game.jsonl --summary", ""), "3rd exec:sh bot.sh (forfeited)");
}
