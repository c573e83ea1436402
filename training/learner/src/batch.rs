//! Positions as tensors. The seats of all positions form one list of rows, so table sizes mix.

use peace_env::{Position, View};
use peace_models::deepsets::{Feature, Inputs, MOVE_CLASSES, SEAT_FEATURES, TABLE_FEATURES};
use tch::{Device, Kind, TchError, Tensor};

/// libtorch compiles a bfloat16 kernel for each size of matrix, so rows come in multiples of this.
const ROW_STEP: usize = 64;

/// Places in a flat tensor, for lists of several lengths padded to one.
#[derive(Debug)]
pub(crate) struct Padded {
    /// `[lists, longest]`; a padded place is 0.
    pub(crate) places: Tensor,
    /// True where a place is padding.
    pub(crate) is_padding: Tensor,
}

/// `[lists, longest]`, with `padding` after the shorter lists. It has at least one column.
pub(crate) fn pad<T: tch::kind::Element + Copy>(
    lists: &[Vec<T>],
    padding: T,
    device: Device,
) -> Result<Tensor, TchError> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0).max(1);
    let mut flat = vec![padding; lists.len() * longest];
    for (row, list) in flat.chunks_exact_mut(longest).zip(lists) {
        row[..list.len()].copy_from_slice(list);
    }
    matrix(&flat, longest, device)
}

pub(crate) fn matrix<T: tch::kind::Element>(
    flat: &[T],
    columns: usize,
    device: Device,
) -> Result<Tensor, TchError> {
    let size = [(flat.len() / columns) as i64, columns as i64];
    Tensor::f_from_slice(flat)?.f_view(size)?.f_to(device)
}

impl Padded {
    fn new(lists: &[Vec<i64>], device: Device) -> Result<Self, TchError> {
        let places = pad(lists, -1, device)?;
        Ok(Self { is_padding: places.f_lt(0)?, places: places.f_clamp_min(0)? })
    }
}

/// The network's input.
#[derive(Debug)]
pub struct Batch {
    /// `[positions, TABLE_FEATURES]`
    pub(crate) table: Tensor,
    /// `[rows, SEAT_FEATURES]`
    pub(crate) seats: Tensor,
    /// `[rows]`: each row's position.
    pub(crate) position_of_row: Tensor,
    /// `[positions]`: the mover's row.
    pub(crate) first_row: Tensor,
    /// `[positions, 1]`: one over the number of rows.
    pub(crate) row_share: Tensor,
    /// Each position's rows by seat number; a seat that is out is padding.
    pub(crate) rows_by_seat: Padded,
    /// The moves of each position that wants a policy, within `[rows, MOVE_CLASSES]`.
    pub(crate) moves_by_target: Padded,
    /// The same moves within `[positions, MOVE_CLASSES]`.
    pub(crate) moves_by_mover: Tensor,
}

impl Batch {
    /// Each position comes with whether its policy is wanted, which needs it to wait for a move.
    pub fn new<'a>(
        positions: impl Iterator<Item = (&'a Position, bool)>,
        view: View,
        device: Device,
    ) -> Result<Self, TchError> {
        let mut inputs = Inputs::default();
        let (mut by_target, mut by_mover) = (Vec::new(), Vec::new());
        for (index, (position, wants_policy)) in positions.enumerate() {
            inputs.push(position, view);
            let span = &inputs.spans[index];
            let choices = inputs.choices[span.choices.clone()].iter();
            let place = |row: usize, class: u8| (row * MOVE_CLASSES + usize::from(class)) as i64;
            if wants_policy {
                let target = |row: u8| span.rows.start + usize::from(row);
                by_target.push(choices.clone().map(|it| place(target(it.row), it.class)).collect());
                by_mover.push(choices.map(|it| place(index, it.class)).collect());
            }
        }
        let Inputs { spans, rows, features, .. } = &inputs;
        let (mut position_of_row, mut rows_by_seat) = (Vec::new(), Vec::new());
        for (index, span) in spans.iter().enumerate() {
            position_of_row.resize(span.rows.end, index as i64);
            let by_seat = rows_by_seat.push_mut(vec![-1; span.players]);
            span.rows.clone().for_each(|row| by_seat[rows[row].seat.index()] = row as i64);
        }
        let first_row: Vec<_> = spans.iter().map(|span| span.rows.start as i64).collect();
        let row_share: Vec<_> = spans.iter().map(|span| (span.rows.len() as f32).recip()).collect();
        let table = spans.iter().map(|span| &features[span.features.clone()]);
        let seats = rows.iter().map(|row| &features[row.features.clone()]);
        Ok(Self {
            table: dense(table, TABLE_FEATURES, device)?,
            seats: dense(seats, SEAT_FEATURES, device)?,
            position_of_row: Tensor::f_from_slice(&position_of_row)?.f_to(device)?,
            first_row: Tensor::f_from_slice(&first_row)?.f_to(device)?,
            row_share: matrix(&row_share, 1, device)?,
            rows_by_seat: Padded::new(&rows_by_seat, device)?,
            moves_by_target: Padded::new(&by_target, device)?,
            moves_by_mover: pad(&by_mover, 0, device)?,
        })
    }

    /// The rows that fill it up belong to one more position, of which no answer is asked.
    pub(crate) fn in_half_precision(self) -> Result<Self, TchError> {
        let (positions, rows) = (self.table.size()[0], self.seats.size()[0]);
        let spare = (rows as usize).next_multiple_of(ROW_STEP) as i64 - rows;
        let half = |matrix: Tensor, spare| {
            matrix.f_to_kind(Kind::BFloat16)?.f_constant_pad_nd([0, 0, 0, spare])
        };
        Ok(Self {
            table: half(self.table, 1)?,
            seats: half(self.seats, spare)?,
            row_share: half(self.row_share, 1)?,
            position_of_row: self.position_of_row.f_pad(
                [0, spare],
                "constant",
                positions as f64,
            )?,
            first_row: self.first_row.f_constant_pad_nd([0, 1])?,
            ..self
        })
    }
}

fn dense<'a>(
    rows: impl ExactSizeIterator<Item = &'a [Feature]>,
    columns: usize,
    device: Device,
) -> Result<Tensor, TchError> {
    let mut flat = vec![0.0_f32; rows.len() * columns];
    for (row, features) in flat.chunks_exact_mut(columns).zip(rows) {
        features.iter().for_each(|feature| row[feature.index as usize] += feature.value);
    }
    matrix(&flat, columns, device)
}
