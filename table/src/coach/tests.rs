use std::collections::BTreeMap;

use peace_agents::AgentSpec;
use peace_env::{Event, Fighter, Game, Rules, Seat};
use peace_models::{Evaluations, EvaluatorError, Model};

use super::point::{Point, in_favour};
use super::*;
use crate::narration::tests::{narrator, position};

fn analysis(position: &Position, sims: u32) -> Analysis {
    analyze(position, &*Model::shipped(), Budget::Sims(sims), Interrupt::default()).unwrap()
}

/// The hint for an analysis that has only these moves, with these chances.
fn told(position: &Position, narrator: &Narrator, moves: &[(&str, f64)]) -> Hint {
    let mut analysis = analysis(position, 1);
    let value = |&(mv, chance): &(&str, f64)| {
        let mut value = analysis.moves.iter().find(|it| it.mv.to_string() == mv).unwrap().clone();
        (value.win_chances, value.line) = (vec![chance, 1.0 - chance], vec![value.mv]);
        value
    };
    (analysis.moves, analysis.exact) = (moves.iter().map(value).collect(), false);
    hint(position, narrator, &analysis).unwrap()
}

#[test]
fn the_runner_up_does_something_else_and_is_worse_only_beyond_the_noise() {
    let position = position(&["KQ5", "74?"], None);
    let text =
        |pass| told(&position, &narrator(), &[("ax1a", 0.6), ("bx1a", 0.6), ("pass", pass)]).text;
    assert_eq!(
        text(0.55),
        "Best is to attack Bob's 7 with the king. Your king beats Bob's 7, which joins your deck. \
         Left there, it could take your 5. If you chose to pass, Bob would gain 5.0 points. Your \
         chance to win is 60.0%. The next best, to pass, is 5.0 points worse."
    );
    assert!(text(0.59).starts_with("A good move is to attack"));
    assert!(text(0.59).ends_with("60.0%. It is about as good to pass."));
}

#[test]
fn reasons_name_the_cards_and_their_odds() {
    let endgame = position(&["95? 2QK", "9A? T"], Some("3J"));
    let reason = |mv| told(&endgame, &narrator(), &[(mv, 0.5)]).reason;
    assert!(reason("ax1a").starts_with("You win that battle 67% of the time."));
    assert_eq!(
        reason("bx1b"),
        "Your 5 is no great loss: 67% of the cards that you could draw are higher."
    );
    assert!(reason("flip").starts_with("Your face-down card beats Bob's ace 50% of the time."));
    assert!(reason("pass").starts_with("With your 5 and 9 you beat no card that is showing."));
}

#[test]
fn a_lone_king_takes_a_lone_queen() {
    let position = position(&["K--", "-Q-"], Some(""));
    let text = hint(&position, &narrator(), &analysis(&position, 1)).unwrap().text;
    let start =
        "attack Bob's queen with the king. That wins the game. Your chance to win is exactly";
    assert!(text.contains(start), "{text}");
}

#[test]
fn only_the_player_to_move_is_called_you() {
    let narrator = Narrator::new(&["Ann".into(), "You".into()], None);
    let text = told(&position(&["KQ5", "74?"], None), &narrator, &[("ax1a", 0.6)]).text;
    assert!(
        text.contains("attack Player 2's 7 with the king. Your king beats Player 2's 7"),
        "{text}"
    );
}

/// `moves` played with real cards: the events of each, and the position at the end.
fn played(position: &Position, moves: &[Move], seed: u64) -> (Vec<Vec<Event>>, Position) {
    let mut game = Game::from_position(position.clone(), Rng::new(seed));
    let play = |&mv: &Move| {
        let mut events = Vec::new();
        game.play_with(mv, |event| events.push(event)).unwrap();
        events
    };
    (moves.iter().map(play).collect(), game.position().clone())
}

/// The winner and the loser of each.
fn battles(turns: &[Vec<Event>]) -> Vec<(Fighter, Fighter)> {
    let battle = |event: &Event| match *event {
        Event::BattleWon { winner, loser, .. } => Some((winner, loser)),
        _ => None,
    };
    turns.iter().flatten().filter_map(battle).collect()
}

