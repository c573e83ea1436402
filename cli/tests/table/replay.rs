use super::{Home, assert_says, finished_game};

#[test]
fn games_are_told_and_counted() {
    let home = Home::new();
    let game = finished_game(&home);
    let file = format!("\u{feff}{}\r\n\r\n{game}", game.trim_end());
    let totals = home.json("replay -", &file);
    assert_eq!([&totals["games"], &totals["finished"], &totals["rules"]["players"]], [2, 2, 3]);
    let out = home.ok("replay - --game 2", &file);
    assert_says(&out, "Game 2: 3 players, 1 deck");
    assert_says(&out, "1. You attack greedy#1's queen with a 7.");
    assert_says(&out, "Checked 1 game");
    home.fails("replay - --game 3", &file, 1, "has no game 3: it holds 2");
}

#[test]
fn a_file_that_is_cut_off_gives_up_its_whole_games() {
    let home = Home::new();
    let game = finished_game(&home);
    let ran = home.run("replay - --summary", &format!("{game}{}", &game[..200]));
    assert_eq!(ran.status, Some(0));
    assert_says(&ran.out, "Checked 1 game");
    assert_says(&ran.err, "warning: standard input: line 2, the last, is cut off");
}

#[test]
fn a_fault_is_named_with_its_file_line_and_turn() {
    let home = Home::new();
    let game = finished_game(&home);
    home.write("bad.jsonl", &format!("{game}{}", game.replacen("ax1a", "ax1c", 1)));
    home.fails("replay bad.jsonl", "", 1, "bad.jsonl: line 2: turn 1: ax1c is illegal");
    home.fails("replay missing.jsonl", "", 1, "cannot read missing.jsonl");
    home.fails("replay -", "\n", 1, "holds no game");
}
