//! A batch of positions on a device.

use peace_env::{Position, View};
use peace_models::Architecture;
use peace_models::deepsets::{MOVE_FEATURES, Padding, STYLE_FEATURES, SparseInputs, SparseMatrix};
use tch::kind::Element;
use tch::{Device, Kind, TchError, Tensor};

pub(crate) fn vector<T: Element>(numbers: &[T], device: Device) -> Result<Tensor, TchError> {
    Tensor::f_from_slice(numbers)?.f_to(device)
}

pub(crate) fn matrix<T: Element>(
    flat: &[T],
    columns: usize,
    device: Device,
) -> Result<Tensor, TchError> {
    vector(flat, device)?.f_view([(flat.len() / columns) as i64, columns as i64])
}

/// A [`SparseMatrix`].
#[derive(Debug)]
pub(crate) struct Sparse {
    starts: Tensor,
    columns: Tensor,
    values: Tensor,
}

impl Sparse {
    fn new(matrix: &SparseMatrix, device: Device) -> Result<Self, TchError> {
        Ok(Self {
            starts: vector(&matrix.starts, device)?,
            columns: vector(&matrix.columns, device)?,
            values: vector(&matrix.values, device)?,
        })
    }

    /// An embedding bag is this product, and far quicker than libtorch's sparse tensors.
    pub(crate) fn times(&self, dense: &Tensor) -> Result<Tensor, TchError> {
        const SUM: i64 = 0;
        let (Self { starts, columns, .. }, values) = (self, self.values.f_to_kind(dense.kind())?);
        Ok(Tensor::f_embedding_bag(dense, columns, starts, false, SUM, false, Some(values), true)?
            .0)
    }

    /// For each row here and each column of `dense`, the largest of the numbers that the row has
    /// entries for, and where it lies.
    pub(crate) fn maxima(&self, dense: &Tensor) -> Result<(Tensor, Tensor), TchError> {
        const MAX: i64 = 2;
        const NO_PADDING: i64 = -1;
        let (Self { starts, columns, .. }, no_weights) = (self, None::<Tensor>);
        // The public function need not find the places unless autograd wants them.
        let (maxima, _, _, places) = Tensor::f_internal_embedding_bag(
            dense, columns, starts, false, MAX, false, no_weights, true, NO_PADDING,
        )?;
        Ok((maxima, places.f_to_kind(Kind::Int64)?))
    }
}

/// Features by row, or their transpose, in the form that a device multiplies fastest.
#[derive(Debug)]
pub(crate) enum Features {
    Sparse(Sparse),
    /// A GPU goes through a bag's entries one by one, and a transpose has thousands in each.
    Dense(Tensor),
}

impl Features {
    fn new(matrix: &SparseMatrix, device: Device, is_dense: bool) -> Result<Self, TchError> {
        let sparse = Sparse::new(matrix, device)?;
        if !is_dense {
            return Ok(Self::Sparse(sparse));
        }
        let identity = Tensor::f_eye(matrix.width() as i64, (Kind::Float, device))?;
        sparse.times(&identity).map(Self::Dense)
    }

    /// `matrix` is what it was made from.
    fn transposed(&self, matrix: &SparseMatrix) -> Result<Self, TchError> {
        match self {
            Self::Sparse(it) => {
                Sparse::new(&matrix.transposed(), it.starts.device()).map(Self::Sparse)
            }
            Self::Dense(it) => it.f_tr().map(Self::Dense),
        }
    }

    pub(crate) fn times(&self, other: &Tensor) -> Result<Tensor, TchError> {
        match self {
            Self::Sparse(sparse) => sparse.times(other),
            Self::Dense(dense) => dense.f_to_kind(other.kind())?.f_mm(other),
        }
    }
}

/// The matrices of [`SparseInputs`], or their transposes.
#[derive(Debug)]
pub(crate) struct Matrices {
    pub(crate) table: Features,
    pub(crate) seats: Features,
    pub(crate) spread: Sparse,
    pub(crate) means: Sparse,
}

/// A [`Padding`].
#[derive(Debug)]
pub(crate) struct Lists {
    places: Tensor,
    is_padding: Tensor,
}

impl Lists {
    fn new(padding: &Padding, device: Device) -> Result<Self, TchError> {
        let is_padding = matrix(&padding.is_padding, padding.longest, device)?;
        Ok(Self { places: vector(&padding.places, device)?, is_padding })
    }

