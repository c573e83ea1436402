//! Help for a person at the table: hints with reasons, and a card counter.

mod reason;
#[cfg(test)]
mod tests;

use peace_env::{Card, Move, Position, Rank};
use serde::Serialize;

use crate::narration::{Narrator, percent};

/// A smaller gap between two moves would be written as 0.0 points.
const SMALLEST_GAP: f64 = 0.0005;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Hint {
    #[serde(rename = "move")]
    pub(crate) mv: Move,
    pub(crate) win_probability: f64,
    pub(crate) action: String,
    pub(crate) reason: String,
    /// The best move that does something else, if there is one.
    pub(crate) runner_up: Option<RunnerUp>,
    /// All of the above, as sentences.
    pub(crate) text: String,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RunnerUp {
    #[serde(rename = "move")]
    pub(crate) mv: Move,
    pub(crate) action: String,
    /// How much less its chance to win is.
    pub(crate) gap: f64,
}

/// Advice to the player to move. `moves` holds each legal move's chance to win, best first.
pub(crate) fn hint(
    position: &Position,
    narrator: &Narrator,
    moves: &[(Move, f64)],
) -> Option<Hint> {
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

/// Where the cards of one rank are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct RankCount {
    pub(crate) rank: Rank,
    /// In the main pile or face down.
    pub(crate) unseen: usize,
    pub(crate) face_up: usize,
    /// By seat, next decks included.
    pub(crate) in_decks: Vec<usize>,
    pub(crate) casualties: usize,
}

/// What a perfect memory knows between two turns, from two to ace.
pub(crate) fn count_cards(position: &Position) -> Vec<RankCount> {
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