/// Whether `point` is true and in favour of `best`, judged by playing with real cards.
fn holds(point: Point, at: &Position, best: &Prospect, other: Option<&Prospect>) -> bool {
    let (me, class) = (at.turn(), at.class_of(best.mv).unwrap());
    let ((first, after), line) = (played(at, &[best.mv], 0), played(at, &best.line, 0).0);
    let (later, mine) = (battles(&line[1..]), at[me].zone().ranks());
    let loses_none = later.iter().all(|(_, loser)| loser.seat != me);
    let legal = || at.legal_moves().iter().collect::<Vec<_>>().into_iter();
    let taking = |seat| {
        legal().find(|&mv| matches!(at.class_of(mv), Some(MoveClass::Win(it, _)) if it == seat))
    };
    let as_often = |odds: f64, mv, happens: &dyn Fn(&Event) -> bool| {
        let times = (0..400).filter(|&seed| played(at, &[mv], seed).0[0].iter().any(happens));
        odds >= 0.5 && (times.count() as f64 / 400.0 - odds).abs() < 0.1
    };
    let draws_higher = |drawer, than| {
        move |event: &Event| match *event {
            Event::DrewForTie { seat, card, .. } | Event::Replaced { seat, card, .. } => {
                seat == drawer && card > than
            }
            _ => false,
        }
    };
    match point {
        Point::WinsGame => after.is_over() && after.turn() == me,
        Point::ForcesWin => best.win_chances[me.index()] == 1.0,
        Point::Hopeless => analysis(at, 200).moves.iter().all(|it| it.win_probability == 0.0),
        Point::Takes { seat, theirs, .. } => battles(&first)
            .iter()
            .any(|(winner, loser)| (winner.seat, loser.seat, loser.card) == (me, seat, theirs)),
        Point::PutsOut(seat) => at[seat].is_in() && !after[seat].is_in(),
        Point::LeavesGap(seat) => {
            after[seat].zone().count(Card::Empty) > at[seat].zone().count(Card::Empty)
        }
        Point::Saves(saved) => {
            saved.iter().all(|rank| mine.contains(rank) && battles(&first)[0].1.card.beats(rank))
        }
        Point::LikelyWins { odds } => as_often(
            odds,
            best.mv,
            &|it| matches!(it, Event::BattleWon { winner, .. } if winner.seat == me),
        ),
        Point::Upgrades { mine, share } if matches!(class, MoveClass::Tie(..)) => {
            let first_draw =
                |seed| played(at, &[best.mv], seed).0[0].iter().find_map(Event::turned_card);
            let higher = (0..400).filter(|&seed| first_draw(seed) > Some(mine)).count();
            share >= 0.5 && (higher as f64 / 400.0 - share).abs() < 0.1
        }
        Point::Upgrades { mine, share } => as_often(share, best.mv, &draws_higher(me, mine)),
        Point::Drains(seat) => first[0]
            .iter()
            .any(|it| matches!(it, Event::DrewForTie { seat: drawer, .. } if *drawer == seat)),
        Point::FlipBeats { seat, theirs, odds } => {
            at[seat].zone().ranks().contains(theirs)
                && as_often(odds, best.mv, &|it| {
                    it.turned_card().is_some_and(|card| card.beats(theirs))
                })
        }
        Point::Forces(seat) => after.turn() == seat && after.check(Move::Pass).is_err(),
        Point::ThenWins(card) => {
            loses_none && later.iter().any(|it| it.0.seat == me && it.1 == card)
        }
        Point::OthersFight { winner, loser } => {
            loses_none
                && winner != me
                && later.iter().any(|it| it.0.seat == winner && it.1 == loser)
        }
        Point::AvoidsLoss { mine, to, .. } => {
            let there = battles(&played(at, &other.unwrap().line, 0).0);
            battles(&line).iter().all(|(_, loser)| loser.seat != me)
                && there
                    .iter()
                    .any(|(winner, loser)| (winner.seat, loser.seat, loser.card) == (to, me, mine))
        }
        Point::KeepsWeakCard { seat, theirs, share } => {
            let take = legal().find(|&mv| at.class_of(mv) == Some(MoveClass::Win(seat, theirs)));
            after[seat].zone().ranks().contains(theirs)
                && as_often(share, take.unwrap(), &draws_higher(seat, theirs))
        }
        Point::KeepsIn(seat) => {
            after[seat].is_in() && !played(at, &[taking(seat).unwrap()], 0).1[seat].is_in()
        }
        Point::HoldsBack { seat, gain, .. } => {
            let change = |seat: Seat| {
                other.unwrap().win_chances[seat.index()] - best.win_chances[seat.index()]
            };
            gain > 0.0 && gain == change(seat) && change(me) < 0.0
        }
        Point::NothingToTake => at.rules().seats().all(|seat| taking(seat).is_none()),
        Point::NothingToFear => {
            let others = at.rules().seats_from(me).skip(1);
            others
                .flat_map(|seat| at[seat].zone().face_up())
                .all(|(_, it)| mine.iter().all(|my| !it.beats(my)))
        }
        Point::StaysHidden => after[me].zone().count(Card::FaceDown) == 1,
        Point::ActsSafely => at.check(Move::Pass).is_err() && battles(&first).is_empty(),
        Point::LeastLoss(rank) => at.check(Move::Pass).is_err() && mine.iter().all(|it| it >= rank),
        Point::AddsAttacker => after[me].zone().face_up().count() > at[me].zone().face_up().count(),
        Point::BringsReserve => after[me].deck().len() < at[me].deck().len(),
        Point::Burdens(seat, rank) => after[seat].deck().count(rank) > at[seat].deck().count(rank),
        Point::LeavesThreat { seat, theirs, victim: (other, rank) } => {
            let shows = |seat: Seat, rank| seat != me && after[seat].zone().ranks().contains(rank);
            legal().any(|mv| at.class_of(mv) == Some(MoveClass::Win(seat, theirs)))
                && (shows(seat, theirs) && shows(other, rank))
                && (seat != other && theirs.beats(rank))
        }
        Point::Contests(seat, theirs) => {
            let wins = |seed| battles(&played(at, &[best.mv], seed).0)[0].0.seat == me;
            class == MoveClass::Tie(seat, theirs)
                && mine.iter().all(|it| !it.beats(theirs))
                && (0..400).any(wins)
        }
        Point::NoBetter => {
            other.is_none_or(|it| it.win_chances[me.index()] <= best.win_chances[me.index()])
        }
    }
}

