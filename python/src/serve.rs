//! The bot protocol over Python's streams, whose waiting Ctrl-C can interrupt.

use std::io::{self, BufReader, Read, Write};

use peace_agents::bot::{self, ServeError};
use peace_env::Rng;
use pyo3::prelude::*;

use crate::agent::Agent;
use crate::errors::{from_agent, invalid};

/// A buffered binary stream.
struct Stream<'py>(Bound<'py, PyAny>);

impl Read for Stream<'_> {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.call_method1("read1", (buffer.len(),)).map_err(io::Error::other)?;
        buffer.write(&bytes.extract::<Vec<u8>>().map_err(io::Error::other)?)
    }
}

impl Write for Stream<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.call_method1("write", (bytes,)).map(|_| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.call_method0("flush").map(drop).map_err(io::Error::other)
    }
}

#[pyfunction]
pub(crate) fn serve(
    agent: &Agent,
    requests: Bound<PyAny>,
    replies: Bound<PyAny>,
    seed: u64,
) -> PyResult<()> {
    let (requests, replies) = (BufReader::new(Stream(requests)), Stream(replies));
    bot::serve(&*agent.agent, requests, replies, &mut Rng::new(seed)).map_err(|error| {
        let message = error.to_string();
        match error {
            ServeError::Agent { cause, .. } => from_agent(cause, message),
            ServeError::Read(cause) | ServeError::Write(cause) => cause.into(),
            _ => invalid(message),
        }
    })
}
