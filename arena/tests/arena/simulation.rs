use std::ops::ControlFlow;

use peace_arena::{Match, Simulation};
use peace_env::RecordReader;

use crate::{greedy, on_threads, random, rules};

/// From a separate implementation of the rules, a million games a figure. For each table size: the
/// mean turns, the dealer's wins and the last seat's wins of `random`, then those of `greedy`.
const REFERENCE: [(usize, [[f64; 3]; 2]); 5] = [
    (2, [[89.2, 0.500, 0.500], [110.9, 0.505, 0.495]]),
    (3, [[89.0, 0.337, 0.330], [102.8, 0.347, 0.317]]),
    (4, [[89.0, 0.255, 0.245], [100.3, 0.269, 0.234]]),
    (6, [[177.1, 0.171, 0.162], [206.8, 0.180, 0.153]]),
    (8, [[177.0, 0.129, 0.121], [204.2, 0.143, 0.114]]),
];

/// Within twice the 95% margin, which is four standard errors, and the reference's rounding.
fn assert_near(value: f64, [low, high]: [f64; 2], reference: f64, rounding: f64) {
    assert!((value - reference).abs() < high - low + rounding, "{value} against {reference}");
}

#[test]
fn simulations_match_the_reference_figures() {
    for (players, figures) in REFERENCE {
        for (agent, [turns, dealer, last]) in [random(), greedy()].into_iter().zip(figures) {
            let tally = Simulation::new(rules(players), agent).tally(0..30_000).unwrap();
            let found = tally.summary().unwrap();
            assert_near(found.mean_turns, found.mean_turns_ci95, turns, 0.05);
            for (seat, rate) in [(0, dealer), (players - 1, last)] {
                assert_near(found.seat_win_rates[seat], found.seat_ci95[seat], rate, 0.0005);
            }
        }
    }
}

#[test]
fn greedy_among_random_matches_the_reference_figures() {
    for (players, rate) in [(3, 0.835), (4, 0.747), (6, 0.797), (8, 0.706)] {
        let found = Match::new(rules(players), greedy(), random()).evaluate(24_000).unwrap();
        assert_near(found.win_rate, found.ci95, rate, 0.0005);
    }
}

#[test]
fn records_are_whole_games_in_the_same_order_on_any_number_of_threads() {
    let records = |threads| {
        let simulation = Simulation::new(rules(5), random()).with_seed(9).with_records(true);
        let mut text = Vec::new();
        let keep = |_: &_, records: &[u8]| {
            text.extend_from_slice(records);
            ControlFlow::<()>::Continue(())
        };
        on_threads(threads, || simulation.run(0..500, keep).unwrap());
        text
    };
    let text = records(1);
    assert_eq!(text, records(4));
    let finished = |line: Result<(usize, peace_env::Record), _>| {
        line.is_ok_and(|(_, record)| record.replay().unwrap().end.is_over())
    };
    assert_eq!(RecordReader::new(&text[..]).map(finished).collect::<Vec<_>>(), [true; 500]);
}
