//! Max^n over moves and cards for any number of seats, with a transposition table.
//!
//! Nothing can be pruned, because every move that is as good as the best has a share in the result.

mod key;

use foldhash::HashMap;
use peace_env::{Interrupt, Move, MoveClass, Position, Seat, Status};
use smallvec::SmallVec;

use super::search::{Work, urgency};
use super::{PRECISION, Unsolved, cards_in_play, solve_until, table_of_survivors};
use key::{Key, MOST_CARDS, MOST_SEATS};

/// Chances and places that are closer than this are equal.
const EQUAL: f64 = 1e-9;

/// A legal move, and what follows from it in perfect play.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolvedMove {
    /// The move.
    pub mv: Move,
    /// The mover's chance to win.
    pub win_probability: f64,
    /// The mover's mean place, where 1 is the winner's.
    pub mean_place: f64,
    /// Each seat's chance to win, by seat number.
    pub win_chances: Vec<f64>,
}

impl SolvedMove {
    /// Whether a perfect player would as soon make this move as `best`.
    pub fn is_as_good_as(&self, best: &Self) -> bool {
        self.win_probability > best.win_probability - EQUAL
            && self.mean_place < best.mean_place + EQUAL
    }
}

/// Every legal move of a position with no main pile and two to eight players in, best first. Among
/// equals a move that takes a card comes first.
///
/// Each seat is taken to pick the move with its best chance to win; among equals, the one with its
/// best mean place; and among those, any legal move with equal odds. With three or more in, that is
/// one reasonable way to play among many.
///
/// It gives up after `max_nodes` positions, or when `interrupt` says so.
pub fn solve_crowded(
    position: &Position,
    max_nodes: u64,
    interrupt: Interrupt,
) -> Result<Vec<SolvedMove>, Unsolved> {
    if position.players_in() == 2 {
        let in_duel = |found| solved_in_duel(position, found);
        return Ok(solve_until(position, max_nodes, interrupt)?.into_iter().map(in_duel).collect());
    }
    let (table, seats) = table_of_survivors(position)?;
    match seats.len() {
        _ if cards_in_play(position) > MOST_CARDS => Err(Unsolved::TooLarge),
        ..=4 => Solver::<4>::new(max_nodes, interrupt).moves(position, &table, &seats),
        5..=MOST_SEATS => {
            Solver::<MOST_SEATS>::new(max_nodes, interrupt).moves(position, &table, &seats)
        }
        _ => Err(Unsolved::TooLarge),
    }
}

fn solved_in_duel(position: &Position, (mv, win_probability): (Move, f64)) -> SolvedMove {
    let chance = |seat| match seat == position.turn() {
        true => win_probability,
        false => f64::from(position[seat].is_in()) * (1.0 - win_probability),
    };
    let win_chances = position.rules().seats().map(chance).collect();
    SolvedMove { mv, win_probability, mean_place: 2.0 - win_probability, win_chances }
}

/// Each seat's chance to win and mean place.
type Outcome<const SEATS: usize> = [[f64; 2]; SEATS];

fn add<const SEATS: usize>(sum: &mut Outcome<SEATS>, weight: f64, outcome: &Outcome<SEATS>) {
    let figures = sum.as_flattened_mut().iter_mut().zip(outcome.as_flattened());
    figures.for_each(|(sum, figure)| *sum += weight * figure);
}

struct Solver<'a, const SEATS: usize> {
    /// For the seats that are in, in turn order from the mover.
    known: HashMap<Key, Outcome<SEATS>>,
    work: Work<'a>,
}

impl<'a, const SEATS: usize> Solver<'a, SEATS> {
    fn new(max_nodes: u64, interrupt: Interrupt<'a>) -> Self {
        Self { known: HashMap::default(), work: Work::new(max_nodes, interrupt) }
    }

