//! A network with its weights.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use peace_env::{Position, Rng, View};

use crate::deepsets::{Network, StyleStates};
use crate::error::MAX_FILE_BYTES;
use crate::file::{self, Description};
use crate::{Evaluations, Evaluator, EvaluatorError, ModelError, Shape, Styles};

/// A policy-and-value network, as stored in one safetensors file.
#[derive(Clone)]
pub struct Model {
    description: Description,
    weights: Vec<f32>,
    network: Network,
    bytes: Vec<u8>,
    hash: String,
}

impl Model {
    /// The trained model inside this library.
    pub fn shipped() -> Arc<Self> {
        static SHIPPED: LazyLock<Arc<Model>> = LazyLock::new(|| {
            let model = Model::from_bytes(include_bytes!("../champion.safetensors"));
            Arc::new(model.expect("a test opens the shipped model"))
        });
        SHIPPED.clone()
    }

    /// The model that the first release shipped, with which its results can be repeated.
    pub fn first_release() -> Arc<Self> {
        static FIRST: LazyLock<Arc<Model>> = LazyLock::new(|| {
            let model = Model::from_bytes(include_bytes!("../first-release.safetensors"));
            Arc::new(model.expect("a test opens this model"))
        });
        FIRST.clone()
    }

    /// Reads a model file. A wrong or damaged one is refused with the reason.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(ModelError::Read)
            .and_then(|_| Self::from_bytes(&bytes))
            .map_err(|cause| ModelError::InFile { path: path.into(), cause: Box::new(cause) })
    }

    /// Like [`Model::load`], from a file's contents.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let (description, weights) = file::read(bytes)?;
        Ok(Self::assemble(description, weights, bytes.to_vec()))
    }

    /// An untrained model.
    pub fn random(shape: Shape, view: View, rng: &mut Rng) -> Self {
        Self::from_weights(shape, view, shape.random_weights(rng), serde_json::Value::Null)
            .expect("random weights are finite and fit their shape")
    }

    /// A model of your own training. `weights` lists the tensors in the order of [`Shape::tensors`],
    /// and `training` is stored with them.
    pub fn from_weights(
        shape: Shape,
        view: View,
        weights: Vec<f32>,
        training: serde_json::Value,
    ) -> Result<Self, ModelError> {
        let input_version = *shape.architecture().input_versions().end();
        let description = Description { input_version, shape, view, training };
        let bytes = file::write(&description, &weights)?;
        Ok(Self::assemble(description, weights, bytes))
    }

    fn assemble(description: Description, weights: Vec<f32>, bytes: Vec<u8>) -> Self {
        let network = Network::new(description.shape, &weights);
        Self { description, weights, network, hash: file::sha256(&bytes), bytes }
    }

    /// The inverse of [`Model::from_weights`].
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The contents of its file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The SHA-256 of its file, in hexadecimal.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// The name of its architecture, such as `deepsets`.
    pub fn architecture(&self) -> &str {
        self.shape().architecture().name()
    }

    /// The version of the architecture's inputs that it was trained on.
    pub fn input_version(&self) -> u32 {
        self.description.input_version
    }

    /// The same model in 32-bit floats throughout, to compare with another framework.
    ///
    /// Otherwise its dense layers are quantised to 16 bits where the CPU makes that faster.
    pub fn unquantised(&self) -> Self {
        Self { network: Network::unquantised(self.shape(), &self.weights), ..self.clone() }
    }

    /// Its size.
    pub fn shape(&self) -> Shape {
        self.description.shape
    }

    /// What it sees of a position.
    pub fn view(&self) -> View {
        self.description.view
    }

    /// What its trainer recorded, such as the configuration and the number of games.
    pub fn training(&self) -> &serde_json::Value {
        &self.description.training
    }

    /// Refuses a model whose values are not chances to win, before they are shown as such.
    pub fn check_values(&self) -> Result<(), ModelError> {
        let reward = self.training().pointer("/config/reward");
        if reward.is_some_and(|reward| reward == "place") {
            Err(ModelError::ForPlace)
        } else {
            Ok(())
        }
    }

    /// Each seat's chance to win, by seat number. The position may be in the middle of a move.
    pub fn win_chances(&self, position: &Position) -> Vec<f32> {
        thread_local!(static EVALUATIONS: RefCell<Evaluations> = RefCell::default());
        EVALUATIONS.with_borrow_mut(|evaluations| {
            self.evaluate([position], evaluations);
            evaluations.win_chances(0).to_vec()
        })
    }

    /// Replaces `evaluations` with those of `positions`. None depends on the others in its batch.
    pub fn evaluate(
        &self,
        positions: impl IntoIterator<Item = impl Borrow<Position>>,
        evaluations: &mut Evaluations,
    ) {
        evaluations.clear();
        self.network.evaluate(positions, self.view(), &StyleStates::default(), evaluations);
    }
}

impl Evaluator for Model {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        self.network.evaluate(positions.iter().copied(), self.view(), &StyleStates::default(), out);
        Ok(())
    }

    /// More are no faster, and their searches would crowd the cache.
    fn batch_size(&self) -> usize {
        8
    }

    fn reads_styles(&self) -> bool {
        self.shape().architecture().reads_styles()
    }

    fn adapted(&self, styles: &Styles) -> Option<Box<dyn Evaluator + '_>> {
        Some(Box::new(Adapted(self, self.network.embed_styles(styles)?)))
    }

    fn model_hash(&self) -> Option<String> {
        Some(self.hash.clone())
    }
}

/// A model that knows the styles of one game.
struct Adapted<'a>(&'a Model, StyleStates);

impl Evaluator for Adapted<'_> {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        let Self(model, styles) = self;
        model.network.evaluate(positions.iter().copied(), model.view(), styles, out);
        Ok(())
    }

    fn batch_size(&self) -> usize {
        self.0.batch_size()
    }

    fn model_hash(&self) -> Option<String> {
        self.0.model_hash()
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Model").field("shape", &self.shape()).field("hash", &self.hash).finish()
    }
}
