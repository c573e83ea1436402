//! Telling strangers from the network's own copies: a stranger has left the plain policy.

use std::cell::RefCell;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use peace_env::{History, MoveClass, Position, Seat};
use peace_models::{Evaluator, EvaluatorError};
use smallvec::SmallVec;

use crate::policy::{evaluate, favourite};

/// A thread forgets the policy's moves once it has stored so many, which bounds its memory.
const MOST_POSITIONS: usize = 100_000;

/// Whether most of the mover's rivals have made a move that `evaluator` would not have.
pub(crate) fn are_most(
    evaluator: &dyn Evaluator,
    position: &Position,
    history: History,
) -> Result<bool, EvaluatorError> {
    let (model, needed) = (evaluator.model_hash(), position.rules().players().div_ceil(2));
    let (mut strangers, mut failure) = (SmallVec::<[Seat; 6]>::new(), None);
    let compare = |before: &Position, mv| {
        let (mover, is_settled) = (before.turn(), strangers.len() == needed || failure.is_some());
        if is_settled || mover == position.turn() || strangers.contains(&mover) {
            return;
        }
        match plain_move(evaluator, model.as_deref(), before) {
            Ok(plain) if plain == before.class_of(mv) => {}
            Ok(_) => strangers.push(mover),
            Err(cause) => failure = Some(cause),
        }
    };
    let is_a_game = history.for_each_move(compare).is_ok();
    failure.map_or(Ok(is_a_game && strangers.len() == needed), Err)
}

/// Each seat asks about each earlier move at every turn, so the answers of a known `model` are kept.
fn plain_move(
    evaluator: &dyn Evaluator,
    model: Option<&str>,
    position: &Position,
) -> Result<Option<MoveClass>, EvaluatorError> {
    thread_local!(static KNOWN: RefCell<HashMap<u64, Option<MoveClass>>> = RefCell::default());
    let ask =
        || evaluate(evaluator, &[position], |found| position.class_of(favourite(found.moves(0))?));
    let Some(model) = model else { return ask() };
    let key = FixedState::default().hash_one((model, position));
    if let Some(class) = KNOWN.with_borrow(|known| known.get(&key).copied()) {
        return Ok(class);
    }
    let class = ask()?;
    KNOWN.with_borrow_mut(|known| {
        if known.len() >= MOST_POSITIONS {
            known.clear();
        }
        known.insert(key, class);
    });
    Ok(class)
}

#[cfg(test)]
#[test]
fn one_models_copies_are_strangers_to_another_on_the_same_thread() {
    use peace_env::{Agent, Game, Record, Rng, Rules};
    use peace_models::Model;

    let mut game = Game::new(Rules::default(), Rng::new(1));
    let mut record = Record::new(game.position(), Vec::new());
    while game.position().main_pile() > 0 {
        let mv =
            crate::Policy::new(Model::shipped()).choose(game.position(), &mut Rng::new(2)).unwrap();
        record.play(&mut game, mv, |_| {}).unwrap();
    }
    let found = [Model::shipped(), Model::first_release(), Model::shipped()]
        .map(|model| are_most(&*model, game.position(), record.history()).unwrap());
    assert_eq!(found, [false, true, false]);
}
