//! Help for a person at the table: hints with reasons, and a card counter.

mod odds;
mod point;
mod reason;
#[cfg(test)]
mod tests;

use peace_agents::{Analysis, Budget, analyze_batch};
use peace_arena::findings::{Prospect, least_gap};
use peace_env::{Card, Decision, Interrupt, Move, MoveClass, Position, Rank, Rng};
use peace_models::Evaluator;
use serde::{Deserialize, Serialize};

use crate::TableError;
use crate::narration::{Narrator, percent};

/// The search behind a hint.
pub const HINT_BUDGET: Budget = Budget::Sims(40_000);
const DEPTHS: [Budget; 3] = [Budget::Sims(400), Budget::Sims(4000), HINT_BUDGET];
/// Mean places that are closer than this are not worth a word.
const PLACE_GAP: f64 = 0.005;
/// What an exact figure assumes when three or more are in, as the end of a sentence.
pub const CROWDED_BASIS: &str =
    ", if everybody plays perfectly: to win, and failing that for place";

/// How far an analysis has been deepened, from 0. Any beyond the last is the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Depth(pub usize);

impl Depth {
    /// That of a hint.
    pub const FULL: Self = Self(DEPTHS.len() - 1);

    pub(crate) fn budget(self) -> Budget {
        DEPTHS[self.0.min(Self::FULL.0)]
    }

    pub(crate) fn is_full(self) -> bool {
        self.0 >= Self::FULL.0
    }
}

/// All that the coach says about a position. Its figures come from one search.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// Each seat's chance to win after the best move.
    pub win_chances: Vec<f64>,
    /// Whether those are the figures of perfect play.
    pub exact: bool,
    /// Whether no greater depth would change anything.
    pub settled: bool,
    /// `None` once the game is over.
    pub hint: Option<Hint>,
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
    depth: Depth,
    interrupt: Interrupt,
) -> Result<Advice, TableError> {
    let analysis = analyze(position, adviser, depth.budget(), interrupt)?;
    let (hint, exact) = (hint(position, narrator, &analysis), analysis.exact || position.is_over());
    let (settled, cards) = (exact || depth.is_full(), count_cards(position));
    Ok(Advice { win_chances: analysis.win_chances, exact, settled, hint, cards })
}

pub(crate) fn analyze(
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

/// The best move, and the best of those that do something else.
fn contenders(position: &Position, analysis: &Analysis) -> Option<(Prospect, Option<Prospect>)> {
    let best = analysis.moves.first()?;
    let class = position.class_of(best.mv);
    let other = analysis.moves.iter().find(|other| position.class_of(other.mv) != class);
    let prospect = |value| Prospect::of(position, value, analysis.exact);
    Some((prospect(best), other.map(prospect)))
}

/// Advice to the player to move, from an `analysis` of `position`.
pub fn hint(position: &Position, narrator: &Narrator, analysis: &Analysis) -> Option<Hint> {
    let (narrator, exact) = (narrator.addressing(position.turn()), analysis.exact);
    let (best, other) = contenders(position, analysis)?;
    let chance = |prospect: &Prospect| prospect.win_chances[position.turn().index()];
    let (mv, win_probability) = (best.mv, chance(&best));
    let runner_up = other.as_ref().map(|other| RunnerUp {
        mv: other.mv,
        action: narrator.describe(position, other.mv),
        gap: win_probability - chance(other),
    });
    let place = |mv| {
        analysis.moves.iter().find(|it| it.mv == mv).and_then(|it| it.mean_place).unwrap_or(0.0)
    };
    let (verdict, comparison) = match &runner_up {
        None if analysis.moves.len() == 1 => ("Best", "It is your only move.".into()),
        None => ("Best", "Your other moves come to the same.".into()),
        Some(RunnerUp { mv: other, action, gap })
            if *gap < least_gap(exact) && place(*other) > place(mv) + PLACE_GAP =>
        {
            ("Best", format!("To {action} wins as often, but gives a worse place."))
        }
        Some(RunnerUp { action, gap, .. }) if *gap < least_gap(exact) => {
            let how = if exact { "just" } else { "about" };
            ("A good move", format!("It is {how} as good to {action}."))
        }
        Some(RunnerUp { action, gap, .. }) => {
            ("Best", format!("The next best, to {action}, is {:.1} points worse.", 100.0 * gap))
        }
    };
    let action = narrator.describe(position, mv);
    let reason = explain(position, &narrator, &best, other.as_ref(), exact);
    let chance = format!("{}{}", if exact { "exactly " } else { "" }, percent(win_probability));
    let basis = if exact && position.players_in() > 2 { CROWDED_BASIS } else { "" };
    let text = format!(
        "{verdict} is to {action}. {reason} Your chance to win is {chance}{basis}. {comparison}"
    );
    Some(Hint { mv, win_probability, action, reason, runner_up, text })
}

/// Why the player to move should prefer `best` to `other`, said to that player.
pub(crate) fn explain(
    position: &Position,
    narrator: &Narrator,
    best: &Prospect,
    other: Option<&Prospect>,
    exact: bool,
) -> String {
    let narrator = narrator.addressing(position.turn());
    let points = point::in_favour(position, best, other, exact).into_iter();
    points.map(|point| reason::sentence(point, position, &narrator)).collect::<Vec<_>>().join(" ")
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
