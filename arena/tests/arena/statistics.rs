//! The statistics against known truths, over many seeded matches. A count may stray from what it
//! should be by about three of its standard errors.

use std::ops::ControlFlow;
use std::sync::Arc;

use peace_agents::Greedy;
use peace_arena::{DealResult, Evaluation, Match, Sprt, Tally, Verdict};
use peace_env::{Agent, Rng, View};
use peace_models::Model;

use crate::matches::deals;
use crate::{greedy, partly_greedy, random, rules, scripted};

fn many(contest: &Match, matches: u64, games: u64) -> Vec<Evaluation> {
    (1..=matches).map(|seed| contest.clone().with_seed(seed).evaluate(games).unwrap()).collect()
}

fn coverage(results: &[Evaluation], truth: f64, interval: fn(&Evaluation) -> [f64; 2]) -> f64 {
    let covering =
        results.iter().map(interval).filter(|&[low, high]| low <= truth && truth <= high);
    covering.count() as f64 / results.len() as f64
}

fn assert_about_95(coverage: f64) {
    assert!((0.929..=0.975).contains(&coverage), "{coverage}");
}

#[test]
fn identical_agents_score_an_even_share_and_the_intervals_cover_it() {
    for players in [3, 4] {
        let results = many(&Match::new(rules(players), greedy(), greedy()), 1000, 120);
        let (share, place) = (1.0 / players as f64, (players + 1) as f64 / 2.0);
        let mean = results.iter().map(|result| result.win_rate).sum::<f64>() / 1000.0;
        assert!((mean - share).abs() < 0.004, "{mean}");
        assert_about_95(coverage(&results, share, |result| result.ci95));
        assert_about_95(coverage(&results, place, |result| result.mean_place_ci95));
    }
}

#[test]
fn intervals_cover_an_uneven_truth() {
    // Both truths come from a separate implementation of the rules.
    let results = many(&Match::new(rules(4), greedy(), random()), 1000, 120);
    assert_about_95(coverage(&results, 0.747, |result| result.ci95));
    let results = many(&Match::new(rules(4), greedy(), greedy()), 1000, 120);
    assert_about_95(coverage(&results, 0.269, |result| result.seat_ci95[0]));
}

#[test]
fn intervals_hold_for_an_agent_that_hardly_ever_wins() {
    let contest = Match::new(rules(4), random(), greedy());
    let truth = contest.evaluate(100_000).unwrap().win_rate;
    assert!(truth < 0.04, "{truth}");
    let results = many(&contest, 500, 100);
    assert!(results.iter().any(|result| result.win_rate == 0.0));
    assert!(coverage(&results, truth, |result| result.ci95) > 0.92);
}

#[test]
fn a_deal_is_one_sample() {
    // With no random choices, a table of one agent plays the same game from every seat.
    let fixed = scripted(|position, _| Greedy.choose(position, &mut Rng::new(0)));
    let result = Match::new(rules(4), fixed.clone(), fixed).evaluate(4000).unwrap();
    assert_eq!(result.win_rate, 0.25);
    let width = result.ci95[1] - result.ci95[0];
    assert!(width > 0.0 && width < 0.002, "independent games would give 0.027, not {width}");

    // If every game of a deal ends alike, 1,000 deals are worth 1,000 games and no more.
    let contest = Match::new(rules(4), greedy(), greedy());
    let mut tally = Tally::new(&contest);
    for mut deal in deals(&contest, 0..1000) {
        deal.games = vec![deal.games[0].clone(); 4];
        tally.add(&deal);
    }
    let result = tally.evaluation().unwrap();
    let expected = 2.0 * 1.96 * (result.win_rate * (1.0 - result.win_rate) / 1000.0).sqrt();
    assert!((result.ci95[1] - result.ci95[0] - expected).abs() < 0.001, "{result:?}");
}

/// Each deal's mean luck for the agent under test.
fn luck(model: Arc<Model>, count: u64) -> Vec<f64> {
    let contest = Match::new(rules(3), greedy(), partly_greedy(50)).with_luck(model);
    let of_deal = |deal: DealResult| {
        deal.games.iter().map(|game| game.luck.as_ref().unwrap()[0]).sum::<f64>() / 3.0
    };
    deals(&contest, 0..count).into_iter().map(of_deal).collect()
}

#[test]
fn the_luck_correction_averages_zero_whatever_the_model() {
    let untrained = Model::random(Model::shipped().shape(), View::Table, &mut Rng::new(1));
    for model in [Model::shipped(), Arc::new(untrained)] {
        let luck = luck(model, 200);
        // Without a bias this is a standard normal.
        let z = luck.iter().sum::<f64>() / luck.iter().map(|luck| luck * luck).sum::<f64>().sqrt();
        assert!(z.abs() < 3.0, "{z}");
    }
}

