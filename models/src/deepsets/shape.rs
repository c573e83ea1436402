//! The network's size, and the tensors that it is made of.

use std::ops::RangeInclusive;

use peace_env::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::features::{FIRST_FEATURES, MOVE_FEATURES, SEAT_FEATURES, TABLE_FEATURES};
use super::inputs::MOVE_CLASSES;
use crate::ModelError;
use crate::kernels::LANE;
use crate::styles::STYLE_FEATURES;

const MAX_WIDTH: usize = 512;
const MAX_BLOCKS: usize = 12;

/// The hidden units for each seat's style.
pub(crate) const STYLE_WIDTH: usize = 32;

/// Which inputs a network reads, and how. [`Tensors`] has the formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Architecture {
    /// The first one.
    #[default]
    Deepsets,
    /// It reads canonical ranks and features of each move, and learns from fewer games.
    Deepsets2,
    /// A seat also reads its neighbours. It takes the rivals' [`Styles`](crate::Styles), and predicts
    /// their moves and every place.
    Deepsets3,
}

impl Architecture {
    pub(crate) const ALL: [Self; 3] = [Self::Deepsets, Self::Deepsets2, Self::Deepsets3];

    /// Its name in a model file and in a configuration.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deepsets => "deepsets",
            Self::Deepsets2 => "deepsets2",
            Self::Deepsets3 => "deepsets3",
        }
    }

    /// The versions of the inputs that its models can have. New models get the last.
    pub fn input_versions(self) -> RangeInclusive<u32> {
        match self {
            Self::Deepsets => 1..=2,
            Self::Deepsets2 | Self::Deepsets3 => 3..=3,
        }
    }

    /// Whether it reads [`Styles`](crate::Styles) and predicts places.
    pub fn reads_styles(self) -> bool {
        self == Self::Deepsets3
    }

    pub(crate) fn is_first(&self) -> bool {
        *self == Self::Deepsets
    }

    /// The hidden units for each move. Predicting the rivals' moves as well takes more.
    fn move_width(self) -> usize {
        if self.reads_styles() { 64 } else { 32 }
    }
}

/// A network's architecture and size. The default takes about 100,000 multiply-adds for a position
/// with four seats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Shape {
    width: usize,
    blocks: usize,
    #[serde(skip_serializing_if = "Architecture::is_first")]
    architecture: Architecture,
}

#[derive(Deserialize)]
struct Unchecked {
    width: usize,
    blocks: usize,
    #[serde(default)]
    architecture: Architecture,
}

impl TryFrom<Unchecked> for Shape {
    type Error = ModelError;

    fn try_from(shape: Unchecked) -> Result<Self, ModelError> {
        Ok(Self::new(shape.width, shape.blocks)?.with_architecture(shape.architecture))
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self { width: 64, blocks: 2, architecture: Architecture::Deepsets }
    }
}

/// One matrix of weights, stored row by row.
#[derive(Clone, Debug)]
pub struct Tensor {
    /// Its name in the model file.
    pub name: String,
    /// Rows and columns.
    pub size: [usize; 2],
    /// The standard deviation of its weights before training.
    spread: f32,
}

impl Tensor {
    /// The number of weights.
    pub fn weights(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Whether it turns the seats' states into answers, rather than making those states.
    pub fn is_head(&self) -> bool {
        self.is_output() || self.name.starts_with("move.")
    }

    /// Whether it is a last layer, which gives logits.
    pub fn is_output(&self) -> bool {
        ["value", "place"].contains(&self.name.as_str()) || self.name.starts_with("policy.")
    }
}

/// Something for each of the network's tensors. With `h` a seat's state:
///
/// ```text
/// h     = relu(table features * table + seat features * seat + s)
/// s     = relu(style features * style[0]) * style[1]                0 without styles
/// h    += f(h * own + n * ring + [mean of all h, g] * context + bias) * out    for each block
/// value = softmax over the seats of h . value
/// place = softmax over the seats of h . place
/// ```
///
/// In `deepsets`, `f` is `relu` and `g` is the mover's `h`. In the others, `f(x)` is the square of
/// `x` clamped from 0 to [`CLAMP`], and `g` is the maximum of all `h`.
///
/// Only `deepsets3` has `style`, `ring` and `place`. `n` takes [`RING_RUN`] numbers at a time, in
/// turn from the `h` of the next seat that is in and from that of the one before. `place` gives each
/// seat's share of the [place reward](peace_env::Reward::Place) that is still to be paid.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the formulas above document the fields")]
pub struct Tensors<T> {
    pub table: T,
    pub seat: T,
    pub style: Option<[T; 2]>,
    /// Each block's `own`, `context`, `bias` and `out`.
    pub blocks: Vec<[T; 4]>,
    /// Each block's `ring`, or none.
    pub rings: Vec<T>,
    pub value: T,
    pub place: Option<T>,
    pub policy: PolicyHead<T>,
}

/// So many numbers in a row come from one neighbour.
pub const RING_RUN: usize = LANE;

/// The squared hidden units are clamped to this, so that squaring cannot overflow.
pub const CLAMP: f32 = 8.0;

/// The tensors that give a move's logit. A pass or a flip has the mover as its target.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the formulas document the fields")]
pub enum PolicyHead<T> {
    /// `target[class] . target's h + mover[class] . mover's h + bias[class]`, in `deepsets`.
    Classes { target: T, mover: T, bias: T },
    /// `relu(move features * features + target's h * target + mover's h * mover) . out`, in the others.
    Moves { features: T, target: T, mover: T, out: T },
}

impl Shape {
    /// `width` numbers describe each seat (a multiple of 16, up to 512), refined by 1 to 12 blocks.
    pub fn new(width: usize, blocks: usize) -> Result<Self, ModelError> {
        if !(1..=MAX_WIDTH).contains(&width) || !width.is_multiple_of(LANE) {
            let cause =
                format!("width must be a multiple of {LANE} up to {MAX_WIDTH}, not {width}");
            return Err(ModelError::Shape(cause));
        }
        if !(1..=MAX_BLOCKS).contains(&blocks) {
            return Err(ModelError::Shape(format!(
                "blocks must be 1 to {MAX_BLOCKS}, not {blocks}"
            )));
        }
        Ok(Self { width, blocks, ..Self::default() })
    }

