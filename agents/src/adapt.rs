//! Reading the table: an evaluator that knows how each rival has played in this game.

use std::cell::RefCell;
use std::collections::HashMap;

use peace_env::{Decision, History, Position, Seat, Turn};
use peace_models::{Evaluator, EvaluatorError, Styles};

use crate::strangers;

/// A thread forgets its games once it has stored so many turns, which bounds its memory.
const MOST_TURNS: usize = 300_000;

/// `None` if the decision has no history, the evaluator no use for it, or the opening no room for it.
///
/// An adapted opening is a gamble on the whole table's mistakes, and the network's own copies punish
/// it. So it waits until most rivals have shown that they are no such copies.
pub(crate) fn adapted<'a>(
    evaluator: &'a dyn Evaluator,
    decision: &Decision,
) -> Result<Option<Box<dyn Evaluator + 'a>>, EvaluatorError> {
    thread_local!(static MEMO: RefCell<Memo> = RefCell::default());
    let position = decision.position;
    let is_read = Styles::are_read_by(evaluator, position.rules());
    let Some(history) = decision.history.filter(|_| is_read) else { return Ok(None) };
    if position.main_pile() > 0 && !strangers::are_most(evaluator, position, history)? {
        return Ok(None);
    }
    let styles = MEMO.with_borrow_mut(|memo| memo.styles(position, history));
    Ok(styles.and_then(|styles| evaluator.adapted(&styles)))
}

/// What a reading promises: how much it raises a seat's log-odds of winning.
///
/// They are smoothed, so that a small change in a game that is all but decided counts for little.
pub(crate) fn promise(unread_chance: f32, read_chance: f32) -> f32 {
    let log_odds = |chance: f32| ((chance + 0.02) / (1.02 - chance)).ln();
    log_odds(read_chance) - log_odds(unread_chance)
}

/// Saves counting a game's earlier moves again at every turn. It never changes an answer.
#[derive(Default)]
struct Memo {
    /// By the address of the turns, the viewer and the table's size. Another game can take that
    /// address, so an entry is checked before use.
    games: HashMap<(usize, Seat, usize), Counted>,
    turns: usize,
}

/// The styles after `turns` from `opening`.
struct Counted {
    opening: Position,
    turns: Vec<Turn>,
    styles: Styles,
}

impl Memo {
    /// The same as [`Styles::of`].
    fn styles(&mut self, position: &Position, history: History) -> Option<Styles> {
        if self.turns > MOST_TURNS {
            *self = Self::default();
        }
        let (turns, unseen) = (history.turns(), || Styles::new(position.rules(), position.turn()));
        let key = (turns.as_ptr().addr(), position.turn(), position.rules().players());
        let mut earlier = self.games.remove(&key).filter(|it| turns.starts_with(&it.turns));
        let (mut counted, mut played) = (None, 0);
        let count = |before: &Position, mv| {
            let counted = counted.get_or_insert_with(|| {
                let fits = |it: &Counted| it.opening == *before;
                let new =
                    || Counted { opening: before.clone(), turns: Vec::new(), styles: unseen() };
                earlier.take().filter(fits).unwrap_or_else(new)
            });
            if played == counted.turns.len() {
                counted.styles.observe(before, mv);
                counted.turns.push(turns[played].clone());
                self.turns += 1;
            }
            played += 1;
        };
        history.for_each_move(count).ok()?;
        let Some(counted) = counted else { return Some(unseen()) };
        let styles = counted.styles.clone();
        self.games.insert(key, counted);
        Some(styles)
    }
}

#[cfg(test)]
mod tests {
    use peace_env::{Game, Record, Rng, Rules};

    use super::*;

    #[test]
    fn the_memo_agrees_with_counting_afresh_when_other_games_take_the_same_address() {
        let (mut memo, mut turns) = (Memo::default(), Vec::with_capacity(10_000));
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
                    assert_eq!(memo.styles(position, history), Styles::of(position, history));
                    asked += 1;
                }
                record.play(&mut game, mv, |_| {}).unwrap();
                if seed % 2 == 0 && record.turns.len() == 6 {
                    break;
                }
            }
            assert!(asked > 0 && memo.turns - stored <= 3 * record.turns.len());
            turns = record.turns;
            turns.clear();
        }
    }
}
