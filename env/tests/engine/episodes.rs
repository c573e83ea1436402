//! One `Env`: seeds, rewards, ends, refusals, and going on from a copy.

use std::collections::HashSet;
use std::sync::Arc;

use peace_env::{
    Agent, Env, EnvConfig, EnvError, Move, Opponents, Position, Reward, Rng, Seat, Step,
};
use proptest::prelude::{any, proptest};
use serde_json::json;

use crate::support::{
    Scripted, assert_refused, legal_action, random_opponents, rules_up_to, seeded, table,
};

fn make(config: EnvConfig, has_opponents: bool) -> Env {
    match has_opponents {
        true => Env::with_opponents(config, random_opponents()).unwrap(),
        false => Env::new(config),
    }
}

/// Random actions until the episode ends or `limit` steps are made.
fn run(env: &mut Env, limit: usize) -> Vec<Step> {
    let (mut steps, mut rng) = (Vec::<Step>::new(), Rng::new(9));
    while steps.len() < limit && !steps.last().is_some_and(|last| last.terminated || last.truncated)
    {
        steps.push(env.step(legal_action(&env.position().action_mask(), &mut rng)).unwrap());
    }
    steps
}

/// The rest of this episode, and the start of the next.
fn future(mut env: Env) -> (Vec<Step>, Step) {
    (run(&mut env, usize::MAX), env.reset(None).unwrap())
}

fn always(mv: &'static str) -> Arc<dyn Agent> {
    Arc::new(Scripted(move |_: &Position, _: &mut Rng| Ok(mv.parse::<Move>()?)))
}

fn last_cards() -> Position {
    table(json!({"main": 0, "seats": [{"zone": "5--"}, {"zone": "K--"}, {"zone": "7--"}]}), "")
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn each_seat_is_paid_once_in_the_step_that_places_it(
        rules in rules_up_to(9, 2), seed in any::<u64>(), by_place in any::<bool>(),
    ) {
        let reward = if by_place { Reward::Place } else { Reward::Win };
        let (mut env, mut rng) = (Env::new(EnvConfig::new(rules).with_reward(reward)), Rng::new(seed));
        let mut step = env.reset(Some(seed)).unwrap();
        assert_eq!(step.rewards.sum(), 0.0);
        while !step.terminated {
            let before = env.position().clone();
            step = env.step(legal_action(&step.mask, &mut rng)).unwrap();
            assert_eq!((step.seat, step.truncated), (env.position().turn(), false));
            for seat in rules.seats() {
                let due = match env.position()[seat].place().filter(|_| before[seat].is_in()) {
                    Some(place) if by_place => (rules.players() - place) as f32 / (rules.players() - 1) as f32,
                    place => f32::from(place == Some(1)),
                };
                assert_eq!(step.rewards[seat.index()], due);
            }
        }
        assert!(env.position().is_over() && !step.mask.iter().any(|&legal| legal));
        assert!(matches!(env.step(0), Err(EnvError::NeedsReset)));
    }

    #[test]
    fn a_learner_sees_only_its_own_turns_and_is_paid_at_the_end(rules in rules_up_to(17, 1), seed in any::<u64>()) {
        let mut env = make(EnvConfig::new(rules).with_reward(Reward::Place), true);
        let learner = env.reset(Some(seed)).unwrap().seat;
        let mut steps = run(&mut env, usize::MAX);
        assert!(steps.iter().all(|step| step.seat == learner) && env.learner() == Some(learner));
        let (last, place) = (steps.pop().unwrap(), env.position()[learner].place().unwrap());
        assert_eq!(last.rewards[learner.index()], (rules.players() - place) as f32 / (rules.players() - 1) as f32);
        assert!(steps.iter().all(|step| step.rewards[learner.index()] == 0.0));
    }

    #[test]
    fn refused_actions_change_nothing(rules in rules_up_to(6, 2), seed in any::<u64>(), has_opponents in any::<bool>()) {
        let mut env = make(EnvConfig::new(rules), has_opponents);
        env.reset(Some(seed)).unwrap();
        let mask = run(&mut env, 2).pop().unwrap().mask;
        let saved = env.save();
        for action in (0..rules.actions()).filter(|&action| !mask[action]) {
            assert_refused(env.step(action), "is illegal: ");
        }
        assert_refused(env.step(rules.actions()), "out of range");
        assert_refused(env.step(usize::MAX), "out of range");
        assert_eq!(env.save(), saved);
    }

    #[test]
    fn a_clone_a_restored_copy_and_a_reseeded_run_go_on_alike(
        rules in rules_up_to(6, 2), seed in any::<u64>(), has_opponents in any::<bool>(),
    ) {
        let [env, twin] = [(); 2].map(|()| {
            let mut env = make(EnvConfig::new(rules).with_max_steps(70), has_opponents);
            env.reset(Some(seed)).unwrap();
            run(&mut env, 5);
            env
        });
        let saved = serde_json::from_str(&serde_json::to_string(&env.save()).unwrap()).unwrap();
        let restored = Env::restore(saved, has_opponents.then(random_opponents)).unwrap();
        let expected = future(env.clone());
        assert!([env, restored, twin].into_iter().all(|copy| future(copy) == expected));
    }
}

#[test]
fn a_fork_keeps_the_table_and_knows_nothing_of_the_future() {
    for has_opponents in [false, true] {
        let mut first = make(EnvConfig::default(), has_opponents);
        first.reset(Some(1)).unwrap();
        let mut second = first.clone();
        second.reset_to(first.position(), Some(2)).unwrap();
        assert_eq!(first.fork(3).position(), first.position());
        assert_ne!(future(first.clone()), future(second.clone()));
        assert_eq!(future(first.fork(3)), future(second.fork(3)));
        assert_ne!(future(first.fork(3)), future(first.fork(4)));
    }
}

