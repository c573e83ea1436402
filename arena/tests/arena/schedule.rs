use std::sync::Arc;
use std::time::Duration;

use peace_agents::{AgentSpec, Greedy};
use peace_arena::{Field, Format, Luck, Request, Results, Schedule};
use peace_env::{Agent, AgentError, Decision, Move, Position, Rng, View};
use peace_models::Model;
use serde_json::{Value, json};

use crate::{greedy, partly_greedy, random, rules};

/// Without the times.
fn figures(results: &Results) -> Value {
    let mut figures = json!(results);
    for entry in figures["ratings"].as_array_mut().unwrap() {
        entry["style"]["seconds_per_move"].take();
    }
    figures
}

/// Fails unless it is handed the moves that lead to its position.
struct Historian;

impl Agent for Historian {
    fn name(&self) -> String {
        "historian".into()
    }

    fn uses_history(&self) -> bool {
        true
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Err("it was asked with a bare position".into())
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        assert_eq!(&decision.history.ok_or("no history")?.replay()?.end, decision.position);
        Greedy.choose(decision.position, decision.rng)
    }
}

#[test]
fn agents_get_the_game_so_far_in_every_format() {
    for format in [Format::Simulation, Format::Evaluation, Format::Tournament] {
        let mut agents: Vec<Arc<dyn Agent>> = vec![Arc::new(Historian)];
        agents.extend((format != Format::Simulation).then(random));
        let mut request = Request::new(format, rules(3), agents);
        (request.games, request.matrix_games, request.luck) = (Some(6), Some(3), Luck::Off);
        assert_eq!(json!(Schedule::new(request).unwrap().play().unwrap())["games"], 6);
    }
}

#[test]
fn a_tournament_played_in_parts_equals_the_whole() {
    let agents = vec![random(), greedy(), partly_greedy(50)];
    let mut request = Request::new(Format::Tournament, rules(3), agents);
    (request.games, request.matrix_games, request.anchor) = (Some(30), Some(12), Some(1));
    let schedule = Schedule::new(request).unwrap();
    assert_eq!(schedule.deals(), 10 + 6 * 4);
    let parts = [0..7, 7..12, 12..33, 33..34].map(|deals| schedule.play_part(deals).unwrap());
    assert_eq!(json!(schedule.join(parts[..3].to_vec()))["complete"], false);
    assert_eq!(figures(&schedule.join(parts).unwrap()), figures(&schedule.play().unwrap()));
}

#[test]
fn models_that_are_loaded_on_demand_play_as_if_held_and_may_not_change() {
    let (folder, policy) = (tempfile::tempdir().unwrap(), "policy".parse::<AgentSpec>().unwrap());
    let write = |name: u64, seed| {
        let path = folder.path().join(format!("{name}.safetensors"));
        let model = Model::random(Model::shipped().shape(), View::Counted, &mut Rng::new(seed));
        std::fs::write(&path, model.as_bytes()).unwrap();
        policy.clone().with_model_file(path.to_str())
    };
    let specs: Vec<_> = [write(0, 0), write(1, 1)].into_iter().cycle().take(40).collect();
    let held = specs.iter().map(|spec| spec.build().unwrap()).collect();
    let on_demand = || Field::from(specs.clone()).request(rules(2), Duration::ZERO).unwrap();
    let play = |mut request: Request| {
        (request.games, request.matrix_games) = (Some(8), Some(0));
        Schedule::new(request).unwrap().play()
    };
    let held = play(Request::new(Format::Tournament, rules(2), held)).unwrap();
    assert_eq!(figures(&play(on_demand()).unwrap()), figures(&held));
    let request = on_demand();
    write(0, 2);
    assert!(play(request).unwrap_err().to_string().contains("its model file has changed"));
}
