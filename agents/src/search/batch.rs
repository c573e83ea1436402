//! Running searches side by side, so that the evaluator gets their leaves in batches.

use std::cell::Cell;

use peace_env::{Decision, Position};
use peace_models::{Evaluations, Evaluator, EvaluatorError};
use smallvec::SmallVec;

use super::graph::{Graph, MAX_BYTES};
use super::halving::{Memory, Searcher};
use super::settings::Settings;
use crate::Budget;

/// So many searches' memory is kept on each thread, so that most searches allocate nothing.
const KEPT_SEARCHES: usize = 8;

thread_local! {
    /// Taken and not borrowed, since an evaluator may itself search.
    #[expect(clippy::vec_box, reason = "a searcher takes the box, and moves cheaply")]
    static SPARE: Cell<(Vec<Box<Memory>>, Evaluations)> = Cell::default();
}

/// How many of `wanted` such searches may run at once.
fn width(wanted: usize, root: &Position, budget: Budget) -> usize {
    match budget {
        // Each must have the clock to itself.
        Budget::Millis(_) => 1,
        // Together they take no more memory than one may.
        Budget::Sims(sims) => {
            let fitting = MAX_BYTES / Graph::node_bytes(root.rules()) / (sims as usize).max(1);
            wanted.min(fitting).max(1)
        }
    }
}

/// Searches each decision that `settings` gives some for, and calls `finished` with its index.
///
/// No result depends on the other searches, and they finish in no particular order.
pub(crate) fn search_each(
    evaluator: &dyn Evaluator,
    decisions: &mut [Decision<'_>],
    mut settings: impl FnMut(usize, &Position) -> Option<Settings>,
    mut finished: impl FnMut(usize, &Searcher),
) -> Result<(), EvaluatorError> {
    let (mut spare, mut evaluations) = SPARE.take();
    let mut waiting = decisions.iter_mut().enumerate();
    let (mut running, mut room) = (Vec::new(), 1);
    loop {
        while running.len() < room
            && let Some((index, decision)) = waiting.next()
        {
            let Some(settings) = settings(index, decision.position) else { continue };
            room = width(evaluator.batch_size(), decision.position, settings.budget);
            let memory = spare.pop().unwrap_or_default();
            let searcher = Searcher::start(memory, decision.position, settings, decision.rng);
            running.push((index, decision.interrupt, searcher));
        }
        if running.is_empty() {
            break;
        }
        {
            let leaves: SmallVec<[_; 8]> = running.iter().map(|(.., it)| it.leaf()).collect();
            evaluations.fill(evaluator, &leaves)?;
        }
        // From the back, so that taking one out leaves the others in their rows.
        for row in (0..running.len()).rev() {
            let (_, interrupt, searcher) = &mut running[row];
            let (values, moves) = (evaluations.values(row), evaluations.moves(row));
            let mut heard = Ok(());
            let goes_on = searcher.advance(values, moves, || {
                heard = interrupt.check();
                heard.is_err()
            });
            heard.and_then(|()| interrupt.check())?;
            if !goes_on {
                let (index, _, searcher) = running.swap_remove(row);
                finished(index, &searcher);
                spare.push(searcher.into_memory());
            }
        }
    }
    spare.truncate(KEPT_SEARCHES);
    SPARE.set((spare, evaluations));
    Ok(())
}
