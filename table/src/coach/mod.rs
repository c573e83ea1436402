//! Help for a person at the table: hints with reasons, and a card counter.

mod reason;
#[cfg(test)]
mod tests;

use peace_agents::{Analysis, Budget, analyze_batch};
use peace_env::{Card, Decision, Interrupt, Move, MoveClass, Position, Rank, Rng};
use peace_models::Evaluator;
use serde::Serialize;

use crate::TableError;
use crate::narration::{Narrator, percent};

/// The search behind a hint.
pub const HINT_BUDGET: Budget = Budget::Sims(40_000);
/// The live chances are asked for after every turn.
const OUTLOOK_BUDGET: Budget = Budget::Sims(400);
/// A smaller gap between two moves would be written as 0.0 points.
const SMALLEST_GAP: f64 = 0.0005;

/// The answer to a request for a hint.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// Each seat's chance to win after the best move.
    pub win_chances: Vec<f64>,
    /// `None` once the game is over.
    pub hint: Option<Hint>,
}

/// What the coach shows without being asked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outlook {
    /// Each seat's chance to win, from a short search.
    pub win_chances: Vec<f64>,
    /// The card count.
    pub cards: Vec<RankCount>,
}

/// The best move, and why.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hint {
    /// The move.
    #[serde(rename = "move")]
    pub mv: Move,
    /// All that follows, as sentences.
    pub text: String,
    win_probability: f64,
    action: String,
    reason: String,
    /// The best move that does something else, if there is one.
    runner_up: Option<RunnerUp>,
}

#[derive(Clone, Debug, Serialize)]
struct RunnerUp {
    #[serde(rename = "move")]
    mv: Move,
    action: String,
    /// How much less its chance to win is.
    gap: f64,
}

/// Searches for the best move with the network `adviser`. Asking twice gives the same answer.
pub fn advise(
    position: &Position,
    narrator: &Narrator,
    adviser: &dyn Evaluator,
    interrupt: Interrupt,
) -> Result<Advice, TableError> {
    let Analysis { moves, win_chances, .. } = analyze(position, adviser, HINT_BUDGET, interrupt)?;
    let moves: Vec<_> = moves.iter().map(|value| (value.mv, value.win_probability)).collect();
    Ok(Advice { win_chances, hint: hint(position, narrator, &moves) })
}

/// The chances as the network `adviser` sees them at a glance, and the card count.
pub fn outlook(
    position: &Position,
    adviser: &dyn Evaluator,
    interrupt: Interrupt,
) -> Result<Outlook, TableError> {
    let win_chances = analyze(position, adviser, OUTLOOK_BUDGET, interrupt)?.win_chances;
    Ok(Outlook { win_chances, cards: count_cards(position) })
}

fn analyze(
    position: &Position,
    adviser: &dyn Evaluator,
    budget: Budget,
    interrupt: Interrupt,
) -> Result<Analysis, TableError> {
    let mut rng = Rng::new(0);
    let decision = Decision::new(position, &mut rng).with_interrupt(interrupt);
    let analyses = analyze_batch(adviser, budget, &mut [decision]);
    Ok(analyses.map_err(|cause| TableError::of_thinker("the adviser", cause))?.remove(0))
}

/// Advice to the player to move. `moves` holds each legal move's chance to win, best first.
pub fn hint(position: &Position, narrator: &Narrator, moves: &[(Move, f64)]) -> Option<Hint> {
    let narrator = narrator.addressing(position.turn());
    let &(mv, win_probability) = moves.first()?;
    let class = position.class_of(mv)?;
    let runner_up = moves.iter().find(|&&(other, _)| position.class_of(other) != Some(class)).map(
        |&(mv, chance)| RunnerUp {
            mv,
            action: narrator.describe(position, mv),
            gap: win_probability - chance,
        },
    );
    let comparison = match &runner_up {
        None if moves.len() == 1 => "It is your only move.".into(),
        None => "Your other moves come to the same.".into(),
        Some(RunnerUp { action, gap, .. }) if *gap < SMALLEST_GAP => {
            format!("It is just as good to {action}.")
        }
        Some(RunnerUp { action, gap, .. }) => {
            format!("The next best, to {action}, is {:.1} points worse.", 100.0 * gap)
        }
    };
    let action = narrator.describe(position, mv);
    let reason = reason::of(position, &narrator, mv, class);
    let chance = percent(win_probability);
    let text =
        format!("Best is to {action}. {reason} Your chance to win is {chance}. {comparison}");
    Some(Hint { mv, win_probability, action, reason, runner_up, text })
}

/// What `mv` does, told to the player to move. `None` if it is illegal.
pub(crate) fn explain(position: &Position, narrator: &Narrator, mv: Move) -> Option<String> {
    let class = position.class_of(mv)?;
    Some(reason::of(position, &narrator.addressing(position.turn()), mv, class))
}

/// How an attack's first round comes out, in the order in which attacks are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The attacker beats the defender.
    Win,
    /// They are of one rank.
    Tie,
    /// The attacker is face down.
    Unknown,
    /// The defender beats the attacker.
    Loss,
}

impl Outcome {
    /// `None` unless `mv` is a legal attack.
    pub fn of(position: &Position, mv: Move) -> Option<Self> {
        match position.class_of(mv)? {
            MoveClass::Win(..) => Some(Self::Win),
            MoveClass::Tie(..) => Some(Self::Tie),
            MoveClass::Blind(..) => Some(Self::Unknown),
            MoveClass::Loss(..) => Some(Self::Loss),
            _ => None,
        }
    }
}

/// Where the cards of one rank are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RankCount {
    /// The rank.
    pub rank: Rank,
    /// In the main pile or face down.
    pub unseen: usize,
    /// In the zones.
    pub face_up: usize,
    /// By seat, next decks included.
    pub in_decks: Vec<usize>,
    /// Out of play.
    pub casualties: usize,
}

/// What a perfect memory knows between two turns, from two to ace.
pub fn count_cards(position: &Position) -> Vec<RankCount> {
    let players = || position.players().iter();
    let count = |rank| RankCount {
        rank,
        unseen: position.unseen().count(rank),
        face_up: players().map(|player| player.zone().count(Card::FaceUp(rank))).sum(),
        in_decks: players()
            .map(|player| player.deck().count(rank) + player.next_deck().count(rank))
            .collect(),
        casualties: position.casualties().count(rank),
    };
    Rank::ALL.map(count).into()
}
