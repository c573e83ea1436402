use peace_env::{Interrupt, Move, Position, Reward, Rng, Rules, View};
use peace_learner::{Batch, Network};
use peace_models::deepsets::SparseInputs;
use peace_models::{Architecture, Evaluations, Evaluator, Model, Shape, Styles};
use peace_selfplay::{Job, League, Method, SearchConfig};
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
        let (games, _) = Method::Search(SearchConfig::default()).play(&job).unwrap();
        games.episodes[0].samples(0..).map(|sample| sample.position).collect::<Vec<_>>()
    };
    [standard(2), standard(4), house, standard(9)].into_iter().flat_map(play).collect()
}

/// For about half of the positions, styles in which the mover has passed.
fn styles_for(position: &Position) -> Option<Styles> {
    let viewer = position.rules().seats_from(position.turn()).nth(1)?;
    let mut styles = Styles::new(position.rules(), viewer);
    styles.observe(position, Move::Pass);
    position.casualties().len().is_multiple_of(2).then_some(styles)
}

/// The tests of `peace-models` hold the quantised path to this float path.
#[test]
fn tch_and_our_own_inference_agree_on_real_positions() {
    let mut positions = real_positions();
    let to_move = |position: &Position| !position.legal_moves().is_empty();
    positions.sort_by_key(|position| !to_move(position));
    let second = Model::from_bytes(include_bytes!(
        "../../../../models/tests/models/model-1-deepsets2.safetensors"
    ));
    let table_view = Model::random(Shape::new(48, 3).unwrap(), View::Table, &mut Rng::new(1));
    let third = Shape::new(32, 2).unwrap().with_architecture(Architecture::Deepsets3);
    let third = Model::random(third, View::Counted, &mut Rng::new(1));
    let styles: Vec<_> = positions.iter().map(styles_for).collect();
    for model in [&Model::shipped(), &table_view, &second.unwrap(), &third].map(Model::unquantised)
    {
        let mut ours = Evaluations::new();
        for (position, styles) in positions.iter().zip(&styles) {
            let adapted = styles.as_ref().and_then(|styles| model.adapted(styles));
            adapted.as_deref().unwrap_or(&model).evaluate_batch(&[position], &mut ours).unwrap();
        }
        let (listed, policies): (Vec<_>, _) =
            (positions.iter().collect(), positions.partition_point(to_move));
        let inputs =
            SparseInputs::new(&listed, policies, model.shape().architecture(), model.view())
                .with_styles(positions.iter().zip(styles.iter().map(Option::as_ref)));
        let batch = Batch::of(inputs, policies, Device::Cpu).unwrap();
        let theirs = Network::new(model.shape(), model.weights(), Device::Cpu)
            .unwrap()
            .forward(&batch)
            .unwrap();
        let log_chances = Vec::<Vec<f32>>::try_from(theirs.win_chances).unwrap();
        let log_places = theirs.places.map(|it| Vec::<Vec<f32>>::try_from(it).unwrap());
        let mut log_policies = Vec::<Vec<f32>>::try_from(theirs.policy).unwrap().into_iter();

        for (index, position) in positions.iter().enumerate() {
            let seats = position.rules().seats_from(position.turn());
            for (row, seat) in seats.filter(|&seat| position[seat].is_in()).enumerate() {
                let theirs = log_chances[index][row].exp();
                assert!((ours.win_chances(index)[seat.index()] - theirs).abs() < 1e-4);
                if let Some(log_places) = &log_places {
                    let mut shares = ours.values(index)[position.rules().players()..].to_vec();
                    Reward::Place.values_to_shares(position, &mut shares);
                    assert!((shares[seat.index()] - log_places[index][row].exp()).abs() < 1e-4);
                }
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
