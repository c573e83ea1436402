use super::*;

fn filled_in(text: &str, seed: u64) -> anyhow::Result<Position> {
    Ok(Sketch::parse(text)?.fill_in(&mut Rng::new(seed))?)
}

#[test]
fn the_short_form_and_json_give_the_same_position() {
    let json = r#"{"rules":{"players":3,"blind_attacks":true},"turn":1,"passes":2,"main":40,
        "seats":[{"zone":"K4?","deck":"9T"},{"zone":"TT?"},{"zone":"Q2?","deck":"5"}]}"#;
    let expected: Position = serde_json::from_str(json).unwrap();
    let wrapped = format!(r#"{{"type":"move","position":{json}}}"#);
    let typed = "k 4 ? [9, 10]\r\n\r\n10 10 ?; q2?[5], turn 1, Passes: 2, blind_attacks";
    for text in [json, &wrapped, typed, &format!("```json\n{json}\n```\n")] {
        assert_eq!(filled_in(text, 0).unwrap(), expected);
    }
}

#[test]
fn unknown_cards_are_dealt_from_those_that_are_nowhere_else() {
    let mut queens = 0;
    for seed in 0..1000 {
        let position = filled_in("KK? 10, KK? [9??]", seed).unwrap();
        let [first, second] = [0, 1].map(|seat| position[Seat(seat)].deck());
        assert_eq!((first.len(), second.len(), position.main_pile()), (10, 3, 33));
        assert!(second.count(Rank::Nine) >= 1 && first.count(Rank::King) == 0);
        queens += first.count(Rank::Queen);
    }
    // Ten cards out of 47, of which four are queens.
    assert!((queens as f64 - 1000.0 * 10.0 * 4.0 / 47.0).abs() < 100.0, "{queens}");
}

#[test]
fn casualties_follow_from_sizes_but_not_in_a_complete_position() {
    let position = filled_in("K4? 2 next 3 left 1, 7--, main 0, reinforcement-decks 2", 0).unwrap();
    assert_eq!((position.casualties().len(), position[Seat(0)].next_deck().len()), (43, 3));
    assert_eq!(filled_in("K9- [], 9A4 [T], main 0", 0).unwrap().casualties().len(), 46);
    let complete =
        r#"{"rules":{"players":2},"turn":0,"main":0,"seats":[{"zone":"K--"},{"zone":"7--"}]}"#;
    assert!(filled_in(complete, 0).unwrap_err().to_string().contains("50 cards are unseen"));
}

#[test]
fn faults_are_named() {
    for (text, message) in [
        ("K4? 40, 7A? 40", "the table holds 86 cards, but the game has only 52"),
        ("KKK [K], K2? 1", "the rank K occurs more than"),
        ("K4? 1, 7A? 1, main 3", "46 cards are unseen"),
        ("K4? 1\n7A? 9Q", "line 2, \"7A? 9Q\": a pile is a number"),
        ("K4?, 7A?, mian 3", "neither a seat"),
        ("K4 3, 7A? 1", "write K43, K4? 3 or K4- 3"),
        ("K4?, 7A?, turn 1, turn 0", "turn is given twice"),
        (r#"{"format":"peace-record/1"}"#, "`peace review` judges"),
        ("K4?, é", "neither a seat"),
        ("K4?, 7A?, turn 2", "turn is 2"),
        ("K4?", "players must be 2 to 100"),
        (" \n", "there is no position"),
        (r#"{"turn":0,"seats":[{"zone":"K4?","deck":99999999999}]}"#, "no pile has"),
    ] {
        let error = format!("{:#}", filled_in(text, 0).unwrap_err());
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn the_estimate_is_the_mean_over_what_the_piles_could_hold() {
    // Flipping wins unless the card loses to the jack or ties: 4 kings, 4 queens and 4 aces of 51.
    let sketch = Sketch::parse("?-- 0, J-- 0, main 0").unwrap();
    let estimate =
        sketch.analyze(&Model::shipped(), Budget::Sims(100_000), &mut Rng::new(1)).unwrap();
    assert!(!estimate.exact && estimate.samples == 400);
    assert!((estimate.moves[0].1 - 12.0 / 51.0).abs() < 0.08, "{:?}", estimate.moves);
    assert!((estimate.win_chances.iter().sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn a_damaged_sketch_is_refused_or_gives_a_legal_position() {
    let json = r#"{"rules":{"players":3},"turn":1,"main":0,"casualties":"22",
        "seats":[{"zone":"K4?","deck":9},{"zone":"TT-"},{"zone":"Q2?","deck":"5??"}]}"#;
    let typed = "K4? 2 next 3 left 1, 7A9 [9?Q], ---, main 0, turn 1, reinforcement-decks 2";
    for sample in [json, typed, "K4? 3, 7A? [9], Q2? 0, passes 2, decks 2"] {
        peace_fuzzing::fuzz(sample, |bytes| {
            let Ok(position) = filled_in(&String::from_utf8_lossy(bytes), 0) else { return false };
            let written = serde_json::to_string(&position).unwrap();
            assert!(serde_json::from_str::<Position>(&written).is_ok());
            true
        });
    }
}
