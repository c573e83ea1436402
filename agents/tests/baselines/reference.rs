//! Whole games against the figures of a separate implementation of the rules.

use peace_agents::{Greedy, Random};
use peace_env::Agent;

use crate::{play, standard, standard_error, win_rate};

/// Players, then mean turns and the percentages won by the dealer and by the last seat.
type Figures = [(usize, f64, [f64; 2]); 5];

const RANDOM: Figures = [
    (2, 89.2, [50.0, 50.0]),
    (3, 89.0, [33.7, 33.0]),
    (4, 89.0, [25.5, 24.5]),
    (6, 177.1, [17.1, 16.2]),
    (8, 177.0, [12.9, 12.1]),
];
const GREEDY: Figures = [
    (2, 110.9, [50.5, 49.5]),
    (3, 102.8, [34.7, 31.7]),
    (4, 100.3, [26.9, 23.4]),
    (6, 206.8, [18.0, 15.3]),
    (8, 204.2, [14.3, 11.4]),
];
const FIGURES_GAMES: u64 = 1_000_000;
/// Players, and the percentage that one `greedy` wins among `random`.
const GREEDY_AMONG_RANDOM: [(usize, f64); 4] = [(3, 83.5), (4, 74.7), (6, 79.7), (8, 70.6)];
const AMONG_RANDOM_GAMES: u64 = 300_000;

/// Allows four standard errors of the difference, and the reference's rounding to one decimal.
#[track_caller]
fn assert_agrees(what: &str, measured: f64, reference: f64, errors: [f64; 2]) {
    let tolerance = 4.0 * errors[0].hypot(errors[1]) + 0.05;
    assert!((measured - reference).abs() <= tolerance, "{what}: {measured}, not {reference}");
}

fn percent_error(percent: f64, games: u64) -> f64 {
    100.0 * standard_error(percent / 100.0, games)
}

fn check_self_play(agent: &dyn Agent, figures: Figures, games: u64) {
    for (players, mean_turns, percentages) in figures {
        let (mut wins, mut sum, mut squares) = (vec![0.0; players], 0.0, 0.0);
        for number in 0..games {
            let mut turns = 0.0;
            wins[play(standard(players), (1, number), |_| agent, |_, _| turns += 1.0).index()] +=
                1.0;
            (sum, squares) = (sum + turns, squares + turns * turns);
        }
        let (what, count) = (format!("{players} {}", agent.name()), games as f64);
        let variance = squares / count - (sum / count).powi(2);
        let errors = [games, FIGURES_GAMES].map(|games| (variance / games as f64).sqrt());
        assert_agrees(&what, sum / count, mean_turns, errors);
        for (seat, percent) in [0, players - 1].into_iter().zip(percentages) {
            let errors = [games, FIGURES_GAMES].map(|games| percent_error(percent, games));
            assert_agrees(&what, 100.0 * wins[seat] / count, percent, errors);
        }
    }
}

fn check_all(games: u64) {
    check_self_play(&Random, RANDOM, games);
    check_self_play(&Greedy, GREEDY, games);
    for (players, percent) in GREEDY_AMONG_RANDOM {
        let measured = 100.0 * win_rate(standard(players), &Greedy, &Random, games);
        let errors = [games, AMONG_RANDOM_GAMES].map(|games| percent_error(percent, games));
        assert_agrees(&format!("greedy among {players}"), measured, percent, errors);
    }
}

#[test]
fn the_reference_figures_hold() {
    check_all(20_000);
}

#[test]
#[ignore = "takes about a minute"]
fn the_reference_figures_hold_closely() {
    check_all(300_000);
}