    /// The same size of another architecture.
    pub fn with_architecture(self, architecture: Architecture) -> Self {
        Self { architecture, ..self }
    }

    /// By default [`Architecture::Deepsets`].
    pub fn architecture(self) -> Architecture {
        self.architecture
    }

    /// How many numbers describe each seat.
    pub fn width(self) -> usize {
        self.width
    }

    /// The number of residual blocks.
    pub fn blocks(self) -> usize {
        self.blocks
    }

    /// Calls `make` for each tensor, in the order of a flat list of weights.
    pub fn map_tensors<T>(self, mut make: impl FnMut(Tensor) -> T) -> Tensors<T> {
        let mut tensor =
            |name: &str, size, spread| make(Tensor { name: name.into(), size, spread });
        let (width, move_width) = (self.width, self.architecture.move_width());
        let reads_styles = self.architecture.reads_styles();
        let unit = (width as f32).sqrt().recip();
        let embedding = if self.architecture.is_first() { 1.0 } else { 0.3 };
        Tensors {
            table: tensor("embed.table", [TABLE_FEATURES, width], 0.1 * embedding),
            seat: tensor("embed.seat", [SEAT_FEATURES, width], 0.15 * embedding),
            style: reads_styles.then(|| {
                [
                    tensor("style.in", [STYLE_FEATURES, STYLE_WIDTH], 0.08),
                    tensor("style.out", [STYLE_WIDTH, width], 0.02),
                ]
            }),
            blocks: (0..self.blocks)
                .map(|block| {
                    [
                        tensor(&format!("block.{block}.own"), [width, width], unit),
                        tensor(&format!("block.{block}.context"), [2 * width, width], 0.6 * unit),
                        tensor(&format!("block.{block}.bias"), [1, width], 0.0),
                        tensor(&format!("block.{block}.out"), [width, width], 0.5 * unit),
                    ]
                })
                .collect(),
            rings: (0..self.blocks)
                .filter(|_| reads_styles)
                .map(|block| tensor(&format!("block.{block}.ring"), [width, width], 0.5 * unit))
                .collect(),
            value: tensor("value", [1, width], 0.2 * unit),
            place: reads_styles.then(|| tensor("place", [1, width], 0.2 * unit)),
            policy: match self.architecture {
                Architecture::Deepsets => PolicyHead::Classes {
                    target: tensor("policy.target", [MOVE_CLASSES, width], 0.05 * unit),
                    mover: tensor("policy.mover", [MOVE_CLASSES, width], 0.05 * unit),
                    bias: tensor("policy.bias", [1, MOVE_CLASSES], 0.0),
                },
                _ => PolicyHead::Moves {
                    features: tensor("move.features", [MOVE_FEATURES, move_width], 0.12),
                    target: tensor("move.target", [width, move_width], 0.5 * unit),
                    mover: tensor("move.mover", [width, move_width], 0.5 * unit),
                    out: tensor("policy.out", [1, move_width], 0.15),
                },
            },
        }
    }

    /// The tensors in the order of a flat list of weights.
    pub fn tensors(self) -> Vec<Tensor> {
        let mut tensors = Vec::new();
        self.map_tensors(|tensor| tensors.push(tensor));
        tensors
    }

    /// Each tensor with its part of `weights`, which must be long enough.
    pub fn split<T>(self, mut weights: &[T]) -> impl Iterator<Item = (Tensor, &[T])> {
        self.tensors().into_iter().map(move |tensor| {
            let part = weights.split_off(..tensor.weights()).expect("the length fits the shape");
            (tensor, part)
        })
    }

    /// The tensors of a model that reads `input_version` of the features.
    pub fn tensors_of_version(self, input_version: u32) -> Vec<Tensor> {
        let mut tensors = self.tensors();
        if input_version == 1 {
            tensors.iter_mut().zip(FIRST_FEATURES).for_each(|(tensor, rows)| tensor.size[0] = rows);
        }
        tensors
    }

    /// `numbers` has one for each weight of such a model. Adds zeros for the later features.
    pub fn upgrade(self, input_version: u32, mut numbers: &[f32]) -> Result<Vec<f32>, ModelError> {
        let old = self.tensors_of_version(input_version);
        let (needed, given) = (old.iter().map(Tensor::weights).sum::<usize>(), numbers.len());
        if given != needed {
            return Err(ModelError::Shape(format!("{needed} weights are needed, not {given}")));
        }
        let mut upgraded = Vec::with_capacity(needed);
        for (old, new) in old.iter().zip(self.tensors()) {
            upgraded.extend(numbers.split_off(..old.weights()).expect("the length was checked"));
            upgraded.resize(upgraded.len() + new.weights() - old.weights(), 0.0);
        }
        Ok(upgraded)
    }

    pub(crate) fn random_weights(self, rng: &mut Rng) -> Vec<f32> {
        let mut weights = Vec::new();
        for tensor in self.tensors() {
            let limit = tensor.spread * 3_f32.sqrt();
            weights.extend((0..tensor.weights()).map(|_| limit * rng.random_range(-1.0..1.0)));
        }
        weights
    }
}
