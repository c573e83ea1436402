//! The games in which the learner reads its rivals.

use std::collections::HashSet;
use std::sync::Arc;

use peace_agents::Heuristic;
use peace_env::{Agent, Move, Position, Rng, Rules, Status, View};
use peace_models::{Architecture, Model, Shape, Styles};
use peace_selfplay::{Job, League, Method, PolicyTarget, Reading, Sample, SearchConfig};

/// Each game's samples. `shares` are those of the network, the heuristic and personas.
fn games(games: f64, alike: f64, [network, heuristic, personas]: [f64; 3]) -> Vec<Vec<Sample>> {
    let shape = Shape::new(16, 1).unwrap().with_architecture(Architecture::Deepsets3);
    let model = &Model::random(shape, View::Counted, &mut Rng::new(1));
    let league = &League {
        tables: vec![(Rules::default(), 1.0)],
        seats: vec![(None, 1.0), (Some(Arc::new(Heuristic)), 0.0)],
        reading: Reading { games, alike, seats: vec![network, heuristic], personas },
    };
    let (reward, interrupt) = Default::default();
    let job = Job { model, reward, league, seed: 1, games: 0..40, interrupt };
    let config = SearchConfig { sims: 2, late_sims: 2, ..SearchConfig::default() };
    let episodes = Method::Search(config).play(&job).unwrap().0.episodes;
    episodes.iter().map(|episode| episode.samples(0..).collect()).collect()
}

fn class(position: &Position, index: usize) -> Move {
    let mut moves = Vec::new();
    position.for_each_class(|_, mv| moves.push(mv));
    moves[index]
}

#[test]
fn a_rivals_move_is_the_target_and_is_known_from_the_viewers_next_turn_on() {
    for game in games(1.0, 1.0, [0.0, 1.0, 0.0]) {
        let mut seen = Styles::new(Rules::default(), game[0].styles.as_ref().unwrap().viewer());
        let mut known = seen.clone();
        for Sample { position, styles, policy, .. } in &game {
            match (position.status(), policy) {
                (Status::Move(mover), Some(PolicyTarget::Searched(_))) => {
                    assert_eq!(mover, seen.viewer());
                    known = seen.clone();
                }
                (Status::Move(_), Some(PolicyTarget::Observed(index))) => {
                    let mv = Heuristic.choose(position, &mut Rng::new(0)).unwrap();
                    assert_eq!(class(position, *index), mv);
                    seen.observe(position, mv);
                }
                other => assert!(matches!(other, (Status::Card(_), None)), "{other:?}"),
            }
            assert_eq!(styles.as_ref(), Some(&known));
        }
    }
}

#[test]
fn only_that_share_of_games_has_styles_and_all_have_places() {
    let games = games(0.5, 0.5, [1.0; 3]);
    assert!((10..30).contains(&games.iter().filter(|game| game[0].styles.is_some()).count()));
    for Sample { position, places, .. } in games.iter().flatten() {
        assert!((places.iter().sum::<f32>() - 1.0).abs() < 1e-4);
        assert!(
            position.players().iter().zip(places).all(|(it, &share)| it.is_in() == (share > 0.0))
        );
    }
}

#[test]
fn personas_range_from_those_who_hardly_pass_to_those_who_mostly_do() {
    let passes = |game: &Vec<Sample>| {
        let moves = game.iter().filter_map(|sample| match sample.policy {
            Some(PolicyTarget::Observed(index)) => Some(class(&sample.position, index)),
            _ => None,
        });
        5 * moves.clone().filter(|&mv| mv == Move::Pass).count() / moves.count()
    };
    let fifths: HashSet<_> = games(1.0, 1.0, [0.0, 0.0, 1.0]).iter().map(passes).collect();
    assert!(fifths.contains(&0) && fifths.iter().any(|&it| it >= 3), "{fifths:?}");
}
