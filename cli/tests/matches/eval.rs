use serde_json::json;

use crate::common::{Home, assert_says};
use crate::{EXAMPLE_BOT, number, timeless};

#[test]
fn the_result_has_its_keys_and_is_the_same_on_any_number_of_threads() {
    let home = Home::new();
    let run = |threads| {
        let command =
            format!("eval policy --against greedy --games 24 --seed 1 --threads {threads}");
        timeless(home.json(&command, ""))
    };
    let result = run(1);
    assert_eq!(result, run(3));
    for estimate in [&result, &result["luck_adjusted"]] {
        let [low, rate, high] =
            [&estimate["ci95"][0], &estimate["win_rate"], &estimate["ci95"][1]].map(number);
        assert!(low < rate && rate < high, "{estimate}");
    }
    assert_ne!(result["win_rate"], result["luck_adjusted"]["win_rate"]);
    assert_eq!((&result["games"], &result["agents"]), (&json!(24), &json!(["policy", "greedy"])));
    assert_eq!(result["models"]["policy"], peace_models::Model::shipped().hash());
    assert_eq!(result["models"]["luck"], result["models"]["policy"]);
    assert!((1.0..=4.0).contains(&number(&result["mean_place"])));
}

#[test]
fn games_are_rounded_up_to_whole_deals_with_a_note() {
    let ran =
        Home::new().run("eval greedy --against random --games 1000 --players 3 --no-luck", "");
    assert_says(&ran.err, "1,000 games are rounded up to 1,002");
    assert_says(&ran.out, "1,002 games");
    assert_says(&ran.out, "greedy wins more than an even share (33.3%)");
}

#[test]
fn the_gauntlet_has_a_row_for_each_baseline() {
    let home = Home::new();
    let options = "--games 2 --players 2 --seed 3 --no-luck";
    let result = timeless(home.json(&format!("eval greedy {options} --csv out.csv"), ""));
    let tables = result["gauntlet"].as_array().unwrap();
    let names: Vec<_> = tables.iter().map(|table| &table["against"][0]).collect();
    assert_eq!(names, ["random", "greedy", "heuristic", "mcts:sims=1000"]);
    let alone = timeless(home.json(&format!("eval greedy --against heuristic {options}"), ""));
    assert_eq!(tables[2]["details"], alone["details"]);
    assert_eq!(home.read("out.csv").lines().count(), 5);
}

#[test]
fn a_mixed_table_seats_every_opponent() {
    let home = Home::new();
    let mix = "--against greedy --against random --against policy";
    home.ok(&format!("eval heuristic {mix} --games 8 --no-luck --record games.jsonl"), "");
    for line in home.read("games.jsonl").lines() {
        let mut players = serde_json::from_str::<peace_env::Record>(line).unwrap().players;
        players.sort();
        assert_eq!(players, ["greedy", "heuristic", "policy", "random"]);
    }
}

#[test]
fn the_sequential_test_stops_at_the_same_game_on_any_number_of_threads() {
    let home = Home::new();
    let test = |options: &str| {
        timeless(home.json(&format!("eval {options} --sprt --seed 1 --no-luck"), ""))
    };
    let worse = test("random --against greedy --threads 1");
    assert_eq!(worse["sprt"]["verdict"], "not_better");
    assert_eq!(worse, test("random --against greedy --threads 3"));
    let better = test("greedy --against random");
    assert!(better["sprt"]["verdict"] == "better" && number(&better["games"]) < 400.0);
    assert_eq!(test("greedy --against greedy --games 40")["sprt"]["verdict"], "undecided");
    home.fails("eval greedy --against random --sprt --margin 2", "", 2, "margin must be above 0");
    home.fails("eval greedy --sprt", "", 2, "--against");
}

#[test]
fn the_costliest_moves_can_be_looked_up_in_the_records() {
    let home = Home::new();
    let command = "eval random --against greedy --games 2 --players 2 --seed 1 --costliest 1";
    let result = home.json(&format!("{command} --no-luck --record games.jsonl"), "");
    let costly = &result["details"][0]["costliest_moves"][0];
    let records = home.read("games.jsonl");
    let line = records.lines().nth(number(&costly["game"]) as usize - 1).unwrap();
    let replay = serde_json::from_str::<peace_env::Record>(line).unwrap().replay().unwrap();
    let turn = &replay.turns[number(&costly["turn"]) as usize - 1];
    assert_eq!((&json!(turn.before), &json!(turn.mv)), (&costly["position"], &costly["move"]));
}

#[test]
#[cfg_attr(windows, ignore = "it runs python3")]
fn names_stay_text_in_the_page_and_the_spreadsheet() {
    let home = Home::new();
    home.write("bot.py", EXAMPLE_BOT);
    let name = r#"exec:python3 bot.py "<script>alert(1)</script>,;=1+1 é""#;
    let command = format!("eval '{name}' --against random --games 4 --html out.html --csv out.csv");
    home.ok(&command, "");
    let page = home.read("out.html");
    assert!(
        page.contains("&quot;&lt;script&gt;alert(1)&lt;/script&gt;,;=1+1 é")
            && page.contains("<svg")
    );
    assert!(["<script", "src=", "href=", "url("].iter().all(|fetch| !page.contains(fetch)));
    let mut sheet = csv::Reader::from_path(home.path("out.csv")).unwrap();
    let header = sheet.headers().unwrap().clone();
    assert_eq!(header.iter().collect::<std::collections::HashSet<_>>().len(), header.len());
    let row = sheet.records().next().unwrap().unwrap();
    assert_eq!((&row[0], &row[1], &row[2]), (name, "random", "4"));
    home.fails(&command, "", 1, "--force replaces it");
}

#[test]
fn the_sequential_test_says_what_it_waits_for_and_why_it_plays_no_more() {
    let home = Home::new();
    let command = "eval random --against greedy --sprt --seed 1 --no-luck --resume progress";
    let out = home.ok(&format!("{command} --games 100"), "");
    assert_says(
        &out,
        "waiting for 30 deals (120 games), as it gives no verdict on fewer; it has 25",
    );
    assert_says(&home.ok(&format!("{command} --games 200"), ""), "is not better than the table");
    let ran = home.run(&format!("{command} --games 400"), "");
    assert_says(&ran.err, "had its verdict after 120 games. It plays no more");
}

#[test]
fn a_bot_named_by_its_full_path_plays_as_the_agent_that_it_runs() {
    let play = |agent: &str| {
        let flags = "--against greedy --games 40 --seed 1 --no-luck";
        Home::new().json(&format!("eval {agent} {flags}"), "")
    };
    let outside = play(&format!("'exec:\"{}\" bot policy'", env!("CARGO_BIN_EXE_peace")));
    let inside = play("policy");
    for key in ["seat_win_rates", "mean_place", "faults"] {
        assert_eq!(outside[key], inside[key], "{key}");
    }
}
