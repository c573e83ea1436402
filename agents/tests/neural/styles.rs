//! How far `policy` trusts what it has read of its rivals.

use std::sync::Arc;

use peace_agents::Policy;
use peace_env::{Agent, AgentError, Decision, Game, Move, Position, Record, Rng, Rules};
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

fn first_moves(position: &Position) -> Vec<Move> {
    let mut moves = Vec::new();
    position.for_each_class(|_, mv| moves.push(mv));
    moves
}

fn choice(reader: Reader, adapts: bool, strangers: usize) -> usize {
    try_choice(reader, adapts, strangers).unwrap()
}

/// Which class of move it takes after one round, in which so many rivals left the plain policy.
fn try_choice(
    reader: impl Evaluator + 'static,
    adapts: bool,
    strangers: usize,
) -> Result<usize, AgentError> {
    let (mut game, mut rng) = (Game::new(Rules::default(), Rng::new(1)), Rng::new(2));
    let policy = Policy::with_evaluator(Arc::new(reader)).with_adaptation(adapts);
    let mut record = Record::new(game.position(), Vec::new());
    for seat in 0..4 {
        // Its own move is never the plain one, and must not count.
        let mv = first_moves(game.position())[usize::from(seat <= strangers)];
        record.play(&mut game, mv, |_| {}).unwrap();
    }
    let decision = Decision::new(game.position(), &mut rng);
    let chosen = policy.decide(&mut decision.with_history_for(&policy, Some(&record)))?;
    Ok(first_moves(game.position()).iter().position(|&mv| mv == chosen).unwrap())
}

#[test]
fn it_follows_a_modest_reading_and_hedges_one_that_promises_much() {
    let chosen = |chance| choice(Reader(UNREAD, (chance, [0.0, 8.0, 10.0])), true, 3);
    assert_eq!([0.1, 0.35, 0.45].map(chosen), [2, 2, 1]);
}

#[test]
fn it_follows_a_clear_reading_unless_adaptation_is_off() {
    let reader = || Reader(UNREAD, (0.45, [0.0, 8.0, 40.0]));
    assert_eq!((choice(reader(), true, 3), choice(reader(), false, 3)), (2, 0));
}

#[test]
fn it_keeps_its_plain_opening_until_most_rivals_have_left_that() {
    let chosen = |strangers| choice(Reader(UNREAD, (0.3, [0.0, 8.0, 40.0])), true, strangers);
    assert_eq!([0, 1, 2, 3].map(chosen), [0, 0, 2, 2]);
}

/// It answers only for the first seat.
struct Partial;

impl Evaluator for Partial {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        if positions.iter().any(|position| position.turn().index() > 0) {
            return Err("not my turn".into());
        }
        Reader(UNREAD, UNREAD).evaluate_batch(positions, out)
    }

    fn reads_styles(&self) -> bool {
        true
    }
}

#[test]
fn an_error_about_a_rivals_move_reaches_the_caller() {
    assert_eq!(try_choice(Partial, true, 3).unwrap_err().to_string(), "not my turn");
}
