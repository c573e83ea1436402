use std::sync::Arc;

use peace_agents::internal::{Plan, Rivals, Searcher};
use peace_agents::{AgentSpec, Budget, Greedy, Policy, Search};
use peace_env::{Agent, Decision, Game, Move, Position, Rng, Rules, View};
use peace_models::{Model, Shape};

fn untrained() -> Arc<Model> {
    Arc::new(Model::random(Shape::new(16, 1).unwrap(), View::Counted, &mut Rng::new(1)))
}

fn play(rules: Rules, seed: u64, agent: &dyn Agent) -> Vec<Position> {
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
    let mut searcher = Searcher::default();
    let plan = Plan::to_play(Budget::Sims(20_000));
    let chosen = searcher.run(&untrained(), &position, &plan, &mut Rng::new(1)).unwrap();
    let chances = searcher.findings().nth(chosen).unwrap().win_chances;
    assert!((chances[0] - 0.5).abs() < 0.01, "{chances:?}");
}

#[test]
fn a_search_values_a_standoff_by_how_hasty_it_takes_its_rivals_to_be() {
    // Each card beats the next, so whoever takes one is then taken by the third.
    let casualties = "2223333444455556666777788889999TTTTJJJJQQQQKKKAAA";
    let json = format!(
        r#"{{"rules":{{"players":3}},"turn":0,"main":0,"casualties":"{casualties}",
            "seats":[{{"zone":"K--"}},{{"zone":"2--"}},{{"zone":"A--"}}]}}"#
    );
    let position: Position = serde_json::from_str(&json).unwrap();
    let after_a_pass = |rivals| {
        let mut searcher = Searcher::default();
        let plan = Plan { rivals, finalists: 3, ..Plan::to_play(Budget::Sims(30_000)) };
        searcher.run(&untrained(), &position, &plan, &mut Rng::new(1));
        searcher.findings().find(|found| found.mv == Move::Pass).unwrap().win_chances[0]
    };
    let hasty = |haste| after_a_pass(Some(Rivals { insight: 1000.0, haste }));
    assert!(hasty(1.0) > 0.99 && after_a_pass(None) < 0.05);
    assert!((0.49..0.8).contains(&hasty(0.5)) && hasty(0.0) < 0.05, "{}", hasty(0.5));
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
