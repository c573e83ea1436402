//! The output of `--json`.

use std::io::{self, BufWriter, Write};

pub(crate) use peace_arena::Provenance;
use peace_host::PrintableJson;
use serde::Serialize;

/// Prints one object: the keys of `provenance`, then those of `result`, which win a clash.
pub(crate) fn print_json(provenance: &Provenance, result: &impl Serialize) -> anyhow::Result<()> {
    let mut object = serde_json::Map::new();
    for part in [serde_json::to_value(provenance)?, serde_json::to_value(result)?] {
        object.extend(serde_json::from_value::<serde_json::Map<_, _>>(part)?);
    }
    Ok(print_object(&object)?)
}

/// Prints `object` as it is serialised, so that a large one is never held as text.
pub(crate) fn print_object(object: &impl Serialize) -> io::Result<()> {
    let mut out = PrintableJson(BufWriter::new(io::stdout().lock()));
    serde_json::to_writer_pretty(&mut out, object)?;
    writeln!(out).and_then(|()| out.flush())
}
