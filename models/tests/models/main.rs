//! The network's answers and its file.

mod evaluation;
mod file;
mod observations;
mod styles;

use peace_env::{Game, Position, Rng, Rules, Status};

/// Every position of a random game, those in the middle of a move and the last one too.
fn positions(rules: Rules, seed: u64) -> Vec<Position> {
    let mut rng = Rng::new(seed);
    let mut all = vec![Game::new(rules, Rng::new(seed)).position().clone()];
    loop {
        let mut next = all[all.len() - 1].clone();
        match next.status() {
            Status::Over(_) => return all,
            Status::Move(_) => {
                next.begin(next.legal_moves().sample(&mut rng).unwrap(), |_| {}).unwrap()
            }
            Status::Card(_) => next
                .reveal(next.possible_cards().unwrap().sample(&mut rng).unwrap(), |_| {})
                .unwrap(),
        }
        all.push(next);
    }
}

fn position(json: &str) -> Position {
    serde_json::from_str(json).unwrap()
}
