//! Reading files of records.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::record::Versioned;
use crate::{Character, Record};

/// The longest game that the rules allow takes well under this.
const MAX_LINE_MIB: usize = 64;
const BOM: char = '\u{feff}';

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

/// The records of a JSON Lines stream, each with the line that it starts on. It stops after an error.
///
/// A byte-order mark, CRLF, blank lines and games that are spread over several lines are accepted.
#[derive(Debug)]
pub struct RecordReader<R> {
    input: R,
    /// How many lines have ended.
    line: usize,
    failed: bool,
}

impl<R: BufRead> RecordReader<R> {
    /// Reads from `input`, one game at a time.
    pub fn new(input: R) -> Self {
        Self { input, line: 0, failed: false }
    }

    fn read(&mut self) -> Result<Option<(usize, Record)>, ReadError> {
        loop {
            let (line, mut bytes) = (self.line + 1, Vec::new());
            self.read_on(&mut bytes, line, |_, _| Ok(()))?;
            if bytes.is_empty() {
                return Ok(None);
            }
            let mut parsed = match decode(&bytes, line)? {
                "" => continue,
                text => serde_json::from_str(text),
            };
            if parsed.as_ref().is_err_and(serde_json::Error::is_eof) {
                self.read_on(&mut bytes, line, read_rest_of_value)?;
                parsed = serde_json::from_str(decode(&bytes, line)?);
            }
            return match parsed {
                Ok(record) => Ok(Some((line, record))),
                Err(error) => Err(refusal(decode(&bytes, line)?, line, error, self.is_at_end())),
            };
        }
    }

    /// Adds what `read` takes, and the rest of that line, to the `bytes` of the game on `line`.
    fn read_on(
        &mut self,
        bytes: &mut Vec<u8>,
        line: usize,
        read: impl FnOnce(&mut dyn Read, &mut Vec<u8>) -> io::Result<()>,
    ) -> Result<(), ReadError> {
        let (limit, before) = (MAX_LINE_MIB << 20, bytes.len());
        let mut input = self.input.by_ref().take((limit + 1 - before) as u64);
        let result = read(&mut input, bytes).and_then(|()| match bytes.ends_with(b"\n") {
            true => Ok(0),
            false => input.read_until(b'\n', bytes),
        });
        self.line += bytes[before..].iter().filter(|&&byte| byte == b'\n').count();
        let last = self.line + 1;
        match result {
            // So ends a packed file whose writer was killed.
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                Err(ReadError::CutOff { line: last })
            }
            Err(cause) => Err(ReadError::Io { line: last, cause }),
            Ok(_) if bytes.len() > limit => Err(ReadError::TooLong { line }),
            Ok(_) => Ok(()),
        }
    }

    fn is_at_end(&mut self) -> bool {
        self.input.fill_buf().is_ok_and(|rest| rest.trim_ascii().is_empty())
    }
}

/// Reads until the JSON value that `bytes` begin ends, or goes wrong.
fn read_rest_of_value(input: &mut dyn Read, bytes: &mut Vec<u8>) -> io::Result<()> {
    struct Copying<'a>(&'a mut dyn Read, &'a mut Vec<u8>);
    impl Read for Copying<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer).inspect(|&length| self.1.extend(&buffer[..length]))
        }
    }
    let start = String::from_utf8_lossy(bytes).trim_start_matches(BOM).to_owned();
    let value = start.as_bytes().chain(Copying(input, bytes));
    match IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(value)) {
        Err(error) if error.is_io() => Err(error.into()),
        _ => Ok(()),
    }
}

fn decode(bytes: &[u8], line: usize) -> Result<&str, ReadError> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = line + bytes[..error.valid_up_to()].iter().filter(|&&it| it == b'\n').count();
        error.error_len().map_or(ReadError::CutOff { line }, |_| ReadError::Encoding { line })
    })?;
    Ok(text.trim_start_matches(BOM).trim_end())
}

/// Why `text`, which starts on `line`, is no record.
fn refusal(text: &str, line: usize, error: serde_json::Error, is_last: bool) -> ReadError {
    let runs_into_a_game =
        text.lines().skip(1).any(|next| serde_json::from_str::<Record>(next).is_ok());
    let is_object = text.trim_start().starts_with('{');
    if is_object && error.is_eof() && is_last && !runs_into_a_game {
        return ReadError::CutOff { line: line + error.line() - 1 };
    } else if is_object && (error.is_eof() || runs_into_a_game) {
        let column = text.find('\n').unwrap_or(text.len());
        return ReadError::Invalid { line, column, reason: "this game is cut off".into() };
    }
    // A newer format may have changed a key that comes before its name.
    let error = serde_json::from_str::<Versioned>(text)
        .err()
        .filter(|_| error.is_data() && is_object)
        .unwrap_or(error);
    // serde_json appends a place that counts from the start of this game.
    let (row, column, message) = (error.line(), error.column(), error.to_string());
    let mut reason = message.replace(&format!(" at line {row} column {column}"), "");
    if let Some(found) = Character::refused_in_json(text, &error) {
        reason += &format!(", at {found}");
    }
    if !is_object {
        reason += "; each line must be one game, as a JSON object, with no list around them";
    }
    ReadError::Invalid { line: line + row.saturating_sub(1), column, reason }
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