    /// `table` is `position` with only its `seats`.
    fn moves(
        mut self,
        position: &Position,
        table: &Position,
        seats: &[Seat],
    ) -> Result<Vec<SolvedMove>, Unsolved> {
        let rounded = |figure: f64| (figure * PRECISION).round() / PRECISION;
        let mut moves = Vec::new();
        for at_table in table.legal_moves().iter() {
            let outcome = self.after(table, at_table)?;
            let mut win_chances = vec![0.0; position.rules().players()];
            for (seat, [chance, _]) in seats.iter().zip(outcome) {
                win_chances[seat.index()] = rounded(chance);
            }
            let mv = match at_table {
                Move::Attack { from, seat, slot } => {
                    Move::Attack { from, seat: seats[seat.index()], slot }
                }
                quiet => quiet,
            };
            let [win_probability, mean_place] = outcome[0].map(rounded);
            moves.push(SolvedMove { mv, win_probability, mean_place, win_chances });
        }
        moves.sort_by_key(|it| {
            let [loss, place] = [1.0 - it.win_probability, it.mean_place];
            let [loss, place] = [loss, place].map(|figure| (figure / EQUAL).round() as u64);
            (loss, place, position.class_of(it.mv).map(urgency))
        });
        Ok(moves)
    }

    fn after(&mut self, position: &Position, mv: Move) -> Result<Outcome<SEATS>, Unsolved> {
        let mut next = position.clone();
        next.begin(mv, |_| {}).map_err(|_| Unsolved::NotAnEndgame)?;
        self.outcome(&next)
    }

    fn outcome(&mut self, position: &Position) -> Result<Outcome<SEATS>, Unsolved> {
        self.work.enter()?;
        let mut outcome = [[0.0; 2]; SEATS];
        if let Some(cards) = position.possible_cards() {
            let mut next = position.clone();
            for (card, odds) in cards.odds() {
                next.clone_from(position);
                next.reveal(card, |_| {}).map_err(|_| Unsolved::NotAnEndgame)?;
                add(&mut outcome, odds, &self.outcome(&next)?);
            }
        } else {
            for (figures, player) in outcome.iter_mut().zip(position.players()) {
                let place = player.place().unwrap_or(0);
                *figures = [f64::from(place == 1), place as f64];
            }
            if let Status::Move(_) = position.status() {
                for (seat, figures) in still_in(position).zip(self.solved(position)?) {
                    outcome[seat] = figures;
                }
            }
        }
        self.work.leave();
        Ok(outcome)
    }

    /// For the seats that are in, from the mover on.
    fn solved(&mut self, position: &Position) -> Result<Outcome<SEATS>, Unsolved> {
        let key = Key::of(position);
        if let Some(known) = self.known.get(&key) {
            return Ok(*known);
        }
        let (by_seat, mut in_order) = (self.best(position)?, [[0.0; 2]; SEATS]);
        in_order.iter_mut().zip(still_in(position)).for_each(|(it, seat)| *it = by_seat[seat]);
        self.known.insert(key, in_order);
        Ok(in_order)
    }

    fn best(&mut self, position: &Position) -> Result<Outcome<SEATS>, Unsolved> {
        let (mover, mut moves) = (position.turn().index(), SmallVec::<[_; 12]>::new());
        for (_, mv, count) in classes(position) {
            let outcome = self.after(position, mv)?;
            // In a duel a sure win settles both seats' figures.
            if position.players_in() == 2 && outcome[mover][0] >= 1.0 {
                return Ok(outcome);
            }
            moves.push((count, outcome));
        }
        let most = moves.iter().map(|(_, it)| it[mover][0]).fold(0.0, f64::max);
        moves.retain(|(_, it)| it[mover][0] > most - EQUAL);
        let least = moves.iter().map(|(_, it)| it[mover][1]).fold(f64::MAX, f64::min);
        moves.retain(|(_, it)| it[mover][1] < least + EQUAL);
        let (all, mut mean) = (moves.iter().map(|it| it.0).sum::<f64>(), [[0.0; 2]; SEATS]);
        moves.iter().for_each(|(count, outcome)| add(&mut mean, count / all, outcome));
        Ok(mean)
    }
}

fn still_in(position: &Position) -> impl Iterator<Item = usize> {
    let seats = position.rules().seats_from(position.turn());
    seats.filter(|&seat| position[seat].is_in()).map(Seat::index)
}

/// Each class of legal move, with one of its moves and their number.
fn classes(position: &Position) -> SmallVec<[(Option<MoveClass>, Move, f64); 16]> {
    let mut classes = SmallVec::<[(_, _, f64); 16]>::new();
    for mv in position.legal_moves().iter() {
        let class = position.class_of(mv);
        match classes.iter_mut().find(|known| known.0 == class) {
            Some((.., count)) => *count += 1.0,
            None => classes.push((class, mv, 1.0)),
        }
    }
    classes.sort_by_key(|(class, ..)| class.map(urgency));
    classes
}
