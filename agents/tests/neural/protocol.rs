//! Serving an agent that uses the game so far.

use peace_agents::{Greedy, bot};
use peace_env::{Agent, AgentError, Decision, Game, Move, Position, Record, Rng, Rules};
use serde_json::{Value, json};

/// Flips if it knows of a move before, and else passes.
struct Remembering;

impl Agent for Remembering {
    fn name(&self) -> String {
        "remembering".into()
    }

    fn uses_history(&self) -> bool {
        true
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Ok(Move::Pass)
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        Ok(decision.history.and_then(|it| it.turns().first()).map_or(Move::Pass, |_| Move::Flip))
    }
}

#[test]
fn a_served_agent_asks_for_the_record_only_if_it_uses_it() {
    let mut game = Game::new(Rules::default(), Rng::new(1));
    let empty = Record::new(game.position(), Vec::new());
    let mut record = empty.clone();
    record.play(&mut game, Move::Flip, |_| {}).unwrap();
    let ask = |record| json!({ "type": "move", "position": game.position(), "record": record });
    let records = [json!(record.history()), Value::Null, json!(empty.history()), json!("?")];
    let requests = [vec![json!({ "type": "hello", "protocol": 1 })], records.map(ask).into()];
    let input: String = requests.concat().iter().map(|request| format!("{request}\n")).collect();
    let replies = |agent: &dyn Agent| {
        let mut output = Vec::new();
        let served = bot::serve(agent, input.as_bytes(), &mut output, &mut Rng::new(1));
        let lines = output.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice);
        (served.is_ok(), lines.collect::<Vec<Value>>())
    };
    let (is_ok, lines) = replies(&Remembering);
    assert_eq!(lines[0], json!({ "name": "remembering", "history": true }));
    assert_eq!([&lines[1]["move"], &lines[2]["move"]], ["flip", "pass"]);
    assert_eq!(lines[3]["error"], "its record does not end at its position");
    assert!(!is_ok && lines[4]["error"].is_string());
    let (is_ok, lines) = replies(&Greedy);
    assert_eq!((is_ok, &lines[0], lines.len()), (true, &json!({ "name": "greedy" }), 5));
}
