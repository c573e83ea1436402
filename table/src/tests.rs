use std::sync::Mutex;

use peace_agents::Random;
use peace_agents::bot::{Fault, FaultKind};
use peace_env::{
    Agent, AgentError, Decision, Interrupt, Move, Position, Record, Rng, Rules, Seat, Turn,
};

use crate::page::BrowserGame;
use crate::{Occupant, Session, TableError};

fn duel() -> Session {
    let seats = vec![Occupant::person("Ann"), Occupant::bot("bot")];
    Session::deal(Rules::standard(2).unwrap(), seats, 5).unwrap()
}

/// Ann makes her last legal move, and `bot` replies.
fn round(session: &mut Session, bot: &dyn Agent) {
    session.play(session.position().legal_moves().iter().last().unwrap()).unwrap();
    session.play_bot(bot, Interrupt::default()).unwrap();
}

/// The session after a trip through each of the two formats.
fn reopened(session: &Session) -> [Session; 2] {
    let in_browser = BrowserGame::new(session.clone(), 0).to_json().unwrap();
    let in_terminal = session.to_save().unwrap();
    [
        Session::from_save(&in_terminal).unwrap(),
        BrowserGame::from_json(&in_browser).unwrap().session,
    ]
}

/// Keeps the last history that it was given.
#[derive(Default)]
struct Historian(Mutex<Vec<Turn>>);

impl Agent for Historian {
    fn name(&self) -> String {
        "historian".into()
    }

    fn uses_history(&self) -> bool {
        true
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Err("it was asked without a history".into())
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        let history = decision.history.ok_or("there is no history")?;
        assert_eq!(history.replay()?.end, *decision.position);
        *self.0.lock().unwrap() = history.turns().into();
        Random.decide(decision)
    }
}

#[test]
fn a_bot_gets_the_history_that_stands_after_a_take_back_and_a_resume() {
    let (mut session, historian) = (duel(), Historian::default());
    (0..3).for_each(|_| round(&mut session, &historian));
    let first_two_rounds = session.record().turns[..4].to_vec();
    session.take_back().unwrap();
    for mut session in reopened(&session) {
        session.play(Move::Pass).unwrap();
        session.play_bot(&historian, Interrupt::default()).unwrap();
        let pass = Turn::new(Move::Pass, Default::default());
        assert_eq!(*historian.0.lock().unwrap(), [&first_two_rounds[..], &[pass]].concat());
    }
}

#[test]
fn saving_changes_nothing_before_or_after_take_backs() {
    let go_on = |mut session: Session| -> Record {
        round(&mut session, &Random);
        session.take_back().unwrap();
        (0..8).for_each(|_| round(&mut session, &Random));
        session.record().clone()
    };
    let (mut session, mut futures) = (duel(), Vec::new());
    for _ in 0..3 {
        let future = go_on(session.clone());
        assert_eq!(reopened(&session).map(go_on), [future.clone(), future.clone()]);
        assert!(!futures.contains(&future), "each take-back shuffles anew");
        futures.push(future);
        round(&mut session, &Random);
        session.take_back().unwrap();
    }
}

struct Failing(fn(Interrupt) -> Result<Move, AgentError>);

impl Agent for Failing {
    fn name(&self) -> String {
        "failing".into()
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        self.0(Interrupt::default())
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        self.0(decision.interrupt)
    }
}

#[test]
fn only_a_breach_of_the_protocol_forfeits_and_that_outlasts_a_take_back() {
    let mut session = duel();
    session.play(Move::Pass).unwrap();
    let (before, due) = (session.to_save().unwrap(), Interrupt::when(&|| true));
    let slow = Failing(|interrupt| Ok(interrupt.check().map(|()| Move::Pass)?));
    assert!(matches!(session.play_bot(&slow, due), Err(TableError::Interrupted(_))));
    let broken = Failing(|_| Err("out of memory".into()));
    assert_eq!(
        session.play_bot(&broken, due).unwrap_err().to_string(),
        "bot failed: out of memory"
    );
    let illegal = Failing(|_| Ok("ax1a".parse()?));
    assert!(matches!(session.play_bot(&illegal, due), Err(TableError::Failed { .. })));
    assert_eq!(session.to_save().unwrap(), before);

    let rude = Failing(|_| Err(Fault::new(FaultKind::Garbage, "nonsense").into()));
    assert!(session.play_bot(&rude, due).unwrap().forfeit.is_some());
    session.take_back().unwrap();
    round(&mut session, &broken);
    assert_eq!(session.record().forfeits, [Seat(1)]);
}
