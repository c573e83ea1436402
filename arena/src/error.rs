//! Why games could not be played or judged.

use std::io;
use std::path::{Path, PathBuf};

use peace_agents::SpecError;
use peace_env::{AgentError, IllegalMove, Interrupted, Move, RecordError};
use peace_models::EvaluatorError;

/// Why a match or a review ended early, or could not be set up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum ArenaError {
    /// `cause` is the agent's own error, unchanged.
    #[error("{agent} failed in game {game}: {cause}")]
    Agent { agent: String, game: u64, cause: AgentError },
    #[error("{agent} chose {mv} in game {game}, which is illegal: {cause}")]
    IllegalMove { agent: String, game: u64, mv: Move, cause: IllegalMove },
    #[error("{agent} gave {answers} answers to a batch of {decisions} decisions")]
    BatchLength { agent: String, decisions: usize, answers: usize },
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("{0}")]
    Invalid(String),
    #[error("the games were cancelled")]
    Cancelled,
    /// This is the evaluator's own error, unchanged.
    #[error("the network failed: {0}")]
    Evaluator(EvaluatorError),
    #[error(transparent)]
    Spec(#[from] SpecError),
    #[error(transparent)]
    File(#[from] FileError),
}

impl ArenaError {
    pub(crate) fn of_evaluator(cause: EvaluatorError) -> Self {
        if cause.is::<Interrupted>() { Self::Cancelled } else { Self::Evaluator(cause) }
    }
}

/// Why a match cannot use a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum FileError {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("{0} exists; --force replaces it")]
    Exists(PathBuf),
    #[error("there is no file or folder {0:?}")]
    Missing(PathBuf),
    #[error("{0} holds no model (a .safetensors file)")]
    NoModels(PathBuf),
    #[error("{0}: a spec cannot name a path that is not UTF-8")]
    NotUtf8(PathBuf),
    #[error("{0} is not a match's progress, or its first line is damaged")]
    NotProgress(PathBuf),
    #[error("{path} has the format {found:?}, but a match resumes from {known:?}")]
    OtherFormat { path: PathBuf, found: String, known: &'static str },
    #[error("{path} is damaged: {reason}")]
    Damaged { path: PathBuf, reason: String },
    #[error("{0} no longer holds the games that this match wrote to it")]
    RecordsReplaced(PathBuf),
    #[error(
        "{path} ends in games that this match must play again, together with {others} other \
         line(s); move those lines to another file first"
    )]
    RecordsMixed { path: PathBuf, others: u64 },
}

impl FileError {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { path: path.into(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }
}
