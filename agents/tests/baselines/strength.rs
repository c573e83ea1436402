//! The baselines are worth beating. Each bar must lie below the whole 95% interval.

use peace_agents::{Budget, Greedy, Heuristic, Mcts};
use peace_env::{Agent, Rules};

use crate::{standard, standard_error, varied_rules, win_rate};

#[track_caller]
fn assert_beats_greedy(agent: &dyn Agent, rules: Rules, games: u64, bar: f64) {
    let rate = win_rate(rules, agent, &Greedy, games);
    assert!(rate - 1.96 * standard_error(rate, games) > bar, "{rate} under {rules}");
}

#[test]
fn heuristic_wins_over_half_against_three_greedy() {
    assert_beats_greedy(&Heuristic, standard(4), 4000, 0.5);
}

#[test]
fn heuristic_wins_well_over_its_share_under_all_rules() {
    for rules in varied_rules().into_iter().chain([standard(40)]) {
        assert_beats_greedy(&Heuristic, rules, 600, 1.25 / rules.players() as f64);
    }
}

#[test]
fn a_short_mcts_wins_more_than_its_share() {
    assert_beats_greedy(&Mcts::new(Budget::Sims(100)), standard(4), 200, 0.25);
}

#[test]
#[ignore = "takes about a minute"]
fn mcts_wins_55_percent_against_three_greedy() {
    assert_beats_greedy(&Mcts::new(Budget::Sims(1000)), standard(4), 800, 0.55);
}
