//! The arena as its users call it.

mod matches;
mod review;
mod schedule;
mod shipped;
mod simulation;
mod statistics;

use std::sync::Arc;

use peace_agents::{Greedy, Random};
use peace_env::{Agent, AgentError, Move, Position, Rng, Rules};

/// An agent made of a function.
struct Scripted<F>(F);

impl<F: Fn(&Position, &mut Rng) -> Result<Move, AgentError> + Send + Sync> Agent for Scripted<F> {
    fn name(&self) -> String {
        "scripted".into()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.0(position, rng)
    }
}

fn scripted(
    choose: impl Fn(&Position, &mut Rng) -> Result<Move, AgentError> + Send + Sync + 'static,
) -> Arc<dyn Agent> {
    Arc::new(Scripted(choose))
}

/// Plays `greedy` with this chance in 100, and otherwise `random`.
fn partly_greedy(percent: usize) -> Arc<dyn Agent> {
    scripted(move |position, rng| match rng.below(100) < percent {
        true => Greedy.choose(position, rng),
        false => Random.choose(position, rng),
    })
}

fn greedy() -> Arc<dyn Agent> {
    Arc::new(Greedy)
}

fn random() -> Arc<dyn Agent> {
    Arc::new(Random)
}

fn rules(players: usize) -> Rules {
    Rules::standard(players).unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
