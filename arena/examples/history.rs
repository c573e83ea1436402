//! An agent that uses the game so far: it takes cards from whoever has attacked it most.
//!
//! `cargo run --release --example history`

use std::sync::Arc;

use peace_agents::{Greedy, Random};
use peace_arena::Match;
use peace_env::{Agent, AgentError, Decision, Move, MoveClass, Position, Rng, Rules};

struct Avenger;

impl Agent for Avenger {
    fn name(&self) -> String {
        "avenger".into()
    }

    fn uses_history(&self) -> bool {
        true
    }

    /// A bare position has no history, and then it plays as `greedy` does.
    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        Greedy.choose(position, rng)
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        let position = decision.position;
        let mut grudges = vec![0; position.rules().players()];
        if let Some(history) = decision.history {
            history.for_each_move(|before, mv| {
                if matches!(mv, Move::Attack { seat, .. } if seat == position.turn()) {
                    grudges[before.turn().index()] += 1;
                }
            })?;
        }
        let revenge = position.legal_moves().iter().filter_map(|mv| match position.class_of(mv) {
            Some(MoveClass::Win(seat, rank)) => Some(((grudges[seat.index()], rank), mv)),
            _ => None,
        });
        match revenge.max_by_key(|&(merit, _)| merit) {
            Some(((1.., _), mv)) => Ok(mv),
            _ => self.choose(position, decision.rng),
        }
    }
}

fn against(opponent: impl Agent + 'static) -> Match {
    Match::new(Rules::default(), Arc::new(Avenger), Arc::new(opponent))
}

fn main() -> Result<(), peace_arena::ArenaError> {
    for contest in [against(Random), against(Greedy)] {
        let (result, opponent) = (contest.evaluate(4000)?, contest.agents()[1].name());
        println!("against {opponent} it wins {:.3}, within {:.3?}", result.win_rate, result.ci95);
    }
    Ok(())
}

#[test]
fn its_history_changes_how_it_plays() {
    let greedy = Match::new(Rules::default(), Arc::new(Greedy), Arc::new(Random));
    let [avenger, greedy] = [against(Random), greedy].map(|it| it.evaluate(400).unwrap());
    assert!(avenger.ci95[0] > 0.5 && avenger.mean_place != greedy.mean_place);
}
