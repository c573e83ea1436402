use peace_env::ndarray::Array2;
use peace_env::{Position, Rules, Seat, View};
use peace_models::{Answers, Evaluations, EvaluatorError, Model, ObservationEvaluator, softmax};

use crate::positions;

/// The shipped model as a network on observations would be: by action, and from the mover on.
fn network(observations: Array2<f32>, masks: Array2<bool>) -> Result<Answers, EvaluatorError> {
    let players = (masks.ncols() + 7) / 9;
    let mut logits = Array2::from_elem(masks.dim(), f32::NAN);
    let (mut values, mut found) = (Array2::zeros((masks.nrows(), players)), Evaluations::new());
    for (row, seen) in observations.outer_iter().enumerate() {
        let position = Position::from_observation(seen.as_slice().unwrap())?;
        assert_eq!((position.turn(), position.action_mask()), (Seat(0), masks.row(row).to_owned()));
        Model::shipped().evaluate([&position], &mut found);
        values.row_mut(row).iter_mut().zip(found.win_chances(0)).for_each(|(to, from)| *to = *from);
        for choice in found.moves(0) {
            let each = choice.logit - (position.actions_like(choice.mv).count() as f32).ln();
            position.actions_like(choice.mv).for_each(|action| logits[[row, action]] = each);
        }
    }
    Ok((logits, values))
}

/// The mover's chance to win, averaged over every way in which the move can end.
fn expectimax(position: &Position, seat: usize, depth: usize) -> f32 {
    let Some(cards) = position.possible_cards().filter(|_| depth > 0) else {
        return Model::shipped().win_chances(position)[seat];
    };
    let after = |(card, odds): (_, f64)| {
        let mut next = position.clone();
        next.reveal(card, |_| {}).unwrap();
        odds as f32 * expectimax(&next, seat, depth - 1)
    };
    cards.odds().map(after).sum()
}

#[test]
fn a_network_on_observations_answers_as_itself_and_afterstates_get_the_mean() {
    let games = [positions(Rules::default(), 1), positions(Rules::standard(3).unwrap(), 2)];
    let all: Vec<_> = games.iter().flatten().collect();
    let (mut found, mut direct) = (Evaluations::new(), Evaluations::new());
    found.fill(&ObservationEvaluator::new(View::Counted, 8, network), &all).unwrap();
    direct.fill(&*Model::shipped(), &all).unwrap();
    let mut ties = 0;
    for (index, position) in all.iter().enumerate() {
        let policy = |answers: &Evaluations| {
            let mut logits: Vec<_> = answers.moves(index).iter().map(|it| it.logit).collect();
            softmax(&mut logits);
            logits
        };
        let gaps = policy(&found).into_iter().zip(policy(&direct)).map(|(a, b)| (a - b).abs());
        assert!(gaps.fold(0.0, f32::max) < 1e-5);
        let (seat, is_tie) = (position.turn().index(), position.battle().is_some());
        let gap = found.win_chances(index)[seat] - expectimax(position, seat, 3);
        assert!(gap.abs() < if is_tie { 0.02 } else { 1e-5 }, "{gap} in {position:?}");
        ties += usize::from(is_tie);
    }
    assert!(ties > 5);
}