#[test]
#[ignore = "measures luck in 48,000 games"]
fn luck_adjusted_intervals_cover_the_truth() {
    let contest = Match::new(rules(4), greedy(), random()).with_luck(Model::shipped());
    let results = many(&contest, 400, 120);
    let coverage = coverage(&results, 0.747, |it| it.luck_adjusted.as_ref().unwrap().ci95);
    assert!((0.917..=0.983).contains(&coverage), "{coverage}");
}

/// The share of sequential tests that say "better", and their mean number of games.
fn sequential(agent: &Arc<dyn Agent>, test: Sprt, matches: u64) -> (f64, f64) {
    let (mut better, mut games) = (0, 0);
    for seed in 1..=matches {
        let contest = Match::new(rules(4), agent.clone(), random()).with_seed(seed).with_batch(32);
        let mut tally = Tally::new(&contest);
        let look = |deals: Vec<DealResult>| {
            deals.iter().try_for_each(|deal| {
                tally.add(deal);
                match test.status(&tally).verdict {
                    Verdict::Undecided => ControlFlow::Continue(()),
                    verdict => ControlFlow::Break(verdict),
                }
            })
        };
        better += u64::from(contest.run(0..100_000, look).unwrap().unwrap() == Verdict::Better);
        games += tally.games();
    }
    (better as f64 / matches as f64, games as f64 / matches as f64)
}

#[test]
fn the_sequential_test_keeps_its_error_rates() {
    let stronger = partly_greedy(12);
    let truth = Match::new(rules(4), stronger.clone(), random()).evaluate(100_000).unwrap();
    let margin = truth.win_rate - 0.25;
    let test = Sprt::new(margin, 0.05, 0.1).unwrap();
    let (false_alarms, games) = sequential(&random(), test, 600);
    let misses = 1.0 - sequential(&stronger, test, 600).0;
    println!("margin {margin}: {false_alarms} false alarms, {misses} misses, {games} games");
    assert!((0.015..0.07).contains(&false_alarms), "{false_alarms}");
    assert!((0.045..0.13).contains(&misses), "{misses}");
    // A match of fixed length needs this many games for the same error rates.
    assert!(games < 0.25 * 0.75 * ((1.645 + 1.282) / margin).powi(2), "{games}");
}

/// Measuring luck is too slow for thousands of matches, so they draw on one pool of played deals.
#[test]
#[ignore = "measures luck in 24,000 games"]
fn the_sequential_test_keeps_its_error_rates_with_luck_subtracted() {
    const TESTS: usize = 2000;
    let contest = |agent| Match::new(rules(4), agent, random()).with_luck(Model::shipped());
    let (even, stronger) = (contest(random()), contest(partly_greedy(12)).with_seed(1));
    let (mut even_pool, stronger_pool) = (deals(&even, 0..3000), deals(&stronger, 0..3000));
    let gain = |pool: &[DealResult]| {
        let mut tally = Tally::new(&even);
        pool.iter().for_each(|deal| tally.add(deal));
        tally.evaluation().unwrap().luck_adjusted.unwrap().win_rate - 0.25
    };
    // A pool's own mean is the truth for draws from it, so each must be that of its hypothesis.
    let (stray, margin) = (gain(&even_pool), gain(&stronger_pool));
    assert!(stray.abs() < 0.015, "{stray}");
    for game in even_pool.iter_mut().flat_map(|deal| &mut deal.games) {
        game.luck.as_mut().unwrap()[0] += stray;
    }
    assert!(gain(&even_pool).abs() < 1e-3);

    let (test, mut rng) = (Sprt::new(margin, 0.05, 0.1).unwrap(), Rng::new(1));
    let mut share_of = |wrong: Verdict, pool: &[DealResult]| {
        let errs = |_: &usize| {
            let mut tally = Tally::new(&even);
            while test.status(&tally).verdict == Verdict::Undecided {
                tally.add(&pool[rng.below(pool.len())]);
            }
            test.status(&tally).verdict == wrong
        };
        (0..TESTS).filter(errs).count() as f64 / TESTS as f64
    };
    let false_alarms = share_of(Verdict::Better, &even_pool);
    let misses = share_of(Verdict::NotBetter, &stronger_pool);
    println!("margin {margin}: {false_alarms} false alarms, {misses} misses");
    assert!((0.015..0.065).contains(&false_alarms), "{false_alarms}");
    assert!((0.045..0.12).contains(&misses), "{misses}");
}

#[test]
fn ratings_order_real_agents_and_rate_twins_alike() {
    let agents = vec![random(), partly_greedy(30), partly_greedy(60), greedy(), greedy()];
    let tally = Match::tournament(rules(4), agents).unwrap().tally(0..2000).unwrap();
    let ratings = tally.ratings(3).unwrap();
    assert!(ratings[..4].windows(2).all(|pair| pair[0].ci95[1] < pair[1].ci95[0]), "{ratings:?}");
    assert!(ratings[4].rating.abs() < 0.75 * (ratings[4].ci95[1] - ratings[4].ci95[0]));
    assert_eq!(ratings.iter().map(|rating| rating.wins).sum::<u64>(), 8000);
    assert!(tally.evaluation().is_none() && tally.ratings(5).is_none());
}
