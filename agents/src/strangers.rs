//! Telling strangers from the network's own copies: a stranger has left the plain policy.

use std::cell::RefCell;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use peace_env::{History, Move, Position, Seat};
use peace_models::Evaluator;
use smallvec::SmallVec;

use crate::policy::{evaluate, favourite};

/// A thread forgets the policy's moves once it has stored so many, which bounds its memory.
const MOST_POSITIONS: usize = 100_000;

/// Whether most of the mover's rivals have made a move that `evaluator` would not have.
pub(crate) fn are_most(evaluator: &dyn Evaluator, position: &Position, history: History) -> bool {
    let (model, needed) = (evaluator.model_hash(), position.rules().players().div_ceil(2));
    let mut strangers = SmallVec::<[Seat; 6]>::new();
    let compare = |before: &Position, mv| {
        let mover = before.turn();
        if strangers.len() == needed || mover == position.turn() || strangers.contains(&mover) {
            return;
        }
        let plain = plain_move(evaluator, model.as_deref(), before);
        if plain.and_then(|plain| before.class_of(plain)) != before.class_of(mv) {
            strangers.push(mover);
        }
    };
    history.for_each_move(compare).is_ok() && strangers.len() == needed
}

/// Each seat asks about each earlier move at every turn, so the answers of a known `model` are kept.
fn plain_move(evaluator: &dyn Evaluator, model: Option<&str>, position: &Position) -> Option<Move> {
    thread_local!(static KNOWN: RefCell<HashMap<u64, Move>> = RefCell::default());
    let ask = || evaluate(evaluator, &[position], |found| favourite(found.moves(0))).ok()?;
    let Some(model) = model else { return ask() };
    let key = FixedState::default().hash_one((model, position));
    KNOWN.with_borrow(|known| known.get(&key).copied()).or_else(|| {
        let mv = ask()?;
        KNOWN.with_borrow_mut(|known| {
            if known.len() >= MOST_POSITIONS {
                known.clear();
            }
            known.insert(key, mv);
        });
        Some(mv)
    })
}

#[cfg(test)]
#[test]
fn one_models_copies_are_strangers_to_another_on_the_same_thread() {
    use peace_env::{Game, Record, Rng, Rules};
    use peace_models::Model;

    let mut game = Game::new(Rules::default(), Rng::new(1));
    let mut record = Record::new(game.position(), Vec::new());
    while game.position().main_pile() > 0 {
        let mv = plain_move(&*Model::shipped(), None, game.position()).unwrap();
        record.play(&mut game, mv, |_| {}).unwrap();
    }
    let found = [Model::shipped(), Model::first_release(), Model::shipped()]
        .map(|model| are_most(&*model, game.position(), record.history()));
    assert_eq!(found, [false, true, false]);
}
