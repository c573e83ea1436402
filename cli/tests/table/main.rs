//! The commands for people at a table, run as they run them.

#[path = "../common/mod.rs"]
mod common;

mod analyze;
mod conventions;
mod docs;
mod play;
mod replay;
mod review;
mod war;

use common::{Home, assert_says};

/// Every move at a table of three, over and over, which is enough to finish any game.
fn every_move() -> String {
    let attacks = (0..27)
        .map(|n| format!("{}x{}{}\n", ["a", "b", "c"][n % 3], n / 9, ["a", "b", "c"][n / 3 % 3]));
    (attacks.collect::<String>() + "flip\npass\n").repeat(100)
}

const GAME: &str = "play --players 3 --against greedy --seed 4";

/// Plays a whole game, and returns its record.
fn finished_game(home: &Home) -> String {
    home.ok(&format!("{GAME} --record game.jsonl"), &every_move());
    home.read("game.jsonl")
}
