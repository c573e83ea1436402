use peace_env::{Interrupt, Position, Rng, Rules, View};
use peace_learner::{Batch, Network};
use peace_models::{Evaluations, Model, Shape};
use peace_selfplay::{Job, League, SearchConfig, search_games};
use tch::Device;

/// The positions of self-play at several tables, those in the middle of a move too.
fn real_positions() -> Vec<Position> {
    let standard = |players| Rules::standard(players).unwrap();
    let house = standard(5).with_blind_attacks(true).with_reinforcement_decks(2).unwrap();
    let play = |rules| {
        let (model, league, interrupt) =
            (Model::shipped(), League::self_play(rules), Interrupt::default());
        let job = Job {
            model: &model,
            reward: Default::default(),
            league: &league,
            seed: 1,
            games: 0..1,
            interrupt,
        };
        let game = search_games(&job, &SearchConfig::default()).unwrap().0.remove(0);
        (0..game.positions()).map(move |index| game.sample(index).unwrap().position)
    };
    [standard(2), standard(4), house, standard(9)].into_iter().flat_map(play).collect()
}

/// The tests of `peace-models` hold the quantised path to this float path.
#[test]
fn tch_and_our_own_inference_agree_on_real_positions() {
    let positions = real_positions();
    let to_move = |position: &Position| !position.legal_moves().is_empty();
    let table_view = Model::random(Shape::new(48, 3).unwrap(), View::Table, &mut Rng::new(1));
    for model in [Model::shipped().unquantised(), table_view.unquantised()] {
        let mut ours = Evaluations::new();
        model.evaluate(&positions, &mut ours);
        let wanted = positions.iter().map(|position| (position, to_move(position)));
        let batch = Batch::new(wanted, model.view(), Device::Cpu).unwrap();
        let theirs = Network::new(model.shape(), model.weights(), Device::Cpu)
            .unwrap()
            .forward(&batch)
            .unwrap();
        let log_chances = Vec::<Vec<f32>>::try_from(theirs.win_chances).unwrap();
        let mut log_policies = Vec::<Vec<f32>>::try_from(theirs.policy).unwrap().into_iter();

        for (index, position) in positions.iter().enumerate() {
            for (seat, player) in position.players().iter().enumerate() {
                let theirs = if player.is_in() { log_chances[index][seat].exp() } else { 0.0 };
                assert!((ours.win_chances(index)[seat] - theirs).abs() < 1e-4);
            }
            if to_move(position) {
                let (moves, theirs) = (ours.moves(index), log_policies.next().unwrap());
                let sum: f64 = moves.iter().map(|choice| f64::from(choice.logit).exp()).sum();
                assert!(
                    moves.iter().zip(theirs).all(|(ours, theirs)| (ours.logit
                        - sum.ln() as f32
                        - theirs)
                        .abs()
                        < 1e-4)
                );
            }
        }
        assert_eq!(log_policies.next(), None);
    }
}
