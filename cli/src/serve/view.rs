//! What the page is told about a game. It is made from the record alone, which has no hidden card.

use peace_env::{Event, Move, MoveClass, Position, Replay, Rules, Seat, Setup};
use serde::Serialize;

use super::error::ApiResult;
use super::table::{Occupant, Table};
use crate::narration::{Line, Narrator};

/// A game as it is listed.
#[derive(Serialize)]
pub(super) struct Summary {
    id: String,
    pub(super) updated: u64,
    rules: Rules,
    seats: Vec<Occupant>,
    turns: usize,
    places: Option<Vec<usize>>,
    forfeits: Vec<Seat>,
}

impl Summary {
    pub(super) fn new(id: String, table: &Table) -> Self {
        let narrator = table.narrator();
        let record = &table.record;
        let mut seats = table.seats.clone();
        // Equal names are told apart as they are in the log.
        for (seat, occupant) in record.rules.seats().zip(&mut seats) {
            occupant.name = narrator.name(seat).into();
        }
        Self {
            id,
            updated: table.updated,
            rules: record.rules,
            seats,
            turns: record.turns.len(),
            places: record.places.clone(),
            forfeits: record.forfeits.clone(),
        }
    }
}

/// One turn, with all that is needed to show it.
#[derive(Serialize)]
pub(super) struct Step {
    seat: Seat,
    #[serde(rename = "move")]
    mv: Move,
    events: Vec<Event>,
    lines: Vec<Line>,
    after: Option<Setup>,
}

/// Every turn after the first `skipped`, which the narrator still hears.
pub(super) fn steps(replay: &Replay, mut narrator: Narrator, skipped: usize) -> Vec<Step> {
    let afters = replay.turns.iter().skip(1).map(|turn| &turn.before).chain([&replay.end]);
    let mut steps = Vec::new();
    for (index, (turn, after)) in replay.turns.iter().zip(afters).enumerate() {
        let lines = narrator.tell(&turn.events, after);
        if index >= skipped {
            let (seat, events) = (turn.before.turn(), turn.events.clone());
            steps.push(Step { seat, mv: turn.mv, events, lines, after: after.to_setup() });
        }
    }
    steps
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Win,
    Tie,
    Loss,
    /// The attacker is face down.
    Unknown,
}

#[derive(Serialize)]
struct LegalMove {
    #[serde(rename = "move")]
    mv: Move,
    outcome: Option<Outcome>,
}

fn legal_moves(position: &Position) -> Vec<LegalMove> {
    let outcome = |mv| match position.class_of(mv)? {
        MoveClass::Win(..) => Some(Outcome::Win),
        MoveClass::Tie(..) => Some(Outcome::Tie),
        MoveClass::Loss(..) => Some(Outcome::Loss),
        MoveClass::Blind(..) => Some(Outcome::Unknown),
        _ => None,
    };
    position.legal_moves().iter().map(|mv| LegalMove { mv, outcome: outcome(mv) }).collect()
}

#[derive(Serialize)]
pub(super) struct GameView {
    #[serde(flatten)]
    summary: Summary,
    revision: u64,
    /// The seed gives the hidden cards away, so it is told only at the end. It is text because
    /// JavaScript rounds large numbers.
    seed: Option<String>,
    start: Option<Setup>,
    position: Option<Setup>,
    legal: Vec<LegalMove>,
    /// Why the seat to move may not pass.
    pass_refusal: Option<String>,
    can_take_back: bool,
    steps: Vec<Step>,
}

impl GameView {
    /// The page already has the first `known` turns.
    pub(super) fn new(id: String, table: &Table, known: usize) -> ApiResult<Self> {
        let replay = table.replay()?;
        let (position, narrator) = (&replay.end, table.narrator());
        Ok(Self {
            summary: Summary::new(id, table),
            revision: table.revision,
            seed: position.is_over().then(|| table.seed.to_string()),
            start: replay.turns.first().map_or(position, |turn| &turn.before).to_setup(),
            position: position.to_setup(),
            legal: legal_moves(position),
            pass_refusal: position
                .check(Move::Pass)
                .err()
                .map(|why| narrator.refusal(position, why)),
            can_take_back: table.last_choice(&replay).is_some(),
            steps: steps(&replay, narrator, known),
        })
    }
}
