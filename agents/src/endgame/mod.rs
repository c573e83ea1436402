//! The exact solvers for positions with no main pile, under any house rule: [`solve`] for a duel,
//! and [`solve_crowded`] for more players.
//!
//! The duel solver tries one move of each class, and stops as soon as a player shows a card that
//! beats all that the other could ever hold. An endgame with far too many cards gets a twentieth of
//! an agent's budget, which is enough if it is lopsided. One with more than 15 cards of a rank in
//! play is not tried.
//!
//! ```
//! use peace_agents::endgame::solve;
//! use peace_env::Position;
//!
//! let position: Position = serde_json::from_str(
//!     r#"{"rules": {"players": 2}, "turn": 0, "main": 0,
//!         "casualties": "2223333444455556666777788889999TTTTJJJQQQQKKKAAAA",
//!         "seats": [{"zone": "--?"}, {"zone": "J-?"}]}"#,
//! )?;
//! assert_eq!(solve(&position, 1000)?[0].1, 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod crowded;
mod key;
mod search;

use peace_env::{Interrupt, Move, MoveClass, Position, Seat, Status};

pub use crowded::{SolvedMove, solve_crowded};
use search::{Search, WIN, urgency};

/// Sums in another order differ by less than one part in this.
const PRECISION: f64 = 1e12;

/// Why [`solve`] has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum Unsolved {
    #[error("an endgame has no main pile and a player to move, and a duel has two players left")]
    NotAnEndgame,
    #[error("the endgame takes more work than was allowed")]
    TooLarge,
}

/// Every legal move with the mover's chance to win when both sides play perfectly, best first.
/// Among equals a move that takes a card comes first.
///
/// It gives up after `max_nodes` positions, which is the same point on every machine.
pub fn solve(position: &Position, max_nodes: u64) -> Result<Vec<(Move, f64)>, Unsolved> {
    solve_until(position, max_nodes, Interrupt::default())
}

/// Like [`solve`], and `interrupt` makes it give up too.
pub fn solve_until(
    position: &Position,
    max_nodes: u64,
    interrupt: Interrupt,
) -> Result<Vec<(Move, f64)>, Unsolved> {
    let (duel, mut search) = (duel(position)?, Search::new(max_nodes, interrupt));
    let mut moves = Vec::new();
    for mv in position.legal_moves().iter() {
        let score = search.score_move(&duel, in_duel(mv), -WIN, WIN)?;
        moves.push((mv, ((score + WIN) / (2.0 * WIN) * PRECISION).round() / PRECISION));
    }
    moves.sort_by_key(|&(mv, _)| position.class_of(mv).map(urgency));
    moves.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(moves)
}

/// The first of the legal moves in `preferred` than which no other is better. This takes less work
/// than [`solve`], because a move only has to be shown to be no better.
///
/// A sure win is not dragged out: it goes on by taking a card if it can.
pub(crate) fn best_move(
    position: &Position,
    preferred: impl Iterator<Item = Move> + Clone,
    max_nodes: u64,
    interrupt: Interrupt,
) -> Result<Move, Unsolved> {
    let (duel, mut search) = (duel(position)?, Search::new(max_nodes, interrupt));
    let (mut best, mut to_beat) = (None, -WIN);
    for mv in preferred.clone() {
        let score = search.score_move(&duel, in_duel(mv), to_beat, WIN)?;
        if score >= WIN {
            let mut takes =
                preferred.filter(|&mv| matches!(position.class_of(mv), Some(MoveClass::Win(..))));
            let still_wins = |&mv: &Move| {
                let score = search.score_move(&duel, in_duel(mv), WIN - 1.0 / PRECISION, WIN);
                score.is_ok_and(|score| score >= WIN)
            };
            return Ok(takes.find(still_wins).unwrap_or(mv));
        } else if best.is_none() || score > to_beat {
            (best, to_beat) = (Some(mv), score + 1.0 / PRECISION);
        }
    }
    best.ok_or(Unsolved::NotAnEndgame)
}

/// The part of `nodes` that is worth spending on `position`, so that giving up is cheap.
///
/// The work about doubles with each card in a duel. Far past what `nodes` can do, only a lopsided
/// one is solved, and that takes very little. With more players nothing is pruned, and so none is.
pub(crate) fn allowance(position: &Position, nodes: u64) -> u64 {
    let (cards, doublings) = (cards_in_play(position), nodes.max(1).ilog2() as usize);
    match position.players_in() {
        ..=2 if cards > doublings + 4 => nodes / 20,
        3.. if 3 * cards > 2 * doublings => 0,
        _ => nodes,
    }
}

fn cards_in_play(position: &Position) -> usize {
    52 * position.rules().decks() - position.casualties().len()
}

pub(crate) fn is_endgame(position: &Position) -> bool {
    let to_move = matches!(position.status(), Status::Move(_));
    to_move && position.players_in() == 2 && position.main_pile() == 0
}

/// The same endgame at a table of only those who are in, with seat 0 to move, and their own seats.
/// It is cheaper to copy and to read.
fn table_of_survivors(position: &Position) -> Result<(Position, Vec<Seat>), Unsolved> {
    let is_open = matches!(position.status(), Status::Move(_)) && position.main_pile() == 0;
    let mut setup = is_open.then(|| position.to_setup()).flatten().ok_or(Unsolved::NotAnEndgame)?;
    let rules = position.rules();
    let left: Vec<_> =
        rules.seats_from(position.turn()).filter(|&it| position[it].is_in()).collect();
    setup.seats = left.iter().map(|seat| setup.seats[seat.index()].clone()).collect();
    setup.turn = Seat(0);
    setup.rules = rules.with_players(left.len()).map_err(|_| Unsolved::NotAnEndgame)?;
    Ok((Position::try_from(&setup).map_err(|_| Unsolved::NotAnEndgame)?, left))
}

fn duel(position: &Position) -> Result<Position, Unsolved> {
    if !is_endgame(position) {
        return Err(Unsolved::NotAnEndgame);
    }
    let (duel, _) = table_of_survivors(position)?;
    key::fits(&duel).then_some(duel).ok_or(Unsolved::TooLarge)
}

fn in_duel(mv: Move) -> Move {
    match mv {
        Move::Attack { from, slot, .. } => Move::Attack { from, seat: Seat(1), slot },
        other => other,
    }
}
