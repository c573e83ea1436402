//! How far `policy` trusts what it has read of its rivals.

use std::sync::Arc;

use peace_agents::Policy;
use peace_env::{Agent, Decision, Game, Position, Record, Rng, Rules};
use peace_models::{Evaluations, Evaluator, EvaluatorError, Styles};

/// The logits of the first three classes of move, without styles and with them.
struct Reader([f32; 3], [f32; 3]);

impl Evaluator for Reader {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        for position in positions {
            let mut logits = self.0.into_iter();
            out.push(position, |_| 1.0, |_| logits.next().unwrap_or(0.0))?;
        }
        Ok(())
    }

    fn reads_styles(&self) -> bool {
        true
    }

    fn adapted(&self, _: &Styles) -> Option<Box<dyn Evaluator + '_>> {
        Some(Box::new(Self(self.1, self.1)))
    }
}

/// Which class of move it opens with.
fn choice(reader: Reader, adapts: bool) -> usize {
    let (game, mut rng) = (Game::new(Rules::default(), Rng::new(1)), Rng::new(2));
    let policy = Policy::with_evaluator(Arc::new(reader)).with_adaptation(adapts);
    let (record, mut moves) = (Record::new(game.position(), Vec::new()), Vec::new());
    game.position().for_each_class(|_, mv| moves.push(mv));
    let decision = Decision::new(game.position(), &mut rng);
    let chosen = policy.decide(&mut decision.with_history_for(&policy, Some(&record))).unwrap();
    moves.iter().position(|&mv| mv == chosen).unwrap()
}

#[test]
fn it_prefers_a_move_that_is_good_whether_or_not_it_has_read_the_table_well() {
    assert_eq!(choice(Reader([10.0, 8.0, 0.0], [0.0, 8.0, 10.0]), true), 1);
}

#[test]
fn it_follows_a_clear_reading_unless_adaptation_is_off() {
    let reader = || Reader([10.0, 8.0, 0.0], [0.0, 8.0, 40.0]);
    assert_eq!((choice(reader(), true), choice(reader(), false)), (2, 0));
}
