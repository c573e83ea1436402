//! How far `policy` trusts what it has read of its rivals.

use std::sync::Arc;

use peace_agents::Policy;
use peace_env::{Agent, Decision, Game, Position, Record, Rng, Rules};
use peace_models::{Evaluations, Evaluator, EvaluatorError, Styles};

/// The mover's chance to win, and the logits of the first three classes of move.
type Outlook = (f32, [f32; 3]);

/// What it answers without styles, and with them.
struct Reader(Outlook, Outlook);

const UNREAD: Outlook = (0.25, [10.0, 8.0, 0.0]);

impl Evaluator for Reader {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        for position in positions {
            let (chance, mut logits) = (self.0.0, self.0.1.into_iter());
            let of_seat =
                |seat| if seat == position.turn() { chance } else { (1.0 - chance) / 3.0 };
            out.push(position, of_seat, |_| logits.next().unwrap_or(0.0))?;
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
fn it_follows_a_modest_reading_and_hedges_one_that_promises_much() {
    let chosen = |chance| choice(Reader(UNREAD, (chance, [0.0, 8.0, 10.0])), true);
    assert_eq!([0.1, 0.35, 0.45].map(chosen), [2, 2, 1]);
}

#[test]
fn it_follows_a_clear_reading_unless_adaptation_is_off() {
    let reader = || Reader(UNREAD, (0.45, [0.0, 8.0, 40.0]));
    assert_eq!((choice(reader(), true), choice(reader(), false)), (2, 0));
}
