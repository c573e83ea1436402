use std::sync::Arc;

use peace_agents::search::{self, OpponentModel, SearchResult, Settings};
use peace_agents::{AgentSpec, Budget, Greedy, Policy, Search};
use peace_env::{Agent, Decision, Game, Move, Position, Rng, Rules, View};
use peace_models::{Model, Shape};

fn untrained() -> Arc<Model> {
    Arc::new(Model::random(Shape::new(16, 1).unwrap(), View::Counted, &mut Rng::new(1)))
}

fn searched(position: &Position, settings: Settings) -> SearchResult {
    let rng = &mut Rng::new(1);
    search::run(&*untrained(), &settings, &mut [Decision::new(position, rng)]).unwrap().remove(0)
}

pub(crate) fn play(rules: Rules, seed: u64, agent: &dyn Agent) -> Vec<Position> {
    let (mut game, mut rng) = (Game::new(rules, Rng::for_cards(seed, 0)), Rng::new(seed));
    let mut positions = vec![game.position().clone()];
    while !game.position().is_over() {
        game.play(agent.choose(game.position(), &mut rng).unwrap()).unwrap();
        positions.push(game.position().clone());
    }
    positions
}

#[test]
fn every_network_agent_plays_whole_games_reproducibly_under_any_rules() {
    let standard = |players| Rules::standard(players).unwrap();
    let house = standard(3).with_blind_attacks(true).with_reinforcement_decks(2).unwrap();
    for spec in ["policy", "search:sims=1", "search:sims=20", "beginner", "casual", "strong"] {
        let agent = spec.parse::<AgentSpec>().unwrap().build().unwrap();
        for rules in [standard(2), house, standard(13)] {
            let positions = play(rules, 1, &*agent);
            assert_eq!(positions, play(rules, 1, &*agent));
            assert!(agent.choose(positions.last().unwrap(), &mut Rng::new(1)).is_err());
        }
    }
}

#[test]
fn a_search_by_the_clock_gives_legal_moves() {
    let agent = Search::new(Model::shipped(), Budget::Millis(1));
    for position in &play(Rules::standard(40).unwrap(), 2, &Greedy)[..10] {
        position.check(agent.choose(position, &mut Rng::new(1)).unwrap()).unwrap();
    }
}

#[test]
fn policy_answers_a_batch_as_it_answers_each() {
    let policy = Policy::new(Model::shipped());
    let mut positions = play(Rules::default(), 3, &Greedy);
    positions.pop();
    let mut rngs = vec![Rng::new(1); positions.len()];
    let mut batch: Vec<_> = positions
        .iter()
        .zip(&mut rngs)
        .map(|(position, rng)| Decision::new(position, rng))
        .collect();
    let together = policy.choose_batch(&mut batch).into_iter().map(Result::unwrap);
    assert!(
        together.eq(positions
            .iter()
            .map(|position| policy.choose(position, &mut Rng::new(1)).unwrap()))
    );
}

#[test]
fn search_weighs_cards_by_their_odds_even_with_an_untrained_network() {
    // The face-down cards are a 3 and a K. Seat 0 must flip, and whoever has the K wins.
    let casualties = "222333444455556666777788889999TTTTJJJJQQQQKKKAAAA";
    let json = format!(
        r#"{{"rules":{{"players":2}},"turn":0,"passes":2,"main":0,"casualties":"{casualties}",
            "seats":[{{"zone":"2-?"}},{{"zone":"--?"}}]}}"#
    );
    let position: Position = serde_json::from_str(&json).unwrap();
    let found = searched(&position, Settings::new(Budget::Sims(20_000)));
    let chances = found.win_chances(found.chosen.unwrap());
    assert!((chances[0] - 0.5).abs() < 0.01, "{chances:?}");
}

#[test]
fn a_search_values_a_standoff_by_how_greedy_it_takes_its_opponents_to_be() {
    // Each card beats the next, so whoever takes one is then taken by the third.
    let casualties = "2223333444455556666777788889999TTTTJJJJQQQQKKKAAA";
    let json = format!(
        r#"{{"rules":{{"players":3}},"turn":0,"main":0,"casualties":"{casualties}",
            "seats":[{{"zone":"K--"}},{{"zone":"2--"}},{{"zone":"A--"}}]}}"#
    );
    let position: Position = serde_json::from_str(&json).unwrap();
    let after_a_pass = |opponents| {
        let mut settings = Settings::new(Budget::Sims(30_000));
        (settings.opponents, settings.finalists) = (opponents, 3);
        let found = searched(&position, settings);
        found.win_chances(found.moves.iter().position(|&mv| mv == Move::Pass).unwrap())[0]
    };
    let greedy = |greedy_share| {
        let mut opponents = OpponentModel::default();
        (opponents.rationality, opponents.greedy_share) = (1000.0, greedy_share);
        after_a_pass(Some(opponents))
    };
    assert!(greedy(1.0) > 0.99 && after_a_pass(None) < 0.05);
    assert!((0.49..0.8).contains(&greedy(0.5)) && greedy(0.0) < 0.05, "{}", greedy(0.5));
}

#[test]
fn search_improves_on_the_policy_that_guides_it() {
    let search: Arc<dyn Agent> = Arc::new(Search::new(untrained(), Budget::Sims(300)));
    let policy: Arc<dyn Agent> = Arc::new(Policy::new(untrained()));
    let endgames = include_str!("../endgame/endgames.jsonl").lines();
    let mut loss = [0.0; 2];
    for endgame in endgames.map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()) {
        let position: Position = serde_json::from_value(endgame["position"].clone()).unwrap();
        let values = endgame["win_probability"].as_object().unwrap();
        let best = values.values().filter_map(|value| value.as_f64()).fold(0.0, f64::max);
        for (loss, agent) in loss.iter_mut().zip([&search, &policy]) {
            let chosen = agent.choose(&position, &mut Rng::new(1)).unwrap();
            *loss += best - values[&chosen.to_string()].as_f64().unwrap();
        }
    }
    assert!(loss[0] < loss[1] / 2.0, "{loss:?}");
}
