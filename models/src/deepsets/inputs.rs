//! A batch of positions as the network reads them.

use std::ops::Range;

use peace_env::{Move, MoveClass, Position, Rank, Seat, View};

use super::features::{Encoder, Feature, seats_in};

/// Pass, flip, and a win, tie, loss or blind attack with each rank.
pub const MOVE_CLASSES: usize = 2 + 4 * Rank::COUNT;

/// A seat that is still in. A position's rows go in turn order, from the mover.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// The seat's number.
    pub seat: Seat,
    /// Its features, in [`Inputs::features`].
    pub features: Range<usize>,
}

/// A class of legal move.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The class's first move.
    pub mv: Move,
    /// The attacked seat's row within its position; 0 for a pass or a flip.
    pub row: u8,
    /// Below [`MOVE_CLASSES`].
    pub class: u8,
}

/// Where one position lies in the lists of [`Inputs`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The size of the table, counting seats that are out.
    pub players: usize,
    /// The features of the whole table.
    pub features: Range<usize>,
    /// Its rows.
    pub rows: Range<usize>,
    /// Its choices; none unless it waits for a move.
    pub choices: Range<usize>,
}

/// Encoded positions. The lists keep their memory from batch to batch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inputs {
    /// One for each position.
    pub spans: Vec<Span>,
    /// The rows of all positions.
    pub rows: Vec<Row>,
    /// The choices of all positions.
    pub choices: Vec<Choice>,
    /// The features of all tables and rows, followed by spare room.
    pub features: Vec<Feature>,
}

impl Inputs {
    /// Forgets every position.
    pub fn clear(&mut self) {
        self.spans.clear();
        self.rows.clear();
        self.choices.clear();
    }

    /// Adds `position`, with only what `view` shows of it.
    pub fn push(&mut self, position: &Position, view: View) {
        let (first_row, first_choice) = (self.rows.len(), self.choices.len());
        let encoder = Encoder::new(position, view);
        let start = self.rows.last().map_or(0, |row| row.features.end);
        let features = start..encoder.write_table(&mut self.features, start);
        let mut end = features.end;
        let mut row_of = [0; peace_env::Rules::MAX_PLAYERS];
        for (row, seat) in seats_in(position).enumerate() {
            let features = end..encoder.write_seat(seat, row, &mut self.features, end);
            end = features.end;
            row_of[seat.index()] = row as u8;
            self.rows.push(Row { seat, features });
        }
        position.for_each_class(|class, mv| {
            let (kind, seat, rank) = match class {
                MoveClass::Win(seat, rank) => (0, seat, rank),
                MoveClass::Tie(seat, rank) => (1, seat, rank),
                MoveClass::Loss(seat, rank) => (2, seat, rank),
                MoveClass::Blind(seat, rank) => (3, seat, rank),
                _ => {
                    return self.choices.push(Choice {
                        mv,
                        row: 0,
                        class: (mv == Move::Flip).into(),
                    });
                }
            };
            let class = (2 + kind * Rank::COUNT + rank.index()) as u8;
            self.choices.push(Choice { mv, row: row_of[seat.index()], class });
        });
        self.spans.push(Span {
            players: position.rules().players(),
            features,
            rows: first_row..self.rows.len(),
            choices: first_choice..self.choices.len(),
        });
    }
}