    /// `[lists, longest]`. Padding gets no probability, but a logarithm of 0 so that no product
    /// with it is NaN.
    pub(crate) fn log_softmax(&self, logits: &Tensor) -> Result<Tensor, TchError> {
        let size = [self.is_padding.numel() as i64];
        let padded = Tensor::f_full(size, f64::NEG_INFINITY, (Kind::Float, logits.device()))?;
        let padded = padded.f_scatter(0, &self.places, logits)?.f_view_as(&self.is_padding)?;
        padded.f_log_softmax(1, Kind::Float)?.f_masked_fill(&self.is_padding, 0.0)
    }
}

/// The network's input. Its fields are those of [`SparseInputs`].
#[derive(Debug)]
pub struct Batch {
    inputs: SparseInputs,
    pub(crate) matrices: Matrices,
    pub(crate) styles: Option<Tensor>,
    pub(crate) rows: Lists,
    pub(crate) moves: Lists,
    pub(crate) movers: Tensor,
    neighbours: Tensor,
    pub(crate) policies: i64,
    pub(crate) policy_rows: i64,
    pub(crate) positions: Tensor,
    pub(crate) targets: Tensor,
    pub(crate) classes: Tensor,
    pub(crate) features: Tensor,
}

impl Batch {
    /// The policy is wanted for the first `policies` positions, which must wait for a move.
    pub fn new(
        positions: &[&Position],
        policies: usize,
        architecture: Architecture,
        view: View,
        device: Device,
    ) -> Result<Self, TchError> {
        Self::of(SparseInputs::new(positions, policies, architecture, view), policies, device)
    }

    /// The same from inputs that were made for so many `policies`.
    pub fn of(inputs: SparseInputs, policies: usize, device: Device) -> Result<Self, TchError> {
        Self::in_form(inputs, policies, device, device != Device::Cpu)
    }

    pub(crate) fn in_form(
        inputs: SparseInputs,
        policies: usize,
        device: Device,
        is_dense: bool,
    ) -> Result<Self, TchError> {
        let styles = (!inputs.styles.is_empty()).then_some(&inputs.styles);
        Ok(Self {
            matrices: Matrices {
                table: Features::new(&inputs.table, device, is_dense)?,
                seats: Features::new(&inputs.seats, device, is_dense)?,
                spread: Sparse::new(&inputs.spread, device)?,
                means: Sparse::new(&inputs.means, device)?,
            },
            styles: styles.map(|styles| matrix(styles, STYLE_FEATURES, device)).transpose()?,
            rows: Lists::new(&inputs.rows, device)?,
            moves: Lists::new(&inputs.moves, device)?,
            movers: vector(&inputs.movers, device)?,
            neighbours: matrix(inputs.neighbours.as_flattened(), 2, device)?,
            policies: policies as i64,
            policy_rows: inputs.policy_rows as i64,
            positions: vector(&inputs.positions, device)?,
            targets: vector(&inputs.targets, device)?,
            classes: vector(&inputs.classes, device)?,
            features: matrix(&inputs.features, MOVE_FEATURES, device)?,
            inputs,
        })
    }

    /// The permutation that gives each row its neighbours' numbers, and its inverse. They move
    /// `RING_RUN` numbers at a time, of which a row has `runs`.
    pub(crate) fn ring(&self, runs: usize) -> Result<[Tensor; 2], TchError> {
        let numbers = Tensor::f_arange(runs as i64, (Kind::Int64, self.neighbours.device()))?;
        let order = |side: i64| {
            let sides = numbers.f_add_scalar(side)?.f_remainder(2)?;
            let rows = self.neighbours.f_index_select(1, &sides)?;
            rows.f_mul_scalar(runs as i64)?.f_add(&numbers)?.f_view(-1)
        };
        Ok([order(0)?, order(1)?])
    }

    pub(crate) fn transposes(&self) -> Result<Matrices, TchError> {
        let (Self { inputs, matrices, .. }, device) = (self, self.movers.device());
        Ok(Matrices {
            table: matrices.table.transposed(&inputs.table)?,
            seats: matrices.seats.transposed(&inputs.seats)?,
            spread: Sparse::new(&inputs.spread.transposed(), device)?,
            means: Sparse::new(&inputs.means.transposed(), device)?,
        })
    }
}
