use super::*;
use crate::Rank;
use crate::{Cards, Rng, Seat};

fn fixed(players: usize) -> WarRules {
    WarRules::new(players).unwrap().with_fixed_order(true)
}

/// The hands are top first, with a comma between seats.
fn game(rules: WarRules, hands: &str) -> War {
    let hands: Vec<Cards> = hands.split(',').map(|hand| hand.parse().unwrap()).collect();
    War::from_hands(rules, hands.iter().map(|hand| &hand[..]), Rng::new(0))
}

fn after_a_round(rules: WarRules, hands: &str) -> String {
    let mut war = game(rules, hands);
    war.play_round(|_| {});
    let stacks = war.stacks().map(|stack| stack.collect::<Cards>().to_string());
    stacks.collect::<Vec<_>>().join(",")
}

#[test]
fn the_ace_beats_everything_and_the_winners_card_goes_under_first() {
    assert_eq!(after_a_round(fixed(3), "25,A6,37"), "5,6A23,7");
}

#[test]
fn a_war_takes_three_cards_from_each_of_two_and_one_from_each_of_more() {
    assert_eq!(after_a_round(fixed(2), "7234KJ,756892"), "J7234K75689,2");
    assert_eq!(after_a_round(fixed(3), "72K3,7594,"), "372K759,4,");
    assert_eq!(after_a_round(fixed(2).with_face_down(0).unwrap(), "72,753"), ",37572");
}

#[test]
fn everybody_joins_a_war_unless_it_is_for_the_tied_only() {
    assert_eq!(after_a_round(fixed(3), "7289,7359,24A9"), "9,9,924A728735");
    assert_eq!(after_a_round(fixed(3).with_tied_only(true), "7289,7359,24A9"), "97287352,9,4A9");
}

#[test]
fn a_player_who_is_short_turns_the_last_card_up() {
    assert_eq!(after_a_round(fixed(2), "72A,734569"), "72A73456,9");
}

#[test]
fn a_player_with_nothing_to_lay_loses_a_tie_that_counts_as_no_war() {
    let outcome = game(fixed(2), "7,72").finish();
    assert_eq!(outcome, Outcome { winner: Some(Seat(1)), rounds: 1, wars: 0 });
    assert_eq!(game(fixed(2).with_face_down(0).unwrap(), "782,783").finish().wars, 2);
}

#[test]
fn cards_go_back_when_nobody_can_lay_one() {
    assert_eq!(after_a_round(fixed(3).with_tied_only(true), "K,K,23"), "K,K,32");
    assert_eq!(game(fixed(2), "729,739").finish().winner, None);
}

#[test]
fn a_game_is_endless_exactly_if_a_state_repeats() {
    let mut endless = 0;
    for number in 0..60 {
        let mut war = War::new(fixed(2 + number % 3), Rng::new(number as u64));
        let claimed = war.clone().finish().winner.is_none();
        let (mut seen, mut repeated) = (std::collections::HashSet::new(), false);
        while !repeated && war.outcome().is_none() {
            war.play_round(|_| {});
            repeated = !seen.insert(war.stacks().map(Cards::from_iter).collect::<Vec<_>>());
        }
        assert_eq!(claimed, repeated, "game {number}");
        endless += usize::from(repeated);
    }
    assert!((1..60).contains(&endless), "{endless} endless games cover only one case");
}

#[test]
fn the_winner_holds_every_dealt_card_under_any_options() {
    for (players, dealt) in [(2, 52), (3, 51), (4, 52)] {
        for (face_down, tied_only) in [(0, false), (1, true), (3, false), (50, false), (50, true)] {
            let rules = WarRules::new(players).unwrap().with_face_down(face_down).unwrap();
            for seed in 0..50 {
                let mut war = War::new(rules.with_tied_only(tied_only), Rng::new(seed));
                let winner = war.finish().winner.unwrap();
                assert_eq!(war.stacks().nth(winner.index()).unwrap().len(), dealt);
            }
        }
    }
}

/// Within four standard errors, and the rounding of `expected`.
fn assert_near(measured: Option<Mean>, expected: f64, rounding: f64) {
    let Mean { mean, ci95 } = measured.unwrap();
    assert!((mean - expected).abs() < ci95[1] - ci95[0] + rounding, "{mean} is not {expected}");
}

fn assert_reference_figures(games: u64) {
    let played = |players| simulate(WarRules::new(players).unwrap(), games, 1);
    let two = played(2);
    assert_near(two.rounds(), 270.6, 0.05);
    assert_near(two.wars(), 16.9, 0.05);
    assert_near(played(3).rounds(), 423.0, 0.5);
    assert_near(played(4).rounds(), 427.0, 0.5);
}

#[test]
fn lengths_and_wars_match_other_implementations() {
    assert_reference_figures(20_000);
}

#[test]
#[ignore = "takes half a minute"]
fn lengths_and_wars_match_other_implementations_closely() {
    assert_reference_figures(300_000);
}

#[test]
fn the_first_round_ties_three_times_in_51() {
    let (games, expected) = (100_000, 3.0 / 51.0);
    let ties = (0..games).filter(|&game| {
        let mut tied = false;
        let mut war = War::new(WarRules::new(2).unwrap(), Rng::for_cards(1, game));
        war.play_round(|event| tied |= matches!(event, WarEvent::Tied { .. }));
        tied
    });
    let share = ties.count() as f64 / games as f64;
    assert!((share - expected).abs() < 4.0 * (expected / games as f64).sqrt(), "{share}");
}

#[test]
fn the_thread_count_changes_nothing() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| simulate(fixed(3), 300, 5))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn two_pairs_of_aces_that_only_meet_each_other_make_a_game_endless() {
    let hands = [&[Rank::Ace; 2][..], &[Rank::Ace; 2], &[Rank::Two, Rank::Five]];
    let rules = WarRules::new(3).unwrap().with_tied_only(true);
    assert_eq!(War::from_hands(rules, hands.into_iter(), Rng::new(1)).finish().winner, None);
}
