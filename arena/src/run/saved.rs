//! The file that a match resumes from: a line that says which match it is, a line of sums, and a
//! line for a tournament's pairs.
//!
//! Settings are stored by name, and one that is missing has its default, so a file still resumes
//! after a new rule is added to the game.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use peace_host::Text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::plan::Plan;
use crate::sums::Sums;
use crate::{ArenaError, FileError, Format, Schedule, Tally};

const FORMAT: &str = "peace-match/1";
const LIMIT_MIB: usize = 1024;
/// Enough for the longest specs of the most agents.
const HEADER_BYTES: u64 = 16 << 20;

/// How far a record file had got.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Mark {
    pub(super) bytes: u64,
    pub(super) tail_sha256: String,
    /// Whether the match went on writing after this. The first release does not say.
    pub(super) playing: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    format: String,
    pub(super) seed: u64,
    pub(super) plan: Plan,
    pub(super) records: Option<Mark>,
    sums_sha256: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    head_to_head_sha256: Option<String>,
}

pub(super) struct Saved {
    pub(super) header: Header,
    rest: String,
    path: PathBuf,
}

impl Saved {
    pub(super) fn text(seed: u64, plan: &Plan, records: Option<Mark>, sums: &Sums) -> Vec<u8> {
        let mut text = Vec::new();
        let sums_sha256 = match &sums.simulation {
            Some(tally) => add_line(&mut text, tally),
            None => add_line(&mut text, &sums.tables),
        };
        let pairs = Some(&sums.head_to_head).filter(|pairs| !pairs.is_empty());
        let head_to_head_sha256 = pairs.map(|pairs| add_line(&mut text, pairs));
        let (format, plan, mut first_line) = (FORMAT.into(), plan.clone(), Vec::new());
        add_line(
            &mut first_line,
            &Header { format, seed, plan, records, sums_sha256, head_to_head_sha256 },
        );
        text.splice(..0, first_line);
        text
    }

    /// `None` if there is no such file yet, or it is empty.
    pub(super) fn read(path: &Path) -> Result<Option<Self>, FileError> {
        if !path.metadata().is_ok_and(|found| found.len() > 0) {
            return Ok(None);
        }
        let mut text = File::open(path).and_then(Text::new).map_err(FileError::reading(path))?;
        // The header comes first, so that a large file of another kind is refused unread.
        let start = &mut serde_json::Deserializer::from_reader(text.by_ref().take(HEADER_BYTES));
        let header = serde_json::Value::deserialize(start).unwrap_or_default();
        let path = path.to_owned();
        match header["format"].as_str() {
            Some(FORMAT) => {}
            Some(other) => {
                return Err(FileError::OtherFormat { path, found: other.into(), known: FORMAT });
            }
            None => return Err(FileError::NotProgress(path)),
        }
        let header = Header::deserialize(header).map_err(|cause| damaged(&path, cause))?;
        let rest = text.read_whole(LIMIT_MIB).map_err(FileError::reading(&path))?;
        Ok(Some(Self { header, rest, path }))
    }

    /// The sums, if they are those of `schedule`, which has `plan`.
    pub(super) fn into_sums(self, schedule: &Schedule, plan: &Plan) -> Result<Sums, ArenaError> {
        let Self { header, rest, path } = &self;
        if let Some(difference) = header.plan.difference(plan) {
            let reason =
                format!("{} is the progress of another match; {difference}", path.display());
            return Err(ArenaError::Invalid(reason));
        }
        let (mut sums, rest) = (Sums::default(), &mut rest.as_str());
        if schedule.request.format == Format::Simulation {
            sums.simulation = Some(take_line(rest, &header.sums_sha256, path)?);
        } else {
            // The first release has a tally here for each of a tournament's pairs too.
            let tallies: Vec<Tally> = take_line(rest, &header.sums_sha256, path)?;
            for (stage, tally) in (0..schedule.stages()).zip(tallies) {
                sums.add(schedule, stage, tally);
            }
        }
        if let Some(sha256) = &header.head_to_head_sha256 {
            sums.head_to_head = take_line(rest, sha256, path)?;
        }
        if !sums.fit(schedule) {
            return Err(damaged(path, "its sums are not of the match that it describes").into());
        }
        Ok(sums)
    }
}

/// Returns the checksum of the line.
fn add_line(text: &mut Vec<u8>, value: &impl Serialize) -> String {
    let start = text.len();
    serde_json::to_writer(&mut *text, value).expect("sums can be written");
    let sha256 = checksum(&text[start..]);
    text.push(b'\n');
    sha256
}

/// The next value of `text`, however an editor has laid it out.
fn take_line<T>(text: &mut &str, sha256: &str, path: &Path) -> Result<T, FileError>
where
    T: Serialize + DeserializeOwned,
{
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<T>();
    let value = values.next().ok_or_else(|| damaged(path, "its sums are missing"))?;
    let value = value.map_err(|cause| damaged(path, format_args!("in its sums, {cause}")))?;
    let line;
    (line, *text) = text.split_at(values.byte_offset());
    if checksum(line.trim().as_bytes()) != sha256 && add_line(&mut Vec::new(), &value) != sha256 {
        return Err(damaged(path, "its sums do not match their checksum"));
    }
    Ok(value)
}

fn damaged(path: &Path, reason: impl ToString) -> FileError {
    FileError::Damaged { path: path.into(), reason: reason.to_string() }
}

pub(super) fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