#[test]
fn in_a_thousand_positions_each_reason_is_true_and_supports_its_move() {
    let player = "casual".parse::<AgentSpec>().unwrap().build().unwrap();
    let (mut positions, mut leading) = (0, BTreeMap::<String, usize>::new());
    for seed in 0..18 {
        let rules = Rules::standard(2 + seed % 4).unwrap().with_blind_attacks(seed % 5 == 0);
        let rules = rules.with_reinforcement_decks(1 + usize::from(seed % 7 == 0)).unwrap();
        let (mut game, mut rng) = (Game::new(rules, Rng::new(seed as u64)), Rng::new(1));
        while let Ok(mv) = player.choose(game.position(), &mut rng) {
            let (position, analysis) = (game.position(), analysis(game.position(), 200));
            let (best, other) = contenders(position, &analysis).unwrap();
            let points = in_favour(position, &best, other.as_ref(), analysis.exact);
            for &point in &points {
                let at = serde_json::to_string(position).unwrap();
                assert!(
                    holds(point, position, &best, other.as_ref()),
                    "{point:?}: {best:?} in {at}"
                );
            }
            let names = ["You".into(), "Bob".into()];
            let text = hint(position, &Narrator::new(&names, None), &analysis).unwrap().text;
            assert!(!text.contains("You's") && !text.contains("NaN"), "{text}");
            for count in count_cards(position) {
                let in_decks: usize = count.in_decks.iter().sum();
                assert_eq!(
                    count.unseen + count.face_up + in_decks + count.casualties,
                    4 * rules.decks()
                );
            }
            let kind = format!("{:?}", points[0]).split([' ', '(']).next().unwrap().into();
            *leading.entry(kind).or_default() += 1;
            positions += 1;
            game.play(mv).unwrap();
        }
    }
    println!("{positions} positions, by their first point: {leading:?}");
    assert!(positions >= 1000 && leading["NoBetter"] < positions / 20);
}

/// Gives the game to the last seat, whatever the cards.
struct LastSeatWins;

impl Evaluator for LastSeatWins {
    fn evaluate_batch(
        &self,
        all: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        for position in all {
            out.push(position, |seat| f32::from(seat.0 == 3), |_| 0.0)?;
        }
        Ok(())
    }
}

#[test]
fn any_evaluator_advises_and_can_be_interrupted() {
    let game = Game::new(Rules::standard(4).unwrap(), Rng::new(1));
    let ask =
        |interrupt| advise(game.position(), &narrator(), &LastSeatWins, Depth::FULL, interrupt);
    assert!(ask(Interrupt::default()).unwrap().win_chances[3] > 0.99);
    assert!(matches!(ask(Interrupt::when(&|| true)), Err(TableError::Interrupted(_))));
}
