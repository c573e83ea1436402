//! The inputs as sparse matrices with no padding, which is the least work for a learner.

use peace_env::{Position, View};

use super::Architecture;
use super::features::{MOVE_FEATURES, SEAT_FEATURES, TABLE_FEATURES};
use super::inputs::Inputs;
use crate::kernels::sparse::Nonzero;
use crate::styles::{STYLE_FEATURES, Styles};

/// A matrix in compressed sparse rows (CSR).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SparseMatrix {
    /// Where each row starts in the next two lists, and then their length.
    pub starts: Vec<i32>,
    /// The column of each entry.
    pub columns: Vec<i32>,
    /// The value of each entry.
    pub values: Vec<f32>,
    width: usize,
}

impl SparseMatrix {
    fn new(width: usize, rows: usize, entries_per_row: usize) -> Self {
        let (mut starts, entries) = (Vec::with_capacity(rows + 1), rows * entries_per_row);
        starts.push(0);
        Self {
            starts,
            columns: Vec::with_capacity(entries),
            values: Vec::with_capacity(entries),
            width,
        }
    }

    #[inline(always)]
    fn push_row(&mut self, entries: impl Iterator<Item = (usize, f32)> + Clone) {
        self.columns.extend(entries.clone().map(|(column, _)| column as i32));
        self.values.extend(entries.map(|(_, value)| value));
        self.starts.push(self.values.len().try_into().expect("a batch has under 2^31 entries"));
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The transpose, by which a gradient goes back through this matrix.
    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.width + 1];
        self.columns.iter().for_each(|&column| starts[column as usize + 1] += 1);
        (0..self.width).for_each(|column| starts[column + 1] += starts[column]);
        let (mut next, entries) = (starts.clone(), self.values.len());
        let (mut columns, mut values) = (vec![0; entries], vec![0.0; entries]);
        for (row, ends) in (0..).zip(self.starts.windows(2)) {
            let entries = ends[0] as usize..ends[1] as usize;
            for (&column, &value) in self.columns[entries.clone()].iter().zip(&self.values[entries])
            {
                let place = next[column as usize] as usize;
                next[column as usize] += 1;
                (columns[place], values[place]) = (row, value);
            }
        }
        Self { starts, columns, values, width: self.starts.len() - 1 }
    }
}

/// Lists of several lengths, and where they lie once they are padded to the longest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Padding {
    /// The length of the longest list, and at least 1.
    pub longest: usize,
    /// For each item, its place in `is_padding`.
    pub places: Vec<i64>,
    /// `[lists, longest]`
    pub is_padding: Vec<bool>,
}

impl Padding {
    fn new(lengths: &[usize]) -> Self {
        let longest = lengths.iter().copied().fold(1, usize::max);
        let (mut places, mut is_padding) = (Vec::new(), vec![true; lengths.len() * longest]);
        for (start, &length) in (0..).step_by(longest).zip(lengths) {
            places.extend(start as i64..(start + length) as i64);
            is_padding[start..][..length].fill(false);
        }
        Self { longest, places, is_padding }
    }
}

/// Positions at any tables. Each has a row for every seat that is in, in turn order from the mover.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SparseInputs {
    /// `[positions, TABLE_FEATURES]`
    pub table: SparseMatrix,
    /// `[rows, SEAT_FEATURES]`
    pub seats: SparseMatrix,
    /// `[rows, STYLE_FEATURES]`, and empty unless [`SparseInputs::with_styles`] has filled it.
    pub styles: Vec<f32>,
    /// `[rows, positions]`: it gives each row what its position has.
    pub spread: SparseMatrix,
    /// `[positions, rows]`: it gives the mean of each position's rows.
    pub means: SparseMatrix,
    /// The rows, by position.
    pub rows: Padding,
    /// The classes of move, by position.
    pub moves: Padding,
    /// For each position, the row of its mover.
    pub movers: Vec<i64>,
    /// For each row, those of the next seat that is in and of the one before.
    pub neighbours: Vec<[i64; 2]>,
    /// The number of rows that the positions with moves have.
    pub policy_rows: usize,
    /// For each move, its position.
    pub positions: Vec<i64>,
    /// For each move, the row of the attacked seat, or else of the mover.
    pub targets: Vec<i64>,
    /// For each move, its class, below [`MOVE_CLASSES`](super::MOVE_CLASSES).
    pub classes: Vec<i64>,
    /// `[moves, MOVE_FEATURES]`, and empty for an architecture that reads none.
    pub features: Vec<f32>,
}

