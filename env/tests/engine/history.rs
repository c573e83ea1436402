//! The game so far, as opponents get it; and the deal as chance nodes.

use std::sync::{Arc, Mutex};

use peace_env::{
    Agent, AgentError, CardError, Deal, Decision, Env, EnvConfig, Game, Move, Opponents, Position,
    Rank, Record, Rng, Rules, VecEnv,
};
use serde_json::{Value, json};

use crate::support::{assert_refused, legal_action, play_through};

/// Plays at random, and notes the length of each history after checking where it leads.
#[derive(Default)]
struct Witness {
    asks: bool,
    seen: Mutex<Vec<Option<usize>>>,
}

impl Agent for Witness {
    fn name(&self) -> String {
        "witness".into()
    }

    fn uses_history(&self) -> bool {
        self.asks
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        Ok(position.legal_moves().sample(rng).unwrap())
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        let turns = decision.history.map(|history| {
            assert_eq!(history.replay().unwrap().end, *decision.position);
            history.turns().len()
        });
        self.seen.lock().unwrap().push(turns);
        self.choose(decision.position, decision.rng)
    }
}

fn witness(asks: bool) -> Arc<Witness> {
    Arc::new(Witness { asks, ..Witness::default() })
}

fn env_against(agents: [&Arc<Witness>; 2]) -> Env {
    let opponents = Opponents::each(agents.map(|it| it.clone() as Arc<dyn Agent>).into());
    let mut env =
        Env::with_opponents(EnvConfig::new(Rules::standard(3).unwrap()), opponents).unwrap();
    env.reset(Some(1)).unwrap();
    env
}

fn play(env: &mut Env, steps: usize) -> Position {
    let rng = &mut Rng::new(2);
    for _ in 0..steps {
        env.step(legal_action(&env.position().action_mask(), rng)).unwrap();
    }
    env.position().clone()
}

#[test]
fn only_an_opponent_that_asks_gets_the_history_and_no_game_changes() {
    let [asks, ignores] = [true, false].map(witness);
    let (mut kept, mut bare) = (env_against([&asks, &ignores]), env_against([&ignores; 2]));
    assert_eq!(play(&mut kept, 10), play(&mut bare, 10));
    let lengths: Vec<_> = asks.seen.lock().unwrap().iter().map(|turns| turns.unwrap()).collect();
    assert!(lengths[0] < 3 && lengths.len() >= 10);
    assert!(lengths.windows(2).all(|pair| pair[1] == pair[0] + 3), "{lengths:?}");
    assert!(ignores.seen.lock().unwrap().iter().all(Option::is_none));
    assert_eq!(json!(bare.save())["state"]["record"], Value::Null);
}

#[test]
fn the_history_outlasts_a_save_and_a_fork_and_starts_anew_with_each_game() {
    let asks = witness(true);
    let last_seen = || asks.seen.lock().unwrap().last().unwrap().unwrap();
    let restore = |saved: Value| {
        Env::restore(serde_json::from_value(saved).unwrap(), Some(Opponents::all(asks.clone())))
    };
    let mut env = env_against([&asks; 2]);
    let midway = play(&mut env, 5);
    let (before, mut saved) = (last_seen(), json!(env.save()));
    for mut copy in [restore(saved.clone()).unwrap(), env.fork(3)] {
        play(&mut copy, 1);
        assert_eq!(last_seen(), before + 3);
    }
    env.reset_to(&midway, None).unwrap();
    play(&mut env, 1);
    assert_eq!(last_seen(), 2);

    saved["state"]["record"]["turns"].as_array_mut().unwrap().pop();
    assert_refused(restore(saved.clone()), "its record does not lead to its game");
    // As the first release saved it.
    saved["state"].as_object_mut().unwrap().remove("record");
    play(&mut restore(saved).unwrap(), 1);
    assert_eq!(last_seen(), 2);
}

#[test]
fn opponents_in_a_vec_env_get_their_own_games_history_through_resets() {
    let (asks, rng) = (witness(true), &mut Rng::new(1));
    let opponents = Opponents::all(asks.clone());
    let mut envs = VecEnv::with_opponents(3, EnvConfig::default(), opponents).unwrap();
    let mut batch = envs.batch();
    envs.reset(Some(1), &mut batch).unwrap();
    for _ in 0..60 {
        let actions: Vec<_> =
            batch.masks.outer_iter().map(|mask| legal_action(mask, rng)).collect();
        envs.step(&actions, &mut batch).unwrap();
    }
    let seen = asks.seen.lock().unwrap();
    assert!(seen.iter().all(Option::is_some));
    assert!(seen.iter().filter(|&&turns| turns == Some(0)).count() > 3);
}

#[test]
fn a_history_is_its_record_without_the_names() {
    let mut record = play_through(Rules::default().with_blind_attacks(true), 1, |_| {});
    let anonymous = record.clone();
    record.players = vec!["secret".into(); 4];
    let written = json!(record.history());
    assert_eq!(written.get("players"), None);
    assert_eq!(serde_json::from_value::<Record>(written).unwrap(), anonymous);

    let mut turns = record.replay().unwrap().turns.into_iter().map(|turn| (turn.before, turn.mv));
    let visit = |before: &Position, mv| assert_eq!(turns.next(), Some((before.clone(), mv)));
    record.history().for_each_move(visit).unwrap();
    assert_eq!(turns.next(), None);
}

#[test]
fn a_deal_card_by_card_gives_a_games_first_position() {
    let game = Game::new(Rules::default(), Rng::new(1));
    let zones = game.position().players().iter().map(|player| player.zone());
    let mut deal = Deal::new(Rules::default());
    let mut ends: Vec<_> =
        zones.flat_map(|zone| zone.face_up()).map(|it| deal.reveal(it.1)).collect();
    assert_eq!(ends.pop(), Some(Ok(Some(game.position().clone()))));
    assert_eq!((ends, deal.reveal(Rank::Two)), (vec![Ok(None); 7], Err(CardError::NotAwaited)));

    let mut deal = Deal::new(Rules::default());
    let aces = [Rank::Ace; 5].map(|ace| deal.reveal(ace));
    assert_eq!((aces[4].clone(), deal.cards().len()), (Err(CardError::NotUnseen(Rank::Ace)), 4));
}
