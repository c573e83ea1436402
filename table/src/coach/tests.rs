use peace_env::{Game, Rng, Rules};
use peace_models::{Evaluations, EvaluatorError};

use super::*;
use crate::narration::tests::{narrator, position};

fn advice(position: &Position, moves: &[(&str, f64)]) -> Hint {
    let moves: Vec<_> = moves.iter().map(|&(mv, chance)| (mv.parse().unwrap(), chance)).collect();
    hint(position, &narrator(), &moves).unwrap()
}

#[test]
fn the_runner_up_is_a_move_that_does_something_else() {
    let hint =
        advice(&position(&["KQ5", "74?"], None), &[("ax1a", 0.6), ("bx1a", 0.6), ("pass", 0.55)]);
    assert_eq!(
        hint.text,
        "Best is to attack Bob's 7 with the king. Your king beats Bob's 7, which joins your deck. \
         Left there, it could take your 5. Your chance to win is 60.0%. The next best, to pass, is \
         5.0 points worse."
    );
}

#[test]
fn reasons_name_the_cards_and_their_odds() {
    let endgame = position(&["95? 2QK", "9A? T"], Some("3J"));
    let reason = |mv| advice(&endgame, &[(mv, 0.5)]).reason;
    assert_eq!(reason("ax1a"), "Your 9 ties with Bob's 9. You win that battle 67% of the time.");
    assert_eq!(
        reason("bx1b"),
        "You give up your 5 to Bob and draw the 2, queen or king from your deck instead."
    );
    assert_eq!(
        reason("flip"),
        "Your face-down card is the 3 or jack, and beats Bob's ace 50% of the time."
    );
    assert!(reason("pass").starts_with("With your 5 and 9 you beat no card that is showing."));
    let last_card = position(&["K--", "-7-"], Some(""));
    assert!(advice(&last_card, &[("ax1b", 1.0)]).reason.ends_with("That puts Bob out."));
}

#[test]
fn every_move_of_a_game_has_a_reason_and_every_card_is_counted() {
    let standard = Rules::standard(3).unwrap();
    let house = standard.with_blind_attacks(true).with_reinforcement_decks(2).unwrap();
    for rules in [standard, house] {
        let (mut game, mut rng) = (Game::new(rules, Rng::new(1)), Rng::new(2));
        while let Some(chosen) = game.position().legal_moves().sample(&mut rng) {
            let position = game.position();
            position.for_each_class(|_, mv| {
                let reason = hint(position, &narrator(), &[(mv, 0.5)]).unwrap().reason;
                assert!(reason.ends_with('.') && !reason.contains("NaN"), "{mv}: {reason}");
            });
            for count in count_cards(position) {
                let in_decks: usize = count.in_decks.iter().sum();
                assert_eq!(count.unseen + count.face_up + in_decks + count.casualties, 4);
            }
            game.play(chosen).unwrap();
        }
    }
}

#[test]
fn only_the_player_to_move_is_called_you() {
    let position = position(&["KQ5", "74?"], None);
    let narrator = Narrator::new(&["Ann".into(), "You".into()], None);
    let text = hint(&position, &narrator, &[("ax1a".parse().unwrap(), 0.6)]).unwrap().text;
    assert!(
        text.contains("attack Player 2's 7 with the king. Your king beats Player 2's 7"),
        "{text}"
    );
}

/// Gives the game to the last seat, whatever the cards.
struct LastSeatWins;

impl Evaluator for LastSeatWins {
    fn evaluate_batch(
        &self,
        all: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        for position in all {
            out.push(position, |seat| f32::from(seat.0 == 3), |_| 0.0)?;
        }
        Ok(())
    }
}

#[test]
fn any_evaluator_advises_and_can_be_interrupted() {
    let game = Game::new(Rules::standard(4).unwrap(), Rng::new(1));
    let ask = |interrupt| advise(game.position(), &narrator(), &LastSeatWins, interrupt);
    assert!(ask(Interrupt::default()).unwrap().win_chances[3] > 0.99);
    assert!(matches!(ask(Interrupt::when(&|| true)), Err(TableError::Interrupted(_))));
}
