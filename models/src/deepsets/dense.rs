//! The inputs as arrays of fixed shape, which is how other frameworks want them.

use peace_env::ndarray::{Array2, Array3, aview1, s};
use peace_env::{Position, Rules, View};

use super::Architecture;
use super::features::{MOVE_FEATURES, SEAT_FEATURES, TABLE_FEATURES};
use super::inputs::{Inputs, MOVE_CLASSES};
use crate::evaluations::MAX_LOGIT;

/// Positions at one size of table. Seats go in turn order from the mover, and those that are out
/// keep their place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DenseInputs {
    /// `[positions, TABLE_FEATURES]`
    pub table: Array2<f32>,
    /// `[positions, players, SEAT_FEATURES]`
    pub seats: Array3<f32>,
    /// `[positions, players]`
    pub is_in: Array2<bool>,
    /// `[positions, actions]`: an action's target seat times [`MOVE_CLASSES`], plus its class.
    pub classes: Array2<i64>,
    /// `[positions, actions]`: added to that class's logit, so that its actions share its
    /// probability evenly and an illegal action has none.
    pub offsets: Array2<f32>,
    /// `[positions, actions, MOVE_FEATURES]`, for an architecture that reads them.
    pub moves: Option<Array3<f32>>,
}

impl DenseInputs {
    /// # Panics
    /// If a position has another number of players than `rules`.
    pub fn new(
        rules: Rules,
        positions: &[Position],
        architecture: Architecture,
        view: View,
    ) -> Self {
        let (count, players) = (positions.len(), rules.players());
        let mut dense = Self {
            table: Array2::zeros((count, TABLE_FEATURES)),
            seats: Array3::zeros((count, players, SEAT_FEATURES)),
            is_in: Array2::default((count, players)),
            classes: Array2::zeros((count, rules.actions())),
            offsets: Array2::from_elem((count, rules.actions()), -MAX_LOGIT),
            moves: (!architecture.is_first())
                .then(|| Array3::zeros((count, rules.actions(), MOVE_FEATURES))),
        };
        let mut inputs = Inputs::default();
        for (index, position) in positions.iter().enumerate() {
            assert_eq!(position.rules().players(), players, "the tables differ in size");
            inputs.clear();
            inputs.push(position, architecture, view);
            let Inputs { tables, rows, seats, choices, .. } = &inputs;
            let distance =
                |row: usize| (rows[row].seat.index() + players - position.turn().index()) % players;
            dense.table.row_mut(index).assign(&aview1(&tables[0][..TABLE_FEATURES]));
            for (row, features) in seats.iter().enumerate() {
                let mut values = dense.seats.slice_mut(s![index, distance(row), ..]);
                values.assign(&aview1(&features[..SEAT_FEATURES]));
                dense.is_in[[index, distance(row)]] = true;
            }
            for (number, choice) in choices.iter().enumerate() {
                let class = distance(choice.row.into()) * MOVE_CLASSES + usize::from(choice.class);
                let offset = -(position.actions_like(choice.mv).count() as f32).ln();
                for action in position.actions_like(choice.mv) {
                    dense.classes[[index, action]] = class as i64;
                    dense.offsets[[index, action]] = offset;
                    if let Some(moves) = &mut dense.moves {
                        let features = aview1(&inputs.moves[number][..MOVE_FEATURES]);
                        moves.slice_mut(s![index, action, ..]).assign(&features);
                    }
                }
            }
        }
        dense
    }
}
