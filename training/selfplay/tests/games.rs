//! The games that both learners train on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use peace_agents::Greedy;
use peace_agents::endgame::solve;
use peace_env::{Agent, AgentError, Decision, Interrupt, Move, Position, Rng, Rules, View};
use peace_models::{Model, Shape};
use peace_selfplay::{
    Episode, Job, League, Method, PlayError, PolicyTarget, Reading, RolloutConfig, Sample,
    SearchConfig, Stats,
};

const GAE: RolloutConfig =
    RolloutConfig { lambda: 0.8, remove_luck: true, random_moves: 0.0, late_search: None };

fn searching_late() -> RolloutConfig {
    RolloutConfig { random_moves: 0.05, late_search: Some(SearchConfig::default()), ..GAE }
}

fn model() -> Model {
    Model::random(Shape::new(16, 1).unwrap(), View::Counted, &mut Rng::new(1))
}

fn mixed() -> League {
    let house =
        Rules::standard(6).unwrap().with_blind_attacks(true).with_reinforcement_decks(2).unwrap();
    League {
        tables: vec![(Rules::standard(3).unwrap(), 3.0), (house, 1.0)],
        seats: vec![(None, 1.0), (Some(Arc::new(Greedy)), 1.0)],
        reading: Reading::default(),
    }
}

fn job<'a>(model: &'a Model, league: &'a League, games: u64) -> Job<'a> {
    Job {
        model,
        reward: Default::default(),
        league,
        seed: 1,
        games: 0..games,
        interrupt: Interrupt::default(),
    }
}

fn samples(episode: &Episode) -> impl Iterator<Item = Sample> {
    episode.samples(0..)
}

fn search_games(job: &Job, config: &SearchConfig) -> Result<(Vec<Episode>, Stats), PlayError> {
    Method::Search(*config).play(job).map(|(games, stats)| (games.episodes, stats))
}

fn rollouts(job: &Job, config: RolloutConfig) -> Result<(Vec<Sample>, Stats), PlayError> {
    let (games, stats) = Method::Rollouts(config).play(job)?;
    Ok((games.samples.iter().map(|sample| sample.sample().unwrap()).collect(), stats))
}

fn classes(position: &Position) -> usize {
    let mut count = 0;
    position.for_each_class(|_, _| count += 1);
    count
}

