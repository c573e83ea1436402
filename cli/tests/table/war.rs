use super::{Home, assert_says};

#[test]
fn the_report_accounts_for_every_game() {
    let report = Home::new().json("war --players 3 --fixed-order --games 500 --seed 1", "");
    let number = |key: &str| report[key].as_f64().unwrap();
    let list = |key: &str| report[key].as_array().unwrap().iter();
    let in_bars: f64 = list("histogram").map(|bar| bar["games"].as_f64().unwrap()).sum();
    assert!(number("endless") > 0.0);
    assert_eq!((number("games"), in_bars + number("endless")), (500.0, 500.0));
    let rates: f64 = list("seat_win_rates").map(|rate| rate.as_f64().unwrap()).sum();
    assert!((rates - 1.0).abs() < 1e-9 && list("seat_win_rates").len() == 3);
    assert!(
        number("shortest") < number("mean_rounds") && number("mean_rounds") < number("longest")
    );
}

#[test]
fn the_game_that_is_shown_is_the_first_of_its_seed() {
    let home = Home::new();
    let report = home.json("war --games 1 --seed 7", "");
    let (rounds, wars) = (&report["longest"], report["mean_wars"].as_f64().unwrap());
    let told = home.ok("war --show --seed 7", "");
    assert_says(&told, &format!("wins after {rounds} rounds and {wars} wars."));
}

#[test]
fn impossible_options_are_bad_usage() {
    let home = Home::new();
    home.fails("war --players 5", "", 2, "players must be 2 to 4, not 5");
    home.fails("war --face-down 51", "", 2, "must be 0 to 50");
    home.fails("war --games 0", "", 2, "--games");
}
