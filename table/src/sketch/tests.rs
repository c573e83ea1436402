use peace_agents::Budget;
use peace_env::{Interrupt, Interrupted};
use peace_models::Model;

use super::*;

fn filled_in(text: &str, seed: u64) -> Result<Position, SketchError> {
    Sketch::parse(text)?.fill_in(&mut Rng::new(seed))
}

fn analyzed(text: &str, sims: u32) -> Estimate {
    let (sketch, rng) = (Sketch::parse(text).unwrap(), &mut Rng::new(1));
    sketch.analyze(&*Model::shipped(), Budget::Sims(sims), rng, Interrupt::default()).unwrap()
}

#[test]
fn the_short_form_and_json_give_the_same_position() {
    let json = r#"{"rules":{"players":3,"blind_attacks":true},"turn":1,"passes":2,"main":40,
        "seats":[{"zone":"K4?","deck":"9T"},{"zone":"TT?"},{"zone":"Q2?","deck":"5"}]}"#;
    let expected: Position = serde_json::from_str(json).unwrap();
    let wrapped = format!(r#"{{"type":"move","position":{json}}}"#);
    let typed = "k 4 ? [9, 10]\r\n\r\n10 10 ?; q2?[5], turn 1, Passes: 2, blind_attacks";
    let suits =
        "K♠4♥? [9♦ 10♣], 10♠\u{fe0f} 10♥\u{fe0f} ?, ♦Q♣2? [♠5], turn 1, passes 2, blind-attacks";
    for text in [json, &wrapped, typed, suits, &format!("```json\n{json}\n```\n")] {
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
        ("K4?, é", "the character 'é' (U+00E9) has no meaning"),
        ("“K4? 3, 7A? 1”", "the character '“' (U+201C)"),
        ("K4? 3\u{200b}, 7A? 1", "(U+200B)"),
        ("K4? 3, 7X? 1", "it has the character 'X'"),
        ("K4? 9♠, 7A? 1", "a pile is a number of cards, or cards in brackets"),
        ("{\"é\": 1,\n “turn”: 0}", "line 2 column 2, at the character '“' (U+201C)"),
        ("K4?, 7A?, turn 2", "turn is 2"),
        ("K4?", "players must be 2 to 100"),
        (" \n", "there is no position"),
        (r#"{"turn":0,"seats":[{"zone":"K4?","deck":99999999999}]}"#, "no pile has"),
    ] {
        let error = filled_in(text, 0).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn the_estimate_is_the_mean_over_what_the_piles_could_hold() {
    // Of 51 cards, 12 beat the jack. So do 3 jacks, as the other seat runs out of passes first.
    let estimate = analyzed("?-- 0, J-- 0", 1);
    assert_eq!((estimate.exact, estimate.exhaustive, estimate.samples), (false, true, 13));
    assert!((estimate.moves[0].1 - 15.0 / 51.0).abs() < 1e-12, "{:?}", estimate.moves);
    assert!((estimate.win_chances[1] - 36.0 / 51.0).abs() < 1e-12);
    assert!(estimate.basis().contains("estimates, averaged over all 13 ways"));

    let sampled = analyzed("K4? 3, 7A? 1, Q2? 0", 2000);
    assert_eq!((sampled.exact, sampled.exhaustive, sampled.samples), (false, false, 8));
    assert!((sampled.win_chances.iter().sum::<f64>() - 1.0).abs() < 1e-5);
}

#[test]
fn whatever_follows_from_the_input_is_inferred() {
    let casualties = "casualties [222333444455566677788999TTTJJJJQQKKKAA]";
    let told = analyzed(&format!("2QA [3QT6], 598 [8A7K], main 0, {casualties}"), 100_000);
    assert!(told.exact && (told.moves[0].1 - 0.514).abs() < 0.0005, "{:?}", told.moves);
    let inferred = analyzed("2QA [3QT6], 598 [8A7K], main 0", 100_000);
    assert_eq!((inferred.exact, inferred.samples, &inferred.moves), (true, 1, &told.moves));

    for text in [
        "2QA [3QT6], 598 [8A7K], casualties 38",
        "2♠Q♥A♦ [3QT6], 5♣ 9♣ 8♣ [8A7K], main 0",
        &format!("2QA 4, 598 [8A7K], {casualties}"),
        r#"{"rules":{"players":2},"turn":0,"casualties":"22??????????????????????????????????AA",
            "seats":[{"zone":"2QA","deck":"3QT6"},{"zone":"598","deck":"8A7K"}]}"#,
    ] {
        assert_eq!(Sketch::parse(text).unwrap().to_position().unwrap(), told.position);
    }
    let open = Sketch::parse("2QA [3QT6], 598 [8A7?], main 0").unwrap().to_position();
    assert!(matches!(open, Err(SketchError::Incomplete)));
    for gone in ["K4- 0, 7A? 1", "K4? 1, 7A? 1, ---", "K4? 1 next 1, 7A?, reinforcement-decks 2"] {
        assert_eq!(filled_in(gone, 0).unwrap().main_pile(), 0);
    }
}

#[test]
fn unknown_cards_that_cannot_matter_leave_the_figures_exact() {
    // The face-down card is a 5, 6 or 7, and so loses to the king.
    let estimate = analyzed(
        "K--, --?, casualties [222233334444556677 8888 9999 TTTT JJJJ QQQQ KKK AAAA ?????]",
        1,
    );
    assert_eq!((estimate.exact, estimate.samples, estimate.moves[0].1), (true, 3, 1.0));
}

#[test]
fn completions_are_weighted_by_their_probability() {
    use Rank::{Ace, King};
    let unknown = Unknown { cards: vec![Ace, King, Ace, Ace, King], gaps: vec![2, 3, 0] };
    let ways = unknown.enumerate(3).unwrap();
    let expected = [([King, King], 0.1), ([King, Ace], 0.6), ([Ace, Ace], 0.3)];
    assert_eq!(ways.len(), 3);
    for ((way, chance), (hand, expected)) in ways.iter().zip(expected) {
        assert!(way[0] == hand && (chance - expected).abs() < 1e-12, "{ways:?}");
    }
    assert!(unknown.enumerate(2).is_none());
}

#[test]
fn an_interrupt_ends_the_analysis() {
    let (sketch, rng) = (Sketch::parse("K4? 3, 7A? 1").unwrap(), &mut Rng::new(1));
    let result =
        sketch.analyze(&*Model::shipped(), Budget::Sims(1 << 26), rng, Interrupt::when(&|| true));
    assert!(matches!(result, Err(SketchError::Evaluator(cause)) if cause.is::<Interrupted>()));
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