#[test]
fn games_do_not_depend_on_the_number_of_threads() {
    let (model, league) = (model(), mixed());
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let job = job(&model, &league, 20);
        pool.install(|| {
            let played = [GAE, searching_late()].map(|how| rollouts(&job, how).unwrap());
            (search_games(&job, &SearchConfig::default()).unwrap(), played)
        })
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn searched_targets_are_distributions_over_the_seats_and_moves_in_play() {
    let (model, league) = (model(), mixed());
    let (episodes, stats) =
        search_games(&job(&model, &league, 12), &SearchConfig::default()).unwrap();
    assert_eq!((episodes.len(), stats.games), (12, 12));
    let is_whole = |shares: &[f32]| (shares.iter().sum::<f32>() - 1.0).abs() < 1e-4;
    let (mut moves, mut searched) = (0, 0);
    for Sample { position, win_chances, policy, .. } in episodes.iter().flat_map(samples) {
        assert!(is_whole(&win_chances));
        assert!(
            position
                .players()
                .iter()
                .zip(win_chances)
                .all(|(player, chance)| player.is_in() || chance == 0.0)
        );
        moves += u64::from(classes(&position) > 0);
        if let Some(PolicyTarget::Searched(policy)) = policy {
            assert!(is_whole(&policy) && policy.len() == classes(&position));
            searched += 1;
        }
    }
    assert!(moves == stats.turns && (1..moves).contains(&searched));
    assert!(episodes.iter().all(|game| samples(game).count() == game.positions()));
    assert_eq!(
        rmp_serde::from_slice::<Vec<Episode>>(&rmp_serde::to_vec_named(&episodes).unwrap())
            .unwrap(),
        episodes
    );
}

#[test]
fn a_late_start_gives_samples_only_from_its_point_on() {
    let (model, league) = (model(), League::self_play(Rules::default()));
    let config =
        SearchConfig { late_starts: 0.7, sims: 1, late_sims: 1, ..SearchConfig::default() };
    let (episodes, _) = search_games(&job(&model, &league, 200), &config).unwrap();
    let starts = episodes.iter().filter_map(|game| samples(game).next());
    let casualties: Vec<_> = starts.map(|sample| sample.position.casualties().len()).collect();
    assert!(casualties.iter().filter(|&&count| count == 0).count().abs_diff(60) < 25);
    assert!(casualties.iter().all(|&count| count == 0 || count >= 13));
    assert!(
        casualties.iter().any(|&it| it > 40) && casualties.iter().any(|it| (13..17).contains(it))
    );
    assert!(episodes.iter().all(|game| samples(game).count() == game.positions()));
}

#[test]
fn even_with_huge_logits_ppo_draws_only_legal_moves_that_had_a_chance() {
    let (tame, league) = (model(), mixed());
    let huge = tame.weights().iter().map(|weight| weight * 300.0).collect();
    let model = Model::from_weights(tame.shape(), tame.view(), huge, ().into()).unwrap();
    let (samples, stats) = rollouts(&job(&model, &league, 21), GAE).unwrap();
    assert!(stats.games == 21 && samples.len() > 500);
    for Sample { position, policy, .. } in samples {
        if let Some(PolicyTarget::Played { choice, log_probability, advantage }) = policy {
            assert!(
                choice < classes(&position) && log_probability.is_finite() && advantage.is_finite()
            );
        }
    }
}

#[test]
fn with_a_lambda_of_one_every_target_is_the_outcome() {
    let (model, league) = (model(), League::self_play(Rules::default()));
    let (samples, _) = rollouts(
        &job(&model, &league, 1),
        RolloutConfig { lambda: 1.0, remove_luck: false, ..GAE },
    )
    .unwrap();
    let outcome = &samples[samples.len() - 1].win_chances;
    let winner = outcome.iter().position(|&chance| chance == 1.0).unwrap();
    assert!(samples[samples.len() - 1].position.players()[winner].is_in());
    assert!(samples.iter().all(|sample| (sample.win_chances[winner] - 1.0).abs() < 1e-4));
}

#[test]
fn taking_out_the_luck_narrows_the_advantages_and_keeps_their_mean() {
    let (model, league) = (Model::shipped(), League::self_play(Rules::default()));
    let [plain, without_luck] = [false, true].map(|remove_luck| {
        let config = RolloutConfig { remove_luck, ..GAE };
        let (samples, _) = rollouts(&job(&model, &league, 200), config).unwrap();
        let advantages = samples.iter().filter_map(|sample| match sample.policy {
            Some(PolicyTarget::Played { advantage, .. }) => Some(advantage),
            _ => None,
        });
        advantages.collect::<ndarray::Array1<f32>>()
    });
    assert!(
        without_luck.std(1.0) < 0.9 * plain.std(1.0),
        "{} {}",
        without_luck.std(1.0),
        plain.std(1.0)
    );
    assert!((without_luck.mean().unwrap() - plain.mean().unwrap()).abs() < 0.01);
}

#[test]
fn a_late_search_teaches_every_choice_once_the_main_pile_is_gone_and_none_before() {
    let (model, league) = (model(), mixed());
    let (samples, _) = rollouts(&job(&model, &league, 16), searching_late()).unwrap();
    let (mut searched, mut drawn) = (0, 0);
    for Sample { position, policy, .. } in samples {
        let is_late_choice = position.main_pile() == 0 && classes(&position) > 1;
        match policy {
            Some(PolicyTarget::Searched(policy)) => {
                assert!(is_late_choice && policy.len() == classes(&position));
                searched += 1;
            }
            Some(PolicyTarget::Observed(_)) => panic!("PPO predicts no rival"),
            Some(PolicyTarget::Played { .. }) => {
                assert!(!is_late_choice);
                drawn += 1;
            }
            None => {}
        }
    }
    assert!(searched > 100 && drawn > 100);
}

#[test]
fn a_random_move_teaches_no_policy_but_the_value_of_where_it_leads() {
    let (model, league) = (model(), League::self_play(Rules::default()));
    let at_random = RolloutConfig { random_moves: 1.0, remove_luck: false, ..GAE };
    let (samples, stats) = rollouts(&job(&model, &league, 8), at_random).unwrap();
    assert!(samples.iter().all(|sample| classes(&sample.position) <= 1));
    let awaiting = samples.iter().filter(|sample| sample.position.possible_cards().is_some());
    assert!(awaiting.count() as u64 > stats.turns / 2);
}

#[test]
fn opponents_turns_teach_values_except_in_a_best_response() {
    let model = model();
    let watched = |league| {
        let (samples, _) = rollouts(&job(&model, &league, 8), GAE).unwrap();
        samples.iter().filter(|it| classes(&it.position) > 0 && it.policy.is_none()).count()
    };
    assert!(watched(mixed()) > 100);
    let seats = vec![(None, 0.0), (Some(Arc::new(Greedy) as Arc<dyn Agent>), 1.0)];
    assert_eq!(watched(League { seats, ..mixed() }), 0);
}

/// Plays as `greedy` and counts the first moves that it makes as the dealer, or always flips.
struct Probe(Option<AtomicUsize>);

impl Agent for Probe {
    fn name(&self) -> String {
        "probe".into()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        let Some(openings) = &self.0 else { return Ok(Move::Flip) };
        let is_opening =
            position.turn().index() == 0 && position.unseen().len() == 44 && position.passes() == 0;
        openings.fetch_add(is_opening.into(), Ordering::Relaxed);
        Greedy.choose(position, rng)
    }
}

#[test]
fn tables_and_seats_are_drawn_by_their_shares() {
    let (model, probe) = (model(), Arc::new(Probe(Some(AtomicUsize::new(0)))));
    let tables =
        vec![(Rules::default(), 3.0), (Rules::standard(2).unwrap().with_decks(2).unwrap(), 1.0)];
    let league = League { tables, seats: vec![(None, 1.0), (Some(probe.clone()), 2.0)], ..mixed() };
    let cheap = SearchConfig { sims: 1, remove_luck: false, ..SearchConfig::default() };
    let (episodes, _) = search_games(&job(&model, &league, 800), &cheap).unwrap();
    let of_four = episodes
        .iter()
        .filter(|game| samples(game).next().unwrap().position.rules().players() == 4);
    assert!(of_four.count().abs_diff(600) < 50);
    // The dealer is not the learner's own seat three times in four, and then the probe's two in three.
    assert!(probe.0.as_ref().unwrap().load(Ordering::Relaxed).abs_diff(300) < 55);
}

#[test]
fn an_opponent_that_moves_illegally_is_named() {
    let model = model();
    let league = League { seats: vec![(Some(Arc::new(Probe(None))), 1.0)], ..mixed() };
    let job = job(&model, &league, 2);
    for error in [
        search_games(&job, &SearchConfig::default()).unwrap_err(),
        rollouts(&job, GAE).unwrap_err(),
    ] {
        assert!(error.to_string().starts_with("the opponent probe failed: flip is illegal"));
    }
}

#[test]
fn the_solver_gives_small_endgames_their_exact_values() {
    let (model, league) = (model(), League::self_play(Rules::default()));
    let exact = SearchConfig { solver_nodes: 1 << 16, ..SearchConfig::default() };
    let (episodes, _) = search_games(&job(&model, &league, 4), &exact).unwrap();
    let mut checked = 0;
    for Sample { position, win_chances, .. } in episodes.iter().flat_map(samples) {
        if let (44.., Ok(moves)) = (position.casualties().len(), solve(&position, 1 << 16)) {
            assert!((f64::from(win_chances[position.turn().index()]) - moves[0].1).abs() < 1e-3);
            checked += 1;
        }
    }
    assert!(checked > 10);
}

/// Plays as `greedy`, and counts the turns of the histories that it is given.
#[derive(Default)]
struct Historian {
    uses_history: bool,
    turns_seen: AtomicUsize,
}

impl Agent for Historian {
    fn name(&self) -> String {
        "historian".into()
    }

    fn uses_history(&self) -> bool {
        self.uses_history
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Err("a game must call decide".into())
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        assert_eq!(decision.history.is_some(), self.uses_history);
        if let Some(history) = decision.history {
            assert_eq!(history.replay()?.end, *decision.position);
            self.turns_seen.fetch_add(history.turns().len(), Ordering::Relaxed);
        }
        Greedy.decide(decision)
    }
}

#[test]
fn only_an_opponent_that_uses_history_gets_the_game_so_far_and_no_game_changes() {
    let (model, historian) =
        (model(), Arc::new(Historian { uses_history: true, ..Historian::default() }));
    let seating = |first: Arc<dyn Agent>| {
        let second: Arc<dyn Agent> = Arc::new(Historian::default());
        League { seats: vec![(None, 1.0), (Some(first), 2.0), (Some(second), 1.0)], ..mixed() }
    };
    let leagues = [seating(historian.clone()), seating(Arc::new(Greedy))];
    let [with, without] = leagues.each_ref().map(|league| job(&model, league, 4));
    let search = |job| search_games(job, &SearchConfig::default()).unwrap();
    assert_eq!(search(&with), search(&without));
    assert!(historian.turns_seen.swap(0, Ordering::Relaxed) > 1000);
    assert_eq!(rollouts(&with, GAE).unwrap(), rollouts(&without, GAE).unwrap());
    assert!(historian.turns_seen.load(Ordering::Relaxed) > 1000);
}

/// Thinks until it is interrupted, which its thinking brings about.
struct Ponderer(Arc<AtomicBool>);

impl Agent for Ponderer {
    fn name(&self) -> String {
        "ponderer".into()
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        panic!("a game must call decide")
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        self.0.store(true, Ordering::Relaxed);
        Err(decision.interrupt.check().expect_err("the decision has the job's interrupt").into())
    }
}

#[test]
fn an_interrupt_reaches_the_opponents_and_the_search() {
    let (model, is_thinking) = (model(), Arc::new(AtomicBool::new(false)));
    let league =
        League { seats: vec![(Some(Arc::new(Ponderer(is_thinking.clone()))), 1.0)], ..mixed() };
    let is_due = || is_thinking.load(Ordering::Relaxed);
    let pondering = Job { interrupt: Interrupt::when(&is_due), ..job(&model, &league, 1) };
    assert!(matches!(rollouts(&pondering, GAE), Err(PlayError::Interrupted(_))));
    is_thinking.store(false, Ordering::Relaxed);
    let played = search_games(&pondering, &SearchConfig::default());
    assert!(matches!(played, Err(PlayError::Interrupted(_))));

    // A whole game has far fewer steps than this, so only its searches can ask so often.
    let (league, asked) = (League::self_play(Rules::default()), AtomicUsize::new(0));
    let is_due = || asked.fetch_add(1, Ordering::Relaxed) > 2000;
    let searching = Job { interrupt: Interrupt::when(&is_due), ..job(&model, &league, 1) };
    let played = search_games(&searching, &SearchConfig { sims: 200, ..SearchConfig::default() });
    assert!(matches!(played, Err(PlayError::Interrupted(_))));
}

#[test]
fn playing_for_place_every_target_is_the_share_of_the_places_that_are_open() {
    let (model, league) = (model(), League::self_play(Rules::default()));
    let job = Job { reward: peace_env::Reward::Place, ..job(&model, &league, 1) };
    let plain = RolloutConfig { lambda: 1.0, remove_luck: false, ..GAE };
    let (played, _) = rollouts(&job, plain).unwrap();
    let (mut first, last) = (played[0].win_chances.clone(), &played[played.len() - 1].win_chances);
    first.sort_by(f32::total_cmp);
    let expected = [0.0, 1.0 / 6.0, 2.0 / 6.0, 3.0 / 6.0];
    assert!(first.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{first:?}");
    assert!(last.iter().any(|&share| share > 0.999), "{last:?}");

    let (episodes, _) = search_games(&job, &SearchConfig::default()).unwrap();
    for Sample { position, win_chances, .. } in samples(&episodes[0]) {
        assert!((win_chances.iter().sum::<f32>() - 1.0).abs() < 1e-4);
        let mut seats = position.players().iter().zip(&win_chances);
        assert!(seats.all(|(seat, &share)| seat.is_in() == (share > 0.0)));
    }
}
