//! What the model card claims, as far as it is quick to check.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use peace_agents::{AgentSpec, Heuristic, Policy};
use peace_arena::Match;
use peace_env::{Agent, AgentError, Decision, Game, Move, Position, Rng, Rules};
use peace_models::Model;
use rayon::prelude::*;

use crate::{greedy, rules};

/// For each of ten bins: the number of predictions, their sum, and the wins.
type Bins = ndarray::Array2<f64>;

fn build(spec: &str) -> Arc<dyn Agent> {
    spec.parse::<AgentSpec>().unwrap().build().unwrap()
}

fn predictions(agent: &dyn Agent, number: u64) -> Bins {
    let mut game = Game::new(Rules::default(), Rng::for_cards(900, number));
    let (mut rng, mut predicted) = (Rng::new(number), Vec::new());
    while !game.position().is_over() {
        let chances = Model::shipped().win_chances(game.position());
        let seats = game.position().players().iter().zip(chances).enumerate();
        predicted.extend(
            seats
                .filter(|(_, (player, _))| player.is_in())
                .map(|(seat, (_, chance))| (seat, chance)),
        );
        game.play(agent.choose(game.position(), &mut rng).unwrap()).unwrap();
    }
    let mut bins = Bins::zeros((10, 3));
    for (seat, chance) in predicted {
        let won = seat == game.position().turn().index();
        let mut bin = bins.row_mut(((chance * 10.0) as usize).min(9));
        bin += &ndarray::arr1(&[1.0, chance.into(), won.into()]);
    }
    bins
}

/// The widest gap, in points, between the calibration curve and the diagonal.
fn calibration(spec: &str, games: u64) -> f64 {
    let agent = build(spec);
    let games = (0..games).into_par_iter().map(|number| predictions(&*agent, number));
    let bins = games.reduce(|| Bins::zeros((10, 3)), |sum, more| sum + more);
    let gaps = bins.rows().into_iter().map(|bin| {
        let [predicted, happened] = [1, 2].map(|column| 100.0 * bin[column] / bin[0]);
        println!("{spec}: predicted {predicted:.1}%, happened {happened:.1}%");
        (predicted - happened).abs()
    });
    gaps.fold(0.0, f64::max)
}

/// So many games give the rarest bins a 95% interval of ±0.4 points.
#[test]
#[ignore = "a measurement of ten CPU minutes; run it with --nocapture"]
fn its_calibration_error_is_under_two_points() {
    assert!(calibration("policy", 200_000) < 2.0);
}

#[test]
fn its_policy_beats_the_baselines_at_small_and_large_tables() {
    let policy: Arc<dyn Agent> = Arc::new(Policy::new(Model::shipped()));
    let least = |players, against, games| {
        let contest = Match::new(rules(players), policy.clone(), against).with_seed(3);
        contest.evaluate(games).unwrap().ci95[0]
    };
    assert!(least(4, greedy(), 1000) > 0.62 && least(4, Arc::new(Heuristic), 1000) > 0.29);
    assert!(least(12, greedy(), 120) > 1.5 / 12.0);
}

/// Plays as `plain` in one phase of the game, and counts the moves at which others would not.
struct Departures {
    is_in_phase: fn(&Position) -> bool,
    plain: Arc<dyn Agent>,
    others: [(Arc<dyn Agent>, AtomicU32); 2],
}

impl Agent for Departures {
    fn name(&self) -> String {
        self.plain.name()
    }

    fn uses_history(&self) -> bool {
        true
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        Heuristic.choose(position, rng)
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        if !(self.is_in_phase)(decision.position) {
            return self.choose(decision.position, decision.rng);
        }
        let rng = decision.rng.clone();
        let plain = self.plain.decide(decision)?;
        for (other, count) in &self.others {
            *decision.rng = rng.clone();
            count.fetch_add((other.decide(decision)? != plain).into(), Relaxed);
        }
        Ok(plain)
    }
}

fn departures(
    is_in_phase: fn(&Position) -> bool,
    [plain, others @ ..]: [&str; 3],
    table: &str,
    games: u64,
) -> [u32; 2] {
    let others = others.map(|spec| (build(spec), AtomicU32::new(0)));
    let agent = Arc::new(Departures { is_in_phase, plain: build(plain), others });
    Match::new(rules(4), agent.clone(), build(table)).with_seed(3).evaluate(games).unwrap();
    agent.others.each_ref().map(|(_, count)| count.load(Relaxed))
}

#[test]
fn champion_changes_its_opening_for_weak_rivals_but_seldom_for_competent_ones() {
    let shares = ["policy:model=../models/first-release.safetensors", "greedy"].map(|table| {
        let specs = ["policy:adapt=false", "champion", "policy"];
        let [champion, policy] = departures(|it| it.main_pile() > 0, specs, table, 40);
        f64::from(champion) / f64::from(policy)
    });
    assert!(shares[0] < 0.05 && shares[1] > 0.5, "{shares:?}");
}

#[test]
fn among_its_own_copies_the_policy_adapts_only_once_the_main_pile_is_gone() {
    let specs = ["policy:adapt=false", "policy", "strong"];
    assert_eq!(departures(|it| it.main_pile() > 0, specs, "policy", 40), [0, 0]);
    assert!(departures(|it| it.main_pile() == 0, specs, "policy", 8)[0] > 0);
}

#[test]
fn champion_has_another_opponent_model_than_a_search_of_its_size() {
    let is_crowded = |it: &Position| it.main_pile() == 0 && it.players_in() == 4;
    let specs = ["search:sims=5000", "search:sims=5000", "champion"];
    let [itself, champion] = departures(is_crowded, specs, "heuristic", 8);
    assert!(itself == 0 && champion > 0, "{itself} and {champion}");
}

/// The lower end of the interval for `level` against a table of `below`.
fn least_share(level: &str, below: &str, games: u64) -> f64 {
    Match::new(rules(4), build(level), build(below)).with_seed(3).evaluate(games).unwrap().ci95[0]
}

#[test]
fn each_level_up_to_strong_clearly_beats_a_table_of_the_one_below() {
    for pair in ["random", "beginner", "casual", "strong"].windows(2) {
        assert!(least_share(pair[1], pair[0], 400) > 0.35, "{pair:?}");
    }
}

/// Its small lead takes too many games for a quick test.
#[test]
#[ignore = "it takes half an hour on two cores"]
fn champion_beats_a_table_of_strong() {
    assert!(least_share("champion", "strong", 1200) > 0.25);
}
