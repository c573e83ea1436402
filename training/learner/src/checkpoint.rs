//! A checkpoint file: a line that names the format, a SHA-256 of the rest, and the state in postcard.

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::state::State;

const KIND: &str = "peace-checkpoint/";
const VERSION: &str = "1";

pub(crate) enum Refusal {
    /// An older checkpoint can stand in for it.
    Damaged(&'static str),
    /// It must not be passed over, as that would lose the work in it.
    OtherVersion(String),
}

pub(crate) fn encode(state: &State) -> Result<Vec<u8>> {
    let payload = postcard::to_stdvec(state)?;
    Ok([format!("{KIND}{VERSION}\n").as_bytes(), &Sha256::digest(&payload), &payload].concat())
}

pub(crate) fn decode(bytes: &[u8]) -> Result<State, Refusal> {
    let rest =
        bytes.strip_prefix(KIND.as_bytes()).ok_or(Refusal::Damaged("it is no checkpoint"))?;
    let cut_short = || Refusal::Damaged("it is cut short");
    let line_end = rest.iter().take(16).position(|&byte| byte == b'\n').ok_or_else(cut_short)?;
    let version = String::from_utf8_lossy(&rest[..line_end]);
    if version != VERSION {
        let message =
            format!("its format is {KIND}{version}, but this release reads {KIND}{VERSION}");
        return Err(Refusal::OtherVersion(message));
    }
    let (checksum, payload) = rest[line_end + 1..].split_at_checked(32).ok_or_else(cut_short)?;
    if checksum != Sha256::digest(payload).as_slice() {
        return Err(Refusal::Damaged("it does not match its checksum"));
    }
    let mut state: State = postcard::from_bytes(payload)
        .map_err(|_| Refusal::OtherVersion("it is whole, but a newer release wrote it".into()))?;
    state.optimiser.add_later_features(state.config.network.shape());
    Ok(state)
}
