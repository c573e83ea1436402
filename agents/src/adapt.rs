//! Reading the table: an evaluator that knows how each rival has played in this game.

use std::cell::Cell;
use std::collections::HashMap;

use peace_env::{Decision, History, Move, Position, Seat, Turn};
use peace_models::{Evaluator, Styles};
use smallvec::SmallVec;

use crate::policy::{evaluate, favourite};

/// A thread forgets its games once it has stored so many turns, which bounds its memory.
const MOST_TURNS: usize = 300_000;

/// `None` if the decision has no history, the evaluator no use for it, or the opening no room for it.
///
/// An adapted opening is a gamble on the whole table's mistakes, and the network's own copies punish
/// it. So it waits until most rivals have made a move that the plain policy would not have made.
pub(crate) fn adapted<'a>(
    evaluator: &'a dyn Evaluator,
    decision: &Decision,
) -> Option<Box<dyn Evaluator + 'a>> {
    thread_local!(static MEMO: Cell<Memo> = Cell::default());
    let position = decision.position;
    let history = decision.history.filter(|_| Styles::are_read_by(evaluator, position.rules()))?;
    let mut memo = MEMO.take();
    let reading = memo.reading(evaluator, position, history);
    MEMO.set(memo);
    let Reading { styles, strangers } = reading?;
    let are_most = 2 * strangers.len() >= position.rules().players();
    (are_most || position.main_pile() == 0).then(|| evaluator.adapted(&styles))?
}

/// What a reading promises: how much it raises a seat's log-odds of winning.
///
/// They are smoothed, so that a small change in a game that is all but decided counts for little.
pub(crate) fn promise(unread_chance: f32, read_chance: f32) -> f32 {
    let log_odds = |chance: f32| ((chance + 0.02) / (1.02 - chance)).ln();
    log_odds(read_chance) - log_odds(unread_chance)
}

/// What one seat has seen of the others.
#[derive(Clone, Debug, PartialEq)]
struct Reading {
    styles: Styles,
    /// The rivals who left the plain policy while the main pile lasted.
    strangers: SmallVec<[Seat; 12]>,
}

impl Reading {
    fn new(position: &Position) -> Self {
        Self { styles: Styles::new(position.rules(), position.turn()), strangers: SmallVec::new() }
    }

    fn observe(&mut self, evaluator: &dyn Evaluator, before: &Position, mv: Move) {
        self.styles.observe(before, mv);
        let mover = before.turn();
        if before.main_pile() == 0
            || mover == self.styles.viewer()
            || self.strangers.contains(&mover)
        {
            return;
        }
        let own = evaluate(evaluator, &[before], |found| favourite(found.moves(0)));
        if own.ok().flatten().and_then(|own| before.class_of(own)) != before.class_of(mv) {
            self.strangers.push(mover);
        }
    }
}

/// Saves reading a game's earlier moves again at every turn. It never changes an answer.
#[derive(Default)]
struct Memo {
    /// By the address of the turns, the viewer, the table's size and the model's hash. Another game
    /// can take that address, so an entry is checked before use.
    games: HashMap<(usize, Seat, usize, String), Counted>,
    turns: usize,
}

/// The reading after `turns` from `opening`.
struct Counted {
    opening: Position,
    turns: Vec<Turn>,
    reading: Reading,
}

impl Memo {
    /// What the mover of `position` has seen, unless `history` is not a game by its rules.
    fn reading(
        &mut self,
        evaluator: &dyn Evaluator,
        position: &Position,
        history: History,
    ) -> Option<Reading> {
        if self.turns > MOST_TURNS {
            *self = Self::default();
        }
        let (turns, unseen) = (history.turns(), || Reading::new(position));
        let key = evaluator
            .model_hash()
            .map(|hash| (turns.as_ptr().addr(), position.turn(), position.rules().players(), hash));
        let earlier = key.as_ref().and_then(|key| self.games.remove(key));
        let mut earlier = earlier.filter(|it| turns.starts_with(&it.turns));
        let (mut counted, mut played) = (None, 0);
        let count = |before: &Position, mv| {
            let counted = counted.get_or_insert_with(|| {
                let fits = |it: &Counted| it.opening == *before;
                let new =
                    || Counted { opening: before.clone(), turns: Vec::new(), reading: unseen() };
                earlier.take().filter(fits).unwrap_or_else(new)
            });
            if played == counted.turns.len() {
                counted.reading.observe(evaluator, before, mv);
                counted.turns.push(turns[played].clone());
                self.turns += 1;
            }
            played += 1;
        };
        history.for_each_move(count).ok()?;
        let Some(counted) = counted else { return Some(unseen()) };
        let reading = counted.reading.clone();
        self.games.extend(key.map(|key| (key, counted)));
        Some(reading)
    }
}

#[cfg(test)]
mod tests {
    use peace_env::{Game, Record, Rng, Rules};
    use peace_models::Model;

    use super::*;

    #[test]
    fn the_memo_agrees_with_counting_afresh_when_other_games_take_the_same_address() {
        let (mut memo, mut turns) = (Memo::default(), Vec::with_capacity(10_000));
        let models = [Model::shipped(), Model::first_release()];
        for seed in 0..20 {
            let rng = &mut Rng::new(seed);
            let mut game = Game::new(Rules::standard(3).unwrap(), Rng::new(seed / 2));
            let mut record = Record::new(game.position(), Vec::new());
            record.turns = turns;
            let (mut asked, stored) = (0, memo.turns);
            // Every other game is left early, and the next is first asked about later.
            while let Some(mv) = game.position().legal_moves().sample(rng) {
                if record.turns.len() > seed as usize % 2 * 9 {
                    let (position, history) = (game.position(), record.history());
                    for model in &models {
                        let reading = memo.reading(&**model, position, history).unwrap();
                        let afresh = Memo::default().reading(&**model, position, history);
                        assert_eq!(Some(&reading), afresh.as_ref());
                        assert_eq!(Some(reading.styles), Styles::of(position, history));
                    }
                    asked += 1;
                }
                record.play(&mut game, mv, |_| {}).unwrap();
                if seed % 2 == 0 && record.turns.len() == 6 {
                    break;
                }
            }
            assert!(asked > 0 && memo.turns - stored <= 2 * 3 * record.turns.len());
            turns = record.turns;
            turns.clear();
        }
    }
}
