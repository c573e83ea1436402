use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};

use peace_agents::Greedy;
use peace_agents::bot::{Fault, FaultKind};
use peace_arena::{ArenaError, Cancel, DealResult, GameResult, Match, Tally};
use peace_env::{Agent, AgentError, Decision, Move, MoveClass, Position, Rng, Seat};
use peace_models::Model;
use rayon::prelude::*;

use crate::{greedy, on_threads, partly_greedy, random, rules, scripted};

pub(crate) fn deals(contest: &Match, range: Range<u64>) -> Vec<DealResult> {
    let mut all = Vec::new();
    let keep = |deals| {
        all.extend(deals);
        ControlFlow::<()>::Continue(())
    };
    contest.run(range, keep).unwrap();
    all
}

fn games(contest: &Match, range: Range<u64>) -> Vec<GameResult> {
    deals(contest, range).into_iter().flat_map(|deal| deal.games).collect()
}

#[test]
fn each_deal_is_played_from_every_seat() {
    let contest = Match::new(rules(3), greedy(), random()).with_records(true);
    let deals = deals(&contest, 0..4);
    let first = |deal: &DealResult| deal.games[0].record.as_ref().unwrap().deal.clone();
    assert_ne!(first(&deals[0]), first(&deals[1]));
    for deal in &deals {
        for (seat, game) in deal.games.iter().enumerate() {
            let record = game.record.as_ref().unwrap();
            assert_eq!(record.deal, first(deal));
            assert_eq!(record.players.iter().position(|name| name == "greedy"), Some(seat));
            assert_eq!(record.places.as_ref().unwrap()[seat], game.places[0]);
            assert_eq!(record.replay().unwrap().turns.len() as u64, game.turns);
        }
    }
}

#[test]
fn results_do_not_depend_on_threads_batches_or_where_a_run_starts() {
    let contest =
        Match::against_mix(rules(4), greedy(), vec![random(), partly_greedy(50)]).unwrap();
    let contest = contest.with_seed(5).with_records(true).with_luck(Model::shipped());
    let expected = on_threads(1, || games(&contest.clone().with_batch(1), 0..12));
    assert_eq!(expected, on_threads(3, || games(&contest, 0..12)));
    assert_eq!(expected, on_threads(2, || games(&contest.clone().with_batch(20), 0..12)));
    assert_eq!(expected[28..], games(&contest, 7..12));
    assert_ne!(expected, games(&contest.with_seed(6), 0..12));
}

#[test]
fn tallies_survive_json_and_merge_in_any_order() {
    let contest = Match::new(rules(3), greedy(), random()).with_luck(Model::shipped());
    let contest = contest.with_costly_moves(Model::shipped(), 2);
    let (mut whole, mut parts) = (Tally::new(&contest), Tally::new(&contest));
    let deals = deals(&contest, 0..3);
    deals.iter().for_each(|deal| whole.add(deal));
    for deal in deals.iter().rev() {
        let mut part = Tally::new(&contest);
        part.add(&serde_json::from_str(&serde_json::to_string(deal).unwrap()).unwrap());
        parts.merge(&serde_json::from_str(&serde_json::to_string(&part).unwrap()).unwrap());
    }
    assert_eq!(whole, parts);
    for (agent, moves) in whole.costly_moves().into_iter().enumerate() {
        assert!(moves.len() == 2 && moves[0].cost >= moves[1].cost);
        for costly in moves {
            // The agent under test sits at seat `g` in game `g` of a deal.
            assert_eq!(costly.position.turn().index() as u64 == (costly.game - 1) % 3, agent == 0);
            assert_ne!(costly.position.class_of(costly.mv), costly.position.class_of(costly.best));
        }
    }
}

#[derive(Default)]
struct Batching(Mutex<Vec<usize>>);

impl Agent for Batching {
    fn name(&self) -> String {
        "batching".into()
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Err("only batches are expected".into())
    }

    /// It uses the thread pool itself, as a network may.
    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        self.0.lock().unwrap().push(decisions.len());
        decisions.par_iter_mut().map(|it| Greedy.choose(it.position, it.rng)).collect()
    }
}

#[test]
fn an_agent_gets_all_games_in_one_batch_and_may_use_the_pool() {
    let agent = Arc::new(Batching::default());
    let contest = Match::new(rules(4), agent.clone(), random()).with_batch(200);
    let result = on_threads(3, || contest.evaluate(1000).unwrap());
    assert_eq!(result, Match::new(rules(4), greedy(), random()).evaluate(1000).unwrap());
    let batches = agent.0.lock().unwrap();
    assert!(batches[0] == 200 && batches.len() < 5 * 60, "{batches:?}");
}

#[test]
fn an_agents_own_error_comes_back_and_an_illegal_move_is_named() {
    let failing = scripted(|_, _| Err(std::fmt::Error.into()));
    match Match::new(rules(4), failing, random()).evaluate(400) {
        Err(ArenaError::Agent { cause, .. }) => assert!(cause.is::<std::fmt::Error>()),
        other => panic!("{other:?}"),
    }
    let error = Match::new(rules(4), scripted(|_, _| Ok(Move::Flip)), random()).evaluate(4);
    assert!(error.unwrap_err().to_string().contains("there is no face-down card to flip"));
    assert!(Match::new(rules(4), greedy(), random()).evaluate(0).is_err());
    assert!(Match::against_mix(rules(4), greedy(), Vec::new()).is_err());
}

