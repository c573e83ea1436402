use crate::common::{Home, assert_says};
use crate::{number, timeless};

#[test]
fn a_seed_gives_the_same_records_in_separate_processes_on_any_number_of_threads() {
    let home = Home::new();
    for (agent, games) in [("random", 700), ("search:sims=4", 5)] {
        let run = |seed, threads| {
            let command = format!(
                "simulate --agent {agent} --games {games} --players 3 --blind-attacks \
                 --seed {seed} --threads {threads} --record games.jsonl --force"
            );
            (timeless(home.json(&command, "")), home.read("games.jsonl"))
        };
        let first = run(7, 1);
        assert_eq!(home.json("replay games.jsonl", "")["games"], games);
        assert_eq!(first, run(7, 2));
        assert_ne!(first.1, run(8, 2).1);
    }
}

#[test]
fn the_figures_are_those_of_the_records() {
    let home = Home::new();
    let result = home.json("simulate --agent greedy --games 200 --record games.jsonl", "");
    let text = home.read("games.jsonl");
    assert_eq!(number(&result["mean_turns"]), text.matches("\"move\"").count() as f64 / 200.0);
    assert_eq!(
        number(&result["seat_win_rates"][0]),
        text.matches("\"places\":[1,").count() as f64 / 200.0
    );
    assert!(number(&result["steps_per_second"]) > 0.0 && result["seed"].is_u64());
    assert_says(&home.ok("simulate --games 1 --players 100", ""), "seat 99 wins");
}

#[test]
fn bad_usage_and_bad_paths_are_named_and_lose_nothing() {
    let home = Home::new();
    home.fails("simulate --games 0", "", 2, "--games");
    home.fails("simulate --agent gredy", "", 2, "did you mean greedy?");
    home.fails("simulate --players 101", "", 2, "players must be 2 to 100");
    home.fails("simulate --move-timeout nan", "", 2, "0.001 to 86400");
    home.fails("simulate --record a --resume ./a", "", 2, "named for two outputs");
    home.fails("simulate --record missing/games.jsonl", "", 1, "cannot write missing/games.jsonl");
    home.write("mine.txt", "precious");
    home.fails("simulate --record mine.txt", "", 1, "--force replaces it");
    home.fails("simulate --resume mine.txt", "", 1, "mine.txt is not a match's progress");
    assert_eq!(home.read("mine.txt"), "precious");
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_any_other_is_touched() {
    let home = Home::new();
    home.write("kept.jsonl", "old games");
    let simulate = "simulate --games 2 --record kept.jsonl --force";
    home.fails(&format!("{simulate} --resume nowhere/progress"), "", 1, "cannot write nowhere");
    home.fails(&format!("{simulate} --resume ."), "", 1, "cannot write .: it names a folder");
    assert_eq!(home.read("kept.jsonl"), "old games");

    std::fs::create_dir(home.path("folder")).unwrap();
    let eval = "eval greedy --against random --games 4";
    home.fails(&format!("{eval} --csv folder/../a --record a"), "", 2, "named for two outputs");
    home.fails(&format!("{eval} --csv new/"), "", 1, "names a folder");
}
