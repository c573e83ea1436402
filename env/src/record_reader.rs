//! Reading files of records, a game a line.

use std::io::{self, BufRead, Read};

use crate::Record;
use crate::record::Versioned;

/// The longest game that the rules allow takes well under this.
const MAX_LINE_MIB: usize = 64;

/// Why a line of a record file could not be read. Lines and columns count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum ReadError {
    #[error("line {line}: {cause}")]
    Io { line: usize, cause: io::Error },
    #[error("line {line} is longer than the limit of {MAX_LINE_MIB} MiB")]
    TooLong { line: usize },
    #[error("line {line} is not UTF-8 text; save the file as UTF-8")]
    Encoding { line: usize },
    #[error("line {line}, column {column}: {reason}")]
    Invalid { line: usize, column: usize, reason: String },
    /// The games before it are whole, so a caller may warn and carry on.
    #[error("line {line}, the last, is cut off")]
    CutOff { line: usize },
}

/// The records of a JSON Lines stream, each with its line number. It stops after an error.
///
/// A byte-order mark, CRLF and blank lines are accepted.
#[derive(Debug)]
pub struct RecordReader<R> {
    input: R,
    line: usize,
    failed: bool,
}

impl<R: BufRead> RecordReader<R> {
    /// Reads from `input`, one line at a time.
    pub fn new(input: R) -> Self {
        Self { input, line: 0, failed: false }
    }

    fn read(&mut self) -> Result<Option<(usize, Record)>, ReadError> {
        let limit = MAX_LINE_MIB << 20;
        loop {
            self.line += 1;
            let (line, mut bytes) = (self.line, Vec::new());
            let mut limited = self.input.by_ref().take(limit as u64 + 1);
            match limited
                .read_until(b'\n', &mut bytes)
                .map_err(|cause| ReadError::Io { line, cause })?
            {
                0 => return Ok(None),
                length if length > limit => return Err(ReadError::TooLong { line }),
                _ => {}
            }
            let text = str::from_utf8(&bytes).map_err(|error| match error.error_len() {
                None => ReadError::CutOff { line },
                Some(_) => ReadError::Encoding { line },
            })?;
            let text = text.trim_start_matches('\u{feff}').trim_end();
            if !text.is_empty() {
                return parse(text, line, || self.is_at_end()).map(|record| Some((line, record)));
            }
        }
    }

    fn is_at_end(&mut self) -> bool {
        self.input.fill_buf().is_ok_and(|rest| rest.trim_ascii().is_empty())
    }
}

fn parse(text: &str, line: usize, is_last: impl FnOnce() -> bool) -> Result<Record, ReadError> {
    serde_json::from_str(text).map_err(|error| {
        if error.is_eof() && is_last() {
            return ReadError::CutOff { line };
        }
        // A newer format may have changed a key that comes before its name.
        let error = serde_json::from_str::<Versioned>(text)
            .err()
            .filter(|_| error.is_data() && text.starts_with('{'))
            .unwrap_or(error);
        // serde_json appends a place that counts from the start of this line.
        let column = error.column();
        let message = error.to_string();
        let reason =
            message.strip_suffix(&format!(" at line 1 column {column}")).unwrap_or(&message);
        let hint = if !text.starts_with('{') {
            "; each line must be one game, as a JSON object"
        } else if error.is_eof() {
            "; each game must be on one line"
        } else {
            ""
        };
        ReadError::Invalid { line, column, reason: format!("{reason}{hint}") }
    })
}

impl<R: BufRead> Iterator for RecordReader<R> {
    type Item = Result<(usize, Record), ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let result = self.read();
        self.failed = result.is_err();
        result.transpose()
    }
}
