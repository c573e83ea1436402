//! Reading the table: an evaluator that knows how each rival has played in this game.

use peace_env::Decision;
use peace_models::{Evaluator, Styles};

/// `None` if the decision has no history, or the evaluator no use for it.
pub(crate) fn adapted<'a>(
    evaluator: &'a dyn Evaluator,
    decision: &Decision,
) -> Option<Box<dyn Evaluator + 'a>> {
    let is_read = Styles::are_read_by(evaluator, decision.position.rules());
    evaluator.adapted(&Styles::of(decision.position, decision.history.filter(|_| is_read)?)?)
}
