//! Records that break the rules, and record files as people save them.

use std::io::{BufReader, Read};

use peace_env::{Game, ReadError, Record, RecordReader, Rng, Rules, Seat};
use serde_json::{Value, json};

use crate::support::{assert_refused, play_through, some_states};

fn unfinished() -> Value {
    json!({"format": "peace-record/1", "rules": {"players": 3}, "players": ["greedy", "Zoë", "安"],
        "deal": ["K4?", "7A?", "92?"],
        "turns": [{"move": "ax2a", "cards": "T"}, {"move": "flip", "cards": "3"}, {"move": "pass"}]})
}

fn with(mut record: Value, key: &str, value: Value) -> Record {
    record[key] = value;
    serde_json::from_value(record).unwrap()
}

fn read(bytes: &[u8]) -> Vec<Result<(usize, Record), ReadError>> {
    RecordReader::new(bytes).collect()
}

#[test]
fn a_record_that_breaks_the_rules_is_refused_with_the_turn_and_cause() {
    let turn = |mv, cards| json!([{"move": "pass"}, {"move": mv, "cards": cards}]);
    for (key, value, reason) in [
        ("players", json!(["a"]), "3 players, but players has 1 entries"),
        ("deal", json!(["K4?"]), "3 players, but deal has 1 entries"),
        ("deal", json!(["K4?", "7A2", "92?"]), "seat 1 is dealt 7A2"),
        ("deal", json!(["KK?", "KK?", "K2?"]), "the deal is impossible: the rank K"),
        ("start", json!(Game::new(Rules::default(), Rng::new(1)).position()), "start disagrees"),
        ("turns", turn("ax1b", "2"), "turn 2: ax1b is illegal: a player cannot attack their own"),
        ("turns", turn("flip", ""), "turn 2: the move turns up more cards than are listed"),
        ("turns", turn("flip", "23"), "turn 2: its cards do not fit the move: no card is to be"),
        ("places", json!([1, 3, 2]), "the game is not finished"),
        ("forfeits", json!([3]), "forfeits names seat 3"),
        ("forfeits", json!([1, 1]), "forfeits names seat 1 twice"),
    ] {
        assert_refused(with(unfinished(), key, value).replay(), reason);
    }
}

#[test]
fn a_finished_record_must_have_its_true_places_and_no_further_turn() {
    let record = play_through(Rules::default(), 1, |_| {});
    let mut wrong = record.clone();
    wrong.places.as_mut().unwrap().rotate_left(1);
    assert_refused(wrong.replay(), "but the game ends with");
    let mut longer = record.clone();
    longer.turns.push(record.turns[0].clone());
    assert_refused(longer.replay(), "the game is over");
}

#[test]
fn seats_that_forfeit_are_scored_last() {
    assert_eq!(Record::score(&[2, 1, 4, 3], &[Seat(1), Seat(3)]), [1, 4, 2, 3]);
    let mut record = play_through(Rules::default(), 1, |_| {});
    record.forfeits = vec![record.replay().unwrap().end.turn()];
    record.places = record.places.map(|played| Record::score(&played, &record.forfeits));
    assert_eq!(record.replay().unwrap().turns.len(), record.turns.len());
}

#[test]
fn a_game_from_a_position_records_its_start() {
    let mut game = some_states(Rules::default(), 1).swap_remove(10);
    let start = game.position().clone();
    let (mut record, mut rng) = (Record::new(&start, Vec::new()), Rng::new(1));
    while let Some(mv) = game.position().legal_moves().sample(&mut rng) {
        record.play(&mut game, mv, |_| {}).unwrap();
    }
    let replay = serde_json::from_value::<Record>(json!(record)).unwrap().replay().unwrap();
    assert_eq!((&replay.turns[0].before, &replay.end), (&start, game.position()));
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = unfinished().to_string();
    let loose = clean.replace("K4?", "k 4 ?").replace("\"T\"", "\"10\"").replace("ax2a", " AX2A");
    let games = read(format!("\u{feff}{loose}\r\n\r\n  \n\u{feff} {clean} ").as_bytes());
    let record: Record = serde_json::from_str(&clean).unwrap();
    let games: Vec<_> = games.into_iter().map(Result::unwrap).collect();
    assert_eq!(games, [(1, record.clone()), (4, record)]);
}

