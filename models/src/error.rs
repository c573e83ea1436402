//! Why a model was refused.

use std::path::PathBuf;

pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;

/// Why a model was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum ModelError {
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<ModelError> },
    #[error("it cannot be read: {0}")]
    Read(std::io::Error),
    #[error("a model file has at most {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it is not a whole safetensors file ({0})")]
    NotSafetensors(String),
    #[error("it is a safetensors file, but not a Peace model")]
    Foreign,
    #[error("its {what} is {found}, and this release reads {known}; a newer release may read it")]
    Version { what: &'static str, found: String, known: String },
    #[error("{0}")]
    Shape(String),
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("this model was trained for place, so it has no chances to win; it can play as policy")]
    ForPlace,
}
