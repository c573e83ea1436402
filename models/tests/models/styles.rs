use peace_env::{Move, Position, Rng, Rules, Seat, View};
use peace_models::deepsets::STYLE_FEATURES;
use peace_models::{Architecture, Evaluations, Evaluator, HABITS, Model, Shape, Styles};

use crate::{position, positions};

fn reader() -> Model {
    let shape = Shape::new(32, 2).unwrap().with_architecture(Architecture::Deepsets3);
    Model::random(shape, View::Counted, &mut Rng::new(1))
}

/// Seat 0 can take a queen or a five, lose its 9 to the queen, flip or pass.
fn choice() -> Position {
    position(
        r#"{"rules": {"players": 3}, "turn": 0, "main": 43,
            "seats": [{"zone": "K9?"}, {"zone": "Q5?"}, {"zone": "55?"}]}"#,
    )
}

fn seen(viewer: u8, mv: &str) -> Styles {
    let mut styles = Styles::new(choice().rules(), Seat(viewer));
    styles.observe(&choice(), mv.parse::<Move>().unwrap());
    styles
}

/// The habits that seat 0 showed and lacked while the main pile lasted.
fn habits(styles: &Styles) -> [Vec<usize>; 2] {
    let features = styles.features()[0];
    [2, 2 + HABITS].map(|first| (0..HABITS).filter(|it| features[first + it] > 0.0).collect())
}

/// Stored models depend on these places.
#[test]
fn a_move_counts_for_each_habit_in_which_there_was_a_choice() {
    let took_the_queen = [vec![0, 3, 10, 17, 21], vec![1, 2, 5, 6, 7, 9, 13, 18, 22]];
    assert_eq!(habits(&seen(1, "ax1a")), took_the_queen);
    assert_eq!(habits(&seen(1, "pass")), [vec![1, 6], vec![0, 2, 3, 5, 7, 9, 10, 13]]);
}

#[test]
fn the_viewers_own_moves_and_illegal_ones_count_for_nothing() {
    assert_eq!(seen(0, "pass"), Styles::new(choice().rules(), Seat(0)));
    assert_eq!(seen(1, "cx1a"), Styles::new(choice().rules(), Seat(1)));
}

#[test]
fn every_seat_also_gets_what_all_rivals_did() {
    let (features, shared) = (seen(1, "pass").features(), STYLE_FEATURES / 2 + 1);
    assert!(features.iter().all(|it| it[shared..] == features[0][2..shared]));
    assert_eq!([&features[1][..2], &features[2][..2]], [[1.0, 0.0], [0.0, 1.0]]);
}

#[test]
fn styles_change_the_answers_only_of_the_evaluator_that_adapted() {
    let (model, mut out) = (reader(), Evaluations::new());
    let mut answer = |evaluator: &dyn Evaluator| {
        out.fill(evaluator, &[&choice()]).unwrap();
        out.values(0).to_vec()
    };
    let bare = answer(&model);
    let [one, other] = ["pass", "ax1a"].map(|mv| answer(&*model.adapted(&seen(1, mv)).unwrap()));
    assert!(one != other && one != bare && answer(&model) == bare);
    let older = Model::random(Shape::default(), View::Counted, &mut Rng::new(1));
    assert!(!older.reads_styles() && older.adapted(&seen(1, "pass")).is_none());
}

#[test]
fn the_places_always_add_up_and_those_decided_are_exact() {
    let (positions, mut out) = (positions(Rules::standard(5).unwrap(), 1), Evaluations::new());
    reader().evaluate(&positions, &mut out);
    for (index, position) in positions.iter().enumerate() {
        let (chances, places) = out.values(index).split_at(5);
        assert!(
            chances == out.win_chances(index) && (places.iter().sum::<f32>() - 2.5).abs() < 1e-4
        );
        for (player, &value) in position.players().iter().zip(places) {
            assert!(player.place().is_none_or(|place| value == (5 - place) as f32 / 4.0));
        }
    }
}