#[test]
fn games_may_be_spread_over_lines_and_such_a_file_cut_anywhere() {
    let pretty = format!("{:#}\n", unfinished()).replace('\n', "\r\n");
    let (record, lines) =
        (serde_json::from_str::<Record>(&pretty).unwrap(), pretty.lines().count());
    let games = read(format!("\u{feff}{pretty}{}\n\n{pretty}", unfinished()).as_bytes());
    let games: Vec<_> = games.into_iter().map(Result::unwrap).collect();
    assert_eq!(games, [1, lines + 1, lines + 3].map(|line| (line, record.clone())));

    for length in pretty.len() + 1..2 * pretty.len() - 2 {
        let cut = pretty.repeat(2).as_bytes()[..length].to_vec();
        let last = String::from_utf8_lossy(&cut).trim_end().lines().count();
        let games = read(&cut);
        assert!(matches!(games[..], [Ok(_), Err(ReadError::CutOff { line })] if line == last));
    }
}

#[test]
fn a_file_cut_anywhere_in_its_last_line_gives_up_its_whole_games() {
    let line = format!("{}\n", unfinished());
    for length in line.len() + 1..2 * line.len() - 1 {
        let games = read(&line.repeat(2).as_bytes()[..length]);
        assert!(matches!(games[..], [Ok(_), Err(ReadError::CutOff { line: 2 })]), "{games:?}");
    }
    let saved_by_an_editor = format!("{line}{}\r\n\n", &line[..40]);
    let games = read(saved_by_an_editor.as_bytes());
    assert!(matches!(games[..], [Ok(_), Err(ReadError::CutOff { line: 2 })]), "{games:?}");
}

#[test]
fn a_game_too_long_to_hold_is_refused_before_it_is_played() {
    let mut record: Record = serde_json::from_str(&unfinished().to_string()).unwrap();
    record.turns = vec![record.turns[0].clone(); 1_000_001];
    assert_refused(record.replay(), "at most 1000000 turns");
}

#[test]
fn a_bad_line_is_named_and_ends_the_reading() {
    let good = unfinished().to_string();
    for (bad, reason) in [
        (br#"{"deal":{},"format":"peace-record/2"}"#.as_slice(), "peace-record/2"),
        (b"{\"format\": 1}".as_slice(), "line 2, column 12: invalid type"),
        (b"# games", "each line must be one game"),
        (b"{", "line 2, column 1: this game is cut off"),
        (b"{\"turns\": [", "line 2, column 11: this game is cut off"),
        (b"{\"forma", "line 2, column 7: this game is cut off"),
        (b"{\n\"deal\":\n\n7}", "line 5, column 1: invalid type"),
        (b"{\n\"\xe9\": 1}", "line 3 is not UTF-8"),
        ("{“format”: 1}".as_bytes(), "key must be a string, at the character '“' (U+201C)"),
        (b"\xff\xfe{\0", "line 2 is not UTF-8"),
    ] {
        let mut games = read(&[good.as_bytes(), bad, good.as_bytes()].join(&b'\n'));
        assert_eq!(games.len(), 2);
        assert_refused(games.pop().unwrap(), reason);
    }
}

#[test]
fn an_endless_line_is_refused() {
    let endless = BufReader::new(b"\n".chain(std::io::repeat(b' ')));
    assert_refused(RecordReader::new(endless).next().unwrap(), "line 2 is longer than the limit");
    let endless = BufReader::new(b"{\n".chain(std::io::repeat(b'\n')));
    assert_refused(RecordReader::new(endless).next().unwrap(), "line 1 is longer than the limit");
}