#[test]
fn a_fault_forfeits_one_game_and_is_scored_last() {
    let faulty = scripted(|position, rng| match position.turn() {
        Seat(1) if position.main_pile() < 20 => Err(Fault::new(FaultKind::Garbage, "?").into()),
        _ => Greedy.choose(position, rng),
    });
    let contest = Match::new(rules(4), faulty, random()).with_records(true);
    for (number, game) in games(&contest, 0..10).iter().enumerate() {
        let record = game.record.as_ref().unwrap();
        assert!(record.replay().unwrap().end.is_over());
        assert_eq!(record.forfeits, if number % 4 == 1 { vec![Seat(1)] } else { vec![] });
        assert!(number % 4 != 1 || game.places[0] == 4);
    }
    let tally = contest.tally(0..10).unwrap();
    assert_eq!(tally.faults(), [10, 0]);
    assert_eq!(tally.forfeits().iter().map(|it| it.game).collect::<Vec<_>>(), [2, 6, 10]);
    assert_eq!(tally.evaluation().unwrap().seat_win_rates[1], 0.0);
}

#[test]
fn a_cancelled_match_has_handed_over_an_unbroken_run_of_deals() {
    let cancel = Cancel::default();
    let contest = Match::new(rules(4), greedy(), random()).with_cancel(cancel.clone());
    let mut numbers = Vec::new();
    let keep = |deals: Vec<DealResult>| {
        numbers.extend(deals.iter().map(|deal| deal.number));
        if numbers.len() > 100 {
            cancel.cancel();
        }
        ControlFlow::<()>::Continue(())
    };
    let outcome = on_threads(3, || contest.run(0..1_000_000_000, keep));
    assert!(matches!(outcome, Err(ArenaError::Cancelled)));
    assert!(numbers.iter().copied().eq(0..numbers.len() as u64));
}

#[test]
fn tournament_tables_are_balanced_and_mixed() {
    for (agents, players) in [(2, 4), (3, 4), (4, 4), (7, 4), (5, 2)] {
        let contest = Match::tournament(rules(players), vec![random(); agents]).unwrap();
        let deals = deals(&contest, 0..30 * agents as u64);
        for round in deals.chunks(agents) {
            let seats =
                |agent| round.iter().flat_map(|it| &it.lineup).filter(|&&a| a == agent).count();
            assert!((0..agents).all(|agent| seats(agent) == players));
        }
        let follows = |a, b| deals.iter().any(|deal| deal.lineup.windows(2).any(|w| w == [a, b]));
        assert!((0..agents).all(|a| (0..agents).all(|b| a == b || follows(a, b))));
    }
}

#[test]
fn style_figures_describe_a_known_way_of_playing() {
    // It ties with the next player when it can, and otherwise passes if it may.
    let tier = scripted(|position, rng| {
        let others = position.rules().seats_from(position.turn()).skip(1);
        let next = others.into_iter().find(|&seat| position[seat].is_in());
        let ties = |&mv: &Move| matches!(position.class_of(mv), Some(MoveClass::Tie(seat, _)) if Some(seat) == next);
        let pass = position.check(Move::Pass).is_ok().then_some(Move::Pass);
        position
            .legal_moves()
            .iter()
            .find(ties)
            .or(pass)
            .map_or_else(|| Greedy.choose(position, rng), Ok)
    });
    let contest = Match::new(rules(4), tier, greedy()).with_records(true);
    let styles = contest.tally(0..100).unwrap().styles();
    let (mut ties, mut moves) = (0, 0);
    for (number, game) in games(&contest, 0..100).iter().enumerate() {
        let turns = game.record.as_ref().unwrap().replay().unwrap().turns;
        for turn in turns.iter().filter(|turn| turn.before.turn().index() == number % 4) {
            moves += 1;
            ties += i32::from(matches!(turn.events.get(1), Some(peace_env::Event::Tied { .. })));
        }
    }
    assert_eq!(
        (styles[0].ties_sought, styles[0].moves),
        (f64::from(ties) / 400.0, f64::from(moves) / 400.0)
    );
    assert!(
        styles[0].attacks_on_next.unwrap() > 0.9 && styles[0].attacks_on_previous.unwrap() < 0.1
    );
    assert!(
        styles[0].passes > styles[1].passes && styles[1].sure_wins > 10.0 * styles[1].thrown_away
    );
}

/// A new shipped model may need the levels set again.
#[test]
fn the_levels_are_in_order_and_a_beginner_is_weaker_than_greedy() {
    let interval = |level: &str, against: &str, games| {
        let [level, against] = [level, against]
            .map(|spec| spec.parse::<peace_agents::AgentSpec>().unwrap().build().unwrap());
        Match::new(peace_env::Rules::default(), level, against)
            .with_seed(3)
            .evaluate(games)
            .unwrap()
            .ci95
    };
    let [low, high] = interval("beginner", "greedy", 4000);
    assert!(0.15 < low && high < 0.25, "{low} {high}");
    assert!(interval("casual", "beginner", 400)[0] > 0.25);
    assert!(interval("strong", "casual", 200)[0] > 0.25);
}
