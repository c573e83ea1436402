//! What holds in every game, under all options.

use peace_env::{Card, Event, Game, Pile, Position, Rank, Record, Rng, Rules, Seat, Status, View};
use proptest::prelude::{any, proptest};

use crate::support::{any_rules, play_through, restless_move, seeded, some_states};

fn assert_cards_are_conserved(position: &Position) {
    let decks = position.players().iter().flat_map(|player| [player.deck(), player.next_deck()]);
    let in_battle = position.battle().map(|battle| &battle.drawn);
    let piles = decks.chain([position.unseen(), position.casualties()]).chain(in_battle);
    let mut counts = [0; Rank::COUNT];
    for pile in piles {
        assert_eq!(
            pile.len(),
            pile.counts().iter().map(|&count| usize::from(count)).sum::<usize>()
        );
        Rank::ALL.into_iter().for_each(|rank| counts[rank.index()] += Pile::count(pile, rank));
    }
    let zones = || position.players().iter().map(|player| player.zone());
    zones().flat_map(|zone| zone.face_up()).for_each(|(_, rank)| counts[rank.index()] += 1);
    assert_eq!(counts, [4 * position.rules().decks(); Rank::COUNT]);
    let face_down: usize = zones().map(|zone| zone.count(Card::FaceDown)).sum();
    assert_eq!(position.unseen().len(), position.main_pile() + face_down);
}

/// Plays card by card, so that the states in the middle of a move are checked too.
fn assert_game_is_sound(rules: Rules, seed: u64) {
    let mut rng = Rng::new(seed);
    let mut position = Game::new(rules, Rng::for_cards(seed, 0)).position().clone();
    let mut places = vec![0; rules.players()];
    let mut note_places = |event| match event {
        Event::WentOut { seat, place } => places[seat.index()] += place,
        Event::GameWon { seat } => places[seat.index()] += 1,
        _ => {}
    };
    // Each card is drawn at most once from each deck, and a round of passes forces an action.
    let actions = 52 * rules.decks() * (rules.reinforcement_decks() + 2);
    for _ in 0..actions * (2 * rules.players() + 2) {
        assert_cards_are_conserved(&position);
        match position.status() {
            Status::Move(seat) => {
                assert!(position[seat].is_in());
                let mv = restless_move(&position, &mut rng).unwrap();
                position.begin(mv, &mut note_places).unwrap();
            }
            Status::Card(_) => {
                let card = position.possible_cards().unwrap().sample(&mut rng).unwrap();
                position.reveal(card, &mut note_places).unwrap();
            }
            Status::Over(winner) => {
                assert!(rules.seats().filter(|&seat| position[seat].is_in()).eq([winner]));
                assert_eq!(
                    (places[winner.index()], position.places().as_ref()),
                    (1, Some(&places))
                );
                places.sort_unstable();
                return assert!(places.into_iter().eq(1..=rules.players()));
            }
        }
    }
    panic!("the game did not end");
}

fn through_json<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn cards_are_conserved_and_one_player_wins(rules in any_rules(), seed in any::<u64>()) {
        assert_game_is_sound(rules, seed);
    }

    #[test]
    fn positions_and_saved_games_round_trip(rules in any_rules(), seed in any::<u64>()) {
        let mut copy = Game::new(rules, Rng::new(0)).position().clone();
        for game in some_states(rules, seed) {
            assert_eq!(through_json(&game), game);
            copy.clone_from(game.position());
            assert_eq!(&copy, game.position());
            if !copy.is_over() {
                assert_eq!(through_json(&copy), copy);
            }
        }
    }

    #[test]
    fn records_round_trip_and_replay_without_the_seed(rules in any_rules(), seed in any::<u64>()) {
        let mut last = None;
        let record = play_through(rules, seed, |game| {
            last = game.position().is_over().then(|| game.position().clone());
        });
        let read: Record = through_json(&record);
        assert_eq!((&read, &read.start), (&record, &None));
        let end = read.replay().unwrap().end;
        assert_eq!((end.places(), Some(end)), (record.places, last));
    }

    #[test]
    fn nothing_that_a_player_sees_depends_on_the_hidden_cards(rules in any_rules(), seed in any::<u64>()) {
        for game in some_states(rules, seed) {
            let fork = game.fork(Rng::new(seed));
            let seen = |game: &Game| {
                let (position, seat) = (game.position(), Seat((seed % rules.players() as u64) as u8));
                let views = [View::Counted, View::Table].map(|view| position.observation(seat, view));
                (position.clone(), views, position.action_mask())
            };
            assert_eq!(seen(&fork), seen(&game));
            assert!(fork != game, "the fork has cards of its own");
        }
    }
}

#[test]
fn the_extremes_of_every_option_play_to_the_end() {
    for (players, decks) in [(2, 1), (2, 50), (17, 1), (100, 6), (100, 50)] {
        for (reinforcements, blind) in [(1, false), (9, true)] {
            let rules = Rules::standard(players).unwrap().with_decks(decks).unwrap();
            let rules = rules.with_reinforcement_decks(reinforcements).unwrap();
            assert_game_is_sound(rules.with_blind_attacks(blind), 1);
        }
    }
}

#[test]
fn streams_differ_by_seed_game_and_seat() {
    let mut firsts = std::collections::HashSet::new();
    for (seed, game) in (0..30).flat_map(|seed| (0..30).map(move |game| (seed, game))) {
        let seats = (0..4).map(|seat| Rng::for_agent(seed, game, Seat(seat)));
        for mut stream in seats.chain([Rng::for_cards(seed, game)]) {
            assert!(firsts.insert(stream.seed()));
        }
    }
}
