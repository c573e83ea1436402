//! Rust's errors as Python's exceptions.

use std::fmt::Display;
use std::io;
use std::path::Path;

use peace_arena::{ArenaError, FileError};
use peace_env::{AgentError, EnvError, Move};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    peace_rl,
    IllegalActionError,
    PyValueError,
    "An action that the rules do not allow, or a number that is no action."
);

/// A traceback goes to a terminal, and a message may quote anybody's text.
#[pyfunction]
pub(crate) fn shown(message: &str) -> String {
    message.split('\n').map(peace_host::printable).collect::<Vec<_>>().join("\n")
}

pub(crate) fn invalid(cause: impl Display) -> PyErr {
    PyValueError::new_err(shown(&cause.to_string()))
}

/// The `OSError` of its kind, with the file's name.
pub(crate) fn from_file(path: &Path) -> impl Fn(io::Error) -> PyErr {
    move |cause| io::Error::new(cause.kind(), shown(&format!("{}: {cause}", path.display()))).into()
}

/// An exception that Python code raised comes back as itself. Any other cause becomes `message`.
pub(crate) fn from_agent(cause: AgentError, message: String) -> PyErr {
    cause
        .downcast::<PyErr>()
        .map_or_else(|_| PyRuntimeError::new_err(shown(&message)), |raised| *raised)
}

pub(crate) fn from_env(error: EnvError) -> PyErr {
    let message = error.to_string();
    let error = match error {
        EnvError::InEnv { cause, .. } => *cause,
        other => other,
    };
    match error {
        EnvError::Illegal { .. } | EnvError::OutOfRange { .. } => {
            IllegalActionError::new_err(message)
        }
        EnvError::Opponent { cause, .. } => from_agent(cause, message),
        EnvError::NeedsReset => PyRuntimeError::new_err(message),
        _ => invalid(message),
    }
}

pub(crate) fn from_arena(error: ArenaError) -> PyErr {
    let message = error.to_string();
    match error {
        ArenaError::Agent { cause, .. } => from_agent(cause, message),
        ArenaError::Invalid(_) => invalid(message),
        ArenaError::File(FileError::Exists(path)) => {
            let advice = "it exists; remove it, or name another file";
            from_file(&path)(io::Error::new(io::ErrorKind::AlreadyExists, advice))
        }
        _ => PyRuntimeError::new_err(shown(&message)),
    }
}

/// The answers to a batch that failed as a whole. The arena reports the first.
pub(crate) fn all_failed(raised: PyErr, count: usize) -> Vec<Result<Move, AgentError>> {
    let others = std::iter::repeat_with(|| Err("its batch failed".into()));
    std::iter::once(Err(raised.into())).chain(others).take(count).collect()
}