#[test]
fn the_step_limit_truncates_without_pay_and_an_end_on_the_last_step_terminates() {
    let config = EnvConfig::default();
    let episode = |limit| {
        let mut env = Env::new(config.with_max_steps(limit));
        env.reset(Some(1)).unwrap();
        let steps = run(&mut env, usize::MAX);
        assert_refused(env.step(0), "call reset");
        (steps.len() as u32, steps.into_iter().next_back().unwrap())
    };
    let (length, cut) = episode(10);
    assert_eq!((length, cut.terminated, cut.truncated, cut.rewards.sum()), (10, false, true, 0.0));
    assert!(cut.mask.iter().any(|&legal| legal));
    let (_, end) = episode(episode(0).0);
    assert_eq!((end.terminated, end.truncated, end.rewards.sum()), (true, false, 1.0));
}

#[test]
fn a_learner_that_goes_out_on_anothers_turn_is_paid() {
    let config = EnvConfig::new(last_cards().rules()).with_reward(Reward::Place);
    let hunter = Scripted(|position: &Position, _: &mut Rng| {
        Ok(if position[Seat(2)].is_in() { "ax2a" } else { "ax0a" }.parse::<Move>()?)
    });
    let mut env = Env::with_opponents(config, Opponents::all(Arc::new(hunter))).unwrap();
    env.reset_to(&last_cards(), Some(1)).unwrap();
    assert!(!env.step(0).unwrap().terminated);
    let step = env.step(0).unwrap();
    assert_eq!((step.terminated, step.seat), (true, Seat(0)));
    assert_eq!(step.rewards.to_vec(), [0.5, 1.0, 0.0]);
}

#[test]
fn opponents_sit_in_turn_order_after_the_learner() {
    let opponents = Opponents::each(vec![always("flip"), always("pass"), always("pass")]);
    let mut env = Env::with_opponents(EnvConfig::default(), opponents).unwrap();
    let mut seats = HashSet::new();
    for seed in 0..40 {
        let learner = env.reset(Some(seed)).unwrap().seat;
        if learner != Seat(3) {
            env.step(1).unwrap();
        }
        let has_flipped = |distance| {
            env.position()[Seat((learner.0 + distance) % 4)].zone().face_down().is_none()
        };
        assert_eq!([1, 2, 3].map(has_flipped), [true, false, false]);
        seats.insert(learner);
    }
    assert_eq!(seats.len(), 4);
}

#[test]
fn a_bad_set_up_is_refused_with_the_cause() {
    let config = EnvConfig::default();
    let seat = |opponents| Env::with_opponents(config, opponents);
    assert_refused(seat(Opponents::each(vec![])), "0 opponents are given for 3 seats");
    assert_refused(seat(Opponents::each(vec![always("pass"); 2])), "2 opponents");
    assert_refused(seat(random_opponents().with_learner_at(Seat(4))), "no seat 4");
    assert_refused(Env::new(config).step(0), "call reset");
    assert_refused(Env::new(config).reset_to(&last_cards(), None), "position is for 3 players");

    let doomed = Opponents::all(always("ax1a")).with_learner_at(Seat(1));
    let duel = table(json!({"main": 0, "seats": [{"zone": "K--"}, {"zone": "5--"}]}), "");
    let mut env = Env::with_opponents(EnvConfig::new(duel.rules()), doomed).unwrap();
    assert_refused(env.reset_to(&duel, None), "never gets a move");

    for has_opponents in [false, true] {
        let mut env = make(config, has_opponents);
        env.reset(Some(1)).unwrap();
        let wrong = (!has_opponents).then(random_opponents);
        assert_refused(Env::restore(env.save(), wrong), "opponents");
    }
}

#[test]
fn a_failing_opponent_is_named_and_ends_the_episode() {
    for (mv, reason) in [("ax9a", "ax9a is illegal"), ("nonsense", "is not a move")] {
        let opponents = Opponents::all(always(mv)).with_learner_at(Seat(0));
        let mut env = Env::with_opponents(EnvConfig::default(), opponents).unwrap();
        env.reset(Some(1)).unwrap();
        let failure = env.step(0).unwrap_err().to_string();
        assert!(failure.contains("scripted in seat 1") && failure.contains(reason), "{failure}");
        assert_refused(env.step(0), "call reset");
    }
}

#[test]
fn shares_of_what_is_played_for_become_expected_rewards_and_back() {
    let seats = [("K--", None), ("---", Some(4)), ("5--", None), ("9--", None)];
    let seats = seats.map(|(zone, place)| serde_json::json!({"zone": zone, "place": place}));
    let position = crate::support::table(serde_json::json!({"main": 0, "seats": seats}), "");
    let shares = [0.5, 0.0, 0.2, 0.3];
    // Each seat that is in is sure of a third, and the first two places pay 1 more in all.
    let by_place = [0.5 + 1.0 / 3.0, 0.0, 0.2 + 1.0 / 3.0, 0.3 + 1.0 / 3.0];
    for (reward, expected) in [(Reward::Win, shares), (Reward::Place, by_place)] {
        let is_near =
            |a: [f32; 4], b: [f32; 4]| (0..4).all(|seat| (a[seat] - b[seat]).abs() < 1e-6);
        let mut values = shares;
        reward.shares_to_values(&position, &mut values);
        assert!(is_near(values, expected), "{values:?}");
        reward.values_to_shares(&position, &mut values);
        assert!(is_near(values, shares), "{values:?}");
    }
}