impl SparseInputs {
    /// Only the first `policies` positions get their moves listed. They must wait for one.
    pub fn new(
        positions: &[&Position],
        policies: usize,
        architecture: Architecture,
        view: View,
    ) -> Self {
        let lengths: Vec<_> = positions.iter().map(|position| position.players_in()).collect();
        let (count, rows) = (positions.len(), lengths.iter().sum());
        let mut batch = Self {
            table: SparseMatrix::new(TABLE_FEATURES, count, TABLE_FEATURES / 2),
            seats: SparseMatrix::new(SEAT_FEATURES, rows, SEAT_FEATURES / 3),
            styles: Vec::new(),
            spread: SparseMatrix::new(count, rows, 1),
            means: SparseMatrix::new(rows, count, 4),
            rows: Padding::new(&lengths),
            moves: Padding::new(&[]),
            movers: Vec::new(),
            neighbours: Vec::with_capacity(rows),
            policy_rows: lengths.iter().take(policies).sum(),
            positions: Vec::new(),
            targets: Vec::new(),
            classes: Vec::new(),
            features: Vec::new(),
        };
        let (mut inputs, mut nonzero) = (Inputs::default(), Nonzero::new());
        let (mut moves, mut first) = (Vec::new(), 0);
        for (index, position) in positions.iter().enumerate() {
            inputs.clear();
            inputs.push(position, architecture, view);
            batch.table.push_row(nonzero.of(&inputs.tables[0], 0));
            for features in &inputs.seats {
                batch.seats.push_row(nonzero.of(features, 0));
                batch.spread.push_row([(index, 1.0)].into_iter());
            }
            let (rows, share) = (first..first + lengths[index], (lengths[index] as f32).recip());
            batch.means.push_row(rows.clone().map(|row| (row, share)));
            batch.movers.push(first as i64);
            let around = |step: usize| (first + step % rows.len()) as i64;
            let both = |step| [around(step + 1), around(step + rows.len() - 1)];
            batch.neighbours.extend((0..rows.len()).map(both));
            if index < policies {
                moves.push(inputs.choices.len());
                for choice in &inputs.choices {
                    batch.positions.push(index as i64);
                    batch.targets.push((first + usize::from(choice.row)) as i64);
                    batch.classes.push(choice.class.into());
                }
                inputs
                    .moves
                    .iter()
                    .for_each(|it| batch.features.extend_from_slice(&it[..MOVE_FEATURES]));
            }
            first = rows.end;
        }
        Self { moves: Padding::new(&moves), ..batch }
    }

    /// Adds what is known of the rivals in each of the same positions, if anything is.
    pub fn with_styles<'a>(
        mut self,
        known: impl IntoIterator<Item = (&'a Position, Option<&'a Styles>)>,
    ) -> Self {
        self.styles = vec![0.0; self.rows.places.len() * STYLE_FEATURES];
        let rows = self.styles.as_chunks_mut().0;
        for ((position, styles), &first) in known.into_iter().zip(&self.movers) {
            let Some(features) = styles.map(Styles::features) else { continue };
            let seats = position.rules().seats_from(position.turn());
            let seats = seats.filter(|&seat| position[seat].is_in());
            for (row, seat) in rows[first as usize..].iter_mut().zip(seats) {
                *row = features[seat.index()];
            }
        }
        self
    }
}
