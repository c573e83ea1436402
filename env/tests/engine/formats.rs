//! Samples of every stored format. Later releases must open them, so they are never rewritten.

use peace_env::{
    Env, Game, Layout, Position, Record, RecordReader, Rng, Rules, SavedEnv, Seat, View,
};
use serde_json::{Value, from_str, json};

use crate::support::{assert_refused, legal_action, play_through, random_opponents};

pub(crate) const POSITION: &str = include_str!("../samples/position.json");
pub(crate) const RECORDS: &str = include_str!("../samples/records-1.jsonl");
pub(crate) const GAME: &str = include_str!("../samples/game-1.json");
pub(crate) const ENV: &str = include_str!("../samples/env-1.json");
const OBSERVATIONS: &str = include_str!("../samples/observations-1.json");

fn records() -> Vec<Record> {
    RecordReader::new(RECORDS.as_bytes()).map(|read| read.unwrap().1).collect()
}

#[test]
fn the_samples_are_written_as_they_were_read() {
    let value = |text| from_str::<Value>(text).unwrap();
    assert_eq!(json!(from_str::<Position>(POSITION).unwrap()), value(POSITION));
    assert_eq!(json!(from_str::<Game>(GAME).unwrap()), value(GAME));
    assert_eq!(json!(from_str::<SavedEnv>(ENV).unwrap()), value(ENV));
    for (record, line) in records().iter().zip(RECORDS.lines()) {
        assert_eq!(serde_json::to_string(record).unwrap(), line);
    }
}

#[test]
fn the_sample_records_replay_and_a_seed_still_deals_the_first() {
    let places: Vec<_> = records().iter().map(|game| game.replay().unwrap().end.places()).collect();
    assert_eq!(json!(places), json!([[1, 3, 2, 4], [2, 1, 3], null]));
    assert_eq!(play_through(Rules::default(), 1, |_| {}), records()[0]);
}

#[test]
fn the_sample_game_goes_on_with_its_cards() {
    let (mut game, mut rng) = (from_str::<Game>(GAME).unwrap(), Rng::new(1));
    let mut cards = String::new();
    while let Some(mv) = game.position().legal_moves().sample(&mut rng) {
        let turned = |event: peace_env::Event| event.turned_card().map(|card| card.to_string());
        game.play_with(mv, |event| cards.extend(turned(event))).unwrap();
    }
    assert_eq!(cards, "T87KAA695J352T4TA642583Q23463784K7JQ59284TQ24A7TK685967T9KKT6");
}

#[test]
fn the_sample_environment_goes_on_with_its_streams() {
    let mut env = Env::restore(from_str(ENV).unwrap(), Some(random_opponents())).unwrap();
    let mut rng = Rng::new(1);
    for _ in 0..8 {
        env.step(legal_action(&env.position().action_mask(), &mut rng)).unwrap();
    }
    let zones =
        |env: &Env| json!(env.position().players().iter().map(|p| p.zone()).collect::<Vec<_>>());
    let midway = zones(&env);
    env.reset(None).unwrap();
    assert_eq!(
        json!([midway, zones(&env)]),
        json!([["Q6?", "AAQ", "K59", "AT7"], ["57?", "2Q2", "K4?", "QT?"]])
    );
}

#[test]
fn observation_layout_one_never_changes() {
    let position: Position = from_str(POSITION).unwrap();
    let stored: Value = from_str(OBSERVATIONS).unwrap();
    assert_eq!(stored["version"], Layout::VERSION);
    for (view, key) in [(View::Counted, "counted"), (View::Table, "table")] {
        let expected: Vec<f32> = serde_json::from_value(stored[key].clone()).unwrap();
        assert_eq!(position.observation(Seat(1), view).unwrap().to_vec(), expected);
    }
}

#[test]
fn a_newer_version_is_refused_by_name_whatever_else_has_changed() {
    let newer = |name| format!(r#"{{"format":"{name}","rules":[],"position":1,"state":2}}"#);
    assert_refused(from_str::<Record>(&newer("peace-record/2")), "\"peace-record/2\", but this");
    assert_refused(from_str::<Game>(&newer("peace-game/2")), "\"peace-game/2\", but this");
    assert_refused(from_str::<SavedEnv>(&newer("peace-env/2")), "\"peace-env/2\", but this");
    assert_refused(from_str::<Record>(GAME), "\"peace-game/1\", but this");
}

#[test]
fn a_saved_game_with_other_hidden_cards_is_refused() {
    let mut game: Value = from_str(GAME).unwrap();
    game["hidden"] = json!("AAAA");
    assert_refused(serde_json::from_value::<Game>(game), "not the position's unseen cards");
}

#[test]
fn the_manuals_examples_are_valid() {
    let manual = include_str!("../../../docs/formats.md");
    let blocks = manual.split("```json").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let [rules, position, record] = blocks.collect::<Vec<_>>()[..] else {
        panic!("three examples")
    };
    assert_eq!(from_str::<Rules>(rules).unwrap(), Rules::default());
    assert_eq!(from_str::<Position>(position).unwrap().unseen().len(), 44);
    assert_eq!(from_str::<Record>(record).unwrap().replay().unwrap().turns.len(), 3);
}
