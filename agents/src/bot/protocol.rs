//! The messages of `docs/protocol.md`.

use std::time::Duration;

use peace_env::{History, Move, Position, Rng};
use serde::Serialize;
use serde_json::Value;

use super::{Fault, FaultKind};

pub(super) const VERSION: u64 = 1;

pub(super) fn hello() -> String {
    format!(r#"{{"type":"hello","protocol":{VERSION}}}"#)
}

/// A bot's answer to `hello`.
#[derive(Debug, Default, Serialize)]
pub(super) struct Greeting {
    pub(super) name: String,
    /// Whether it wants the game so far with each request.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) history: bool,
}

impl Greeting {
    pub(super) fn read(reply: &[u8]) -> Result<Self, Fault> {
        let history = serde_json::from_slice(reply).is_ok_and(|it: Value| it["history"] == true);
        Ok(Self { name: text_in(reply, "name")?, history })
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "move")]
pub(super) struct MoveRequest<'a> {
    position: &'a Position,
    legal: Vec<Move>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_ms: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<History<'a>>,
}

impl<'a> MoveRequest<'a> {
    pub(super) fn new(position: &'a Position, record: Option<History<'a>>) -> Self {
        let legal = position.legal_moves().iter().collect();
        Self { position, legal, seed: None, time_ms: None, record }
    }

    /// The seed has 32 bits, which every JSON reader and random generator takes.
    pub(super) fn with_extras(self, rng: &mut Rng, time_limit: Duration) -> Self {
        let time_ms = time_limit.as_millis().max(1);
        Self { seed: Some((rng.seed() >> 32) as u32), time_ms: Some(time_ms), ..self }
    }
}

/// A line without its byte-order mark and the space around it.
pub(super) fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// The text under `key` in a reply.
fn text_in(reply: &[u8], key: &str) -> Result<String, Fault> {
    let problem = match serde_json::from_slice::<Value>(reply) {
        Ok(value) => match value.get(key).and_then(Value::as_str) {
            Some(text) => return Ok(text.into()),
            None => format!("is not an object with text under \"{key}\""),
        },
        Err(_) => "is not JSON; anything but replies belongs on standard error".into(),
    };
    Err(Fault::new(FaultKind::Garbage, format!("it answered `{}`, which {problem}", quote(reply))))
}

pub(super) fn legal_move_in(reply: &[u8], position: &Position) -> Result<Move, Fault> {
    let chosen = text_in(reply, "move")?
        .parse::<Move>()
        .map_err(|cause| Fault::new(FaultKind::Garbage, format!("its move {cause}")))?;
    position.check(chosen).map_err(|cause| {
        Fault::new(FaultKind::IllegalMove, format!("its move {chosen} is illegal: {cause}"))
    })?;
    Ok(chosen)
}

pub(super) fn quote(line: &[u8]) -> String {
    const LONGEST: usize = 120;
    let dots = if line.len() > LONGEST { "..." } else { "" };
    format!("{}{dots}", String::from_utf8_lossy(&line[..line.len().min(LONGEST)]))
}

#[cfg(test)]
#[test]
fn a_damaged_reply_is_a_fault_or_a_legal_move() {
    let game = peace_env::Game::new(peace_env::Rules::default(), Rng::new(1));
    peace_fuzzing::fuzz(r#"{"move":"AX2B","note":[12,"OK"]}"#, |reply| {
        let chosen = legal_move_in(trimmed(reply), game.position());
        chosen.map(|chosen| game.clone().play(chosen).unwrap()).is_ok()
    });
}
