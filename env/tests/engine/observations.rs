//! The observation layout, against the table in `docs/environment.md`.

use peace_env::{Card, Layout, Pile, Position, Rank, Rules, Seat, Slot, View};
use proptest::prelude::{any, proptest};
use serde_json::json;

use crate::support::{any_rules, seeded, some_states, table};

const MANUAL: &str = include_str!("../../../docs/environment.md");

#[test]
fn the_manuals_table_lists_the_fields() {
    let section =
        MANUAL.split("\n## ").find(|section| section.starts_with("Observations")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with("| `"));
    let rows: Vec<Vec<_>> = rows.map(|row| row.split('|').map(str::trim).collect()).collect();
    for (view, name) in [(View::Counted, "counted"), (View::Table, "table")] {
        let layout = Layout::new(Rules::default(), view);
        let documented = rows.iter().filter(|row| [name, "both"].contains(&row[4]));
        let documented: Vec<_> = documented.map(|row| row[1..4].join(" ")).collect();
        let fields = layout.fields().into_iter().filter(|field| field.distance <= Some(0));
        let actual = fields.map(|field| {
            let owner = if field.distance.is_some() { "player" } else { "table" };
            format!("`{}` {owner} {}", field.name, field.range.len())
        });
        assert_eq!(documented, actual.collect::<Vec<_>>());
        assert!(section.contains(&format!("{} in the `{name}` view", layout.features())));
    }
}

/// A field's values, as the manual describes them.
fn described(position: &Position, seat: Seat, name: &str) -> Vec<f32> {
    let (rules, player) = (position.rules(), &position[seat]);
    let ratio = |part: usize, whole: usize| vec![part as f32 / whole as f32];
    let size = |cards| ratio(cards, 52 * rules.decks());
    let by_rank =
        |pile: &Pile| Rank::ALL.map(|rank| ratio(pile.count(rank), 4 * rules.decks())).concat();
    let one_hot = |slot| {
        let cards = Rank::ALL.map(Card::FaceUp).into_iter().chain([Card::FaceDown, Card::Empty]);
        cards.map(|card| (player.zone()[slot] == card).into()).collect()
    };
    match name {
        "main_pile" => size(position.main_pile()),
        "casualty_count" => size(position.casualties().len()),
        "passes" => ratio(position.passes().min(position.players_in()), position.players_in()),
        "players_in" => ratio(position.players_in(), rules.players()),
        "decks" => ratio(rules.decks(), 50),
        "further_decks" => ratio(rules.reinforcement_decks() - 1, 8),
        "blind_attacks" => vec![rules.blind_attacks().into()],
        "unseen" => by_rank(position.unseen()),
        "casualties" => by_rank(position.casualties()),
        "slot_a" => one_hot(Slot::A),
        "slot_b" => one_hot(Slot::B),
        "slot_c" => one_hot(Slot::C),
        "is_in" => vec![player.is_in().into()],
        "to_move" => vec![(position.turn() == seat && !position.is_over()).into()],
        "deck_size" => size(player.deck().len()),
        "next_deck_size" => size(player.next_deck().len()),
        "decks_left" => ratio(player.decks_left(), 8),
        "deck" => by_rank(player.deck()),
        "next_deck" => by_rank(player.next_deck()),
        _ => panic!("{name} is not described"),
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_value_is_as_described(rules in any_rules(), seed in any::<u64>(), counted in any::<bool>()) {
        let view = if counted { View::Counted } else { View::Table };
        let observer = Seat((seed % rules.players() as u64) as u8);
        let seats: Vec<_> = rules.seats_from(observer).collect();
        for game in some_states(rules, seed) {
            let values = game.position().observation(observer, view).unwrap().to_vec();
            let fields = Layout::new(rules, view).fields();
            assert_eq!(fields.last().unwrap().range.end, values.len());
            assert!(values.iter().all(|value| (0.0..=1.0).contains(value)));
            for field in fields {
                let expected = described(game.position(), seats[field.distance.unwrap_or(0)], field.name);
                let is_close = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-6;
                assert!(values[field.range].iter().zip(&expected).all(is_close), "{}", field.name);
            }
        }
    }
}

#[test]
fn the_table_view_does_not_count_cards() {
    let [kings, twos] = ["KK", "22"].map(|deck| {
        table(json!({"main": 0, "seats": [{"zone": "567", "deck": deck}, {"zone": "89T"}]}), "")
    });
    let seen = |view| [&kings, &twos].map(|position| position.observation(Seat(0), view));
    assert_eq!(seen(View::Table)[0], seen(View::Table)[1]);
    assert_ne!(seen(View::Counted)[0], seen(View::Counted)[1]);
    assert_eq!(kings.observation(Seat(2), View::Table), None);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_counted_observation_gives_back_its_position(rules in any_rules(), seed in any::<u64>()) {
        for game in some_states(rules, seed).iter().filter(|game| !game.position().is_over()) {
            let (position, view) = (game.position(), View::Counted);
            let seen = position.observation(position.turn(), view).unwrap();
            let found = Position::from_observation(seen.as_slice().unwrap()).unwrap();
            assert_eq!(found.observation(Seat(0), view).unwrap(), seen);
            assert_eq!((found.rules(), found.action_mask()), (rules, position.action_mask()));
        }
    }

    #[test]
    fn a_damaged_observation_is_refused_or_is_a_position(seed in any::<u64>(), value in -0.2..1.2_f32) {
        let game = some_states(Rules::default(), seed).remove(0);
        let seen = game.position().observation(Seat(1), View::Counted).unwrap().to_vec();
        for index in 0..seen.len() {
            assert!(Position::from_observation(&seen[..index]).is_err() || index % 76 == 33);
            let mut damaged = seen.clone();
            damaged[index] = value;
            let found = Position::from_observation(&damaged);
            assert!(found.is_err() || (0.0..=1.0).contains(&value));
        }
    }
}
