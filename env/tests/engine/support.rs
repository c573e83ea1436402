//! Builders and strategies that the tests share.

use std::sync::Arc;

use peace_env::{
    Agent, AgentError, Cards, Event, Game, Move, Opponents, Position, Rank, Record, Rng, Rules,
};
use proptest::prelude::{Strategy, any, prop_oneof};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Any options, up to these sizes. Too few decks are raised to the fewest that deal.
pub(crate) fn rules_up_to(players: usize, decks: usize) -> impl Strategy<Value = Rules> {
    let reinforcements = prop_oneof![3 => 1..=2_usize, 1 => 3..=9_usize];
    (2..=players, 1..=decks, reinforcements, any::<bool>()).prop_map(
        |(players, decks, reinforcements, blind)| {
            let rules = Rules::standard(players).unwrap().with_blind_attacks(blind);
            let rules = rules.with_decks(decks.max(3 * players / 52 + 1)).unwrap();
            rules.with_reinforcement_decks(reinforcements).unwrap()
        },
    )
}

/// Mostly small tables, which are quick, and now and then any that the rules allow.
pub(crate) fn any_rules() -> impl Strategy<Value = Rules> {
    prop_oneof![30 => rules_up_to(6, 2), 8 => rules_up_to(17, 1), 1 => rules_up_to(100, 50)]
}

/// Random play, but with enough passes that players are sometimes forced to act.
pub(crate) fn restless_move(position: &Position, rng: &mut Rng) -> Option<Move> {
    let keeps_passing = rng.below(position.players_in() + 2) > 0 && position.passes() > 0;
    if keeps_passing && position.check(Move::Pass).is_ok() {
        return Some(Move::Pass);
    }
    position.legal_moves().sample(rng)
}

/// Plays a whole game, and shows `visit` every state of it, the last included.
pub(crate) fn play_through(rules: Rules, seed: u64, mut visit: impl FnMut(&Game)) -> Record {
    let (mut game, mut rng) = (Game::new(rules, Rng::for_cards(seed, 0)), Rng::new(seed));
    let mut record = Record::new(game.position(), Vec::new());
    visit(&game);
    while let Some(mv) = restless_move(game.position(), &mut rng) {
        record.play(&mut game, mv, |_| {}).unwrap();
        visit(&game);
    }
    record
}

/// About forty states of a game, and its last.
pub(crate) fn some_states(rules: Rules, seed: u64) -> Vec<Game> {
    let (mut states, mut rng) = (Vec::new(), Rng::new(seed));
    play_through(rules, seed, |game| {
        let rarity = 3 * rules.decks() * rules.reinforcement_decks();
        if rng.below(rarity) == 0 || game.position().is_over() {
            states.push(game.clone());
        }
    });
    states
}

/// Completes a one-deck position's JSON, in which seat 0 moves.
///
/// The unseen cards include `unseen`. The cards that nothing needs become casualties, or while the
/// main pile lasts, the last seat's deck.
pub(crate) fn table(mut position: Value, unseen: &str) -> Position {
    let seats = position["seats"].as_array().unwrap().clone();
    let keys = seats.iter().flat_map(|seat| ["zone", "deck", "next_deck"].map(|key| &seat[key]));
    let placed: String = keys.filter_map(Value::as_str).chain([unseen]).collect();
    let left = |rank: Rank| vec![rank; 4 - placed.matches(&rank.to_string()).count()];
    let main = position["main"].as_u64().unwrap() as usize;
    let also_unseen = main + placed.matches('?').count() - unseen.len();
    let spare: Cards = Rank::ALL.into_iter().flat_map(left).skip(also_unseen).collect();
    if main == 0 {
        position["casualties"] = json!(spare);
    } else if !spare.is_empty() {
        position["seats"][seats.len() - 1]["deck"] = json!(spare);
    }
    position["rules"]["players"] = json!(seats.len());
    position["turn"] = json!(0);
    serde_json::from_value(position).unwrap()
}

/// Makes a move that must turn up exactly these cards.
pub(crate) fn play(position: &mut Position, mv: &str, cards: &str) -> Vec<Event> {
    let mut events = Vec::new();
    position.begin(mv.parse().unwrap(), |event| events.push(event)).unwrap();
    for &card in cards.parse::<Cards>().unwrap().iter() {
        position.reveal(card, |event| events.push(event)).unwrap();
    }
    assert_eq!(position.possible_cards(), None, "the move wants another card");
    events
}

/// A random action among those that `mask` allows.
pub(crate) fn legal_action<'a>(mask: impl IntoIterator<Item = &'a bool>, rng: &mut Rng) -> usize {
    let actions = mask.into_iter().enumerate();
    let legal: Vec<_> = actions.filter_map(|(action, legal)| legal.then_some(action)).collect();
    legal[rng.below(legal.len())]
}

/// An agent made of a function.
pub(crate) struct Scripted<F>(pub(crate) F);

impl<F: Fn(&Position, &mut Rng) -> Result<Move, AgentError> + Send + Sync> Agent for Scripted<F> {
    fn name(&self) -> String {
        "scripted".into()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.0(position, rng)
    }
}

pub(crate) fn random_opponents() -> Opponents {
    Opponents::all(Arc::new(Scripted(|position: &Position, rng: &mut Rng| {
        Ok(position.legal_moves().sample(rng).unwrap())
    })))
}

#[track_caller]
pub(crate) fn assert_refused<T: std::fmt::Debug>(result: Result<T, impl ToString>, reason: &str) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(reason), "{message:?} does not say {reason:?}");
}
