//! The file that a match resumes from: a line that says which match it is, and a line of sums.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::records::Mark;
use crate::files;
use crate::options::usage;
use peace_host::printable;

const FORMAT: &str = "peace-match/1";
const LIMIT_MIB: usize = 1024;
/// Enough for the longest specs of the most agents.
const HEADER_BYTES: u64 = 16 << 20;

/// All that decides the results, in words. A match resumes only if it is the same.
pub(super) type Plan = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    format: String,
    pub(super) seed: u64,
    plan: Plan,
    pub(super) records: Option<Mark>,
    sums_sha256: String,
}

pub(super) struct Saved {
    pub(super) header: Header,
    sums: String,
}

impl Saved {
    pub(super) fn text(
        seed: u64,
        plan: &Plan,
        records: Option<Mark>,
        sums: &impl Serialize,
    ) -> anyhow::Result<String> {
        let sums = serde_json::to_string(sums)?;
        let sums_sha256 = checksum(sums.as_bytes());
        let header =
            Header { format: FORMAT.into(), seed, plan: plan.clone(), records, sums_sha256 };
        Ok(format!("{}\n{sums}\n", serde_json::to_string(&header)?))
    }

    /// `None` if there is no such file yet, or it is empty.
    pub(super) fn read(path: &Path) -> anyhow::Result<Option<Self>> {
        if !path.metadata().is_ok_and(|found| found.len() > 0) {
            return Ok(None);
        }
        // The header comes first, so that a large file of another kind is refused unread.
        let (name, mut start) = (path.display(), Vec::new());
        files::open(path)?
            .take(HEADER_BYTES)
            .read_to_end(&mut start)
            .with_context(|| format!("cannot read {name}"))?;
        let start = String::from_utf8_lossy(&start);
        let header: serde_json::Value =
            serde_json::from_str(lines(&start).next().unwrap_or_default()).unwrap_or_default();
        match header["format"].as_str() {
            Some(FORMAT) => {}
            Some(other) => bail!("{name} has the format {other:?}, but --resume reads {FORMAT:?}"),
            None => bail!("{name} is not a match's progress, or its first line is damaged"),
        }
        let header = Header::deserialize(header).with_context(|| format!("{name}: line 1"))?;
        let sums = lines(&files::read_text(path, LIMIT_MIB)?).nth(1).unwrap_or_default().to_owned();
        if checksum(sums.as_bytes()) != header.sums_sha256 {
            bail!("{name} is damaged: its second line does not match its checksum");
        }
        Ok(Some(Self { header, sums }))
    }

    /// The sums, if they are those of `plan`.
    pub(super) fn sums<S: DeserializeOwned>(&self, plan: &Plan, path: &Path) -> anyhow::Result<S> {
        let (name, old) = (path.display(), &self.header.plan);
        if let Some(key) = plan.keys().chain(old.keys()).find(|&key| plan.get(key) != old.get(key))
        {
            let [then, now] = [old, plan].map(|plan| plan.get(key).map_or("none", String::as_str));
            return Err(usage(printable(&format!(
                "{name} is the progress of another match; it has {key}: {then}, and this has: {now}"
            ))));
        }
        serde_json::from_str(&self.sums).with_context(|| format!("{name}: its second line"))
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty())
}

pub(super) fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
