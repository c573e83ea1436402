//! Scalars in TensorBoard's format.
//!
//! tensorboard-rs's `SummaryWriter` panics on a full disk and flushes when it likes, so this uses
//! the layer below it, which writes to memory.

use anyhow::Result;
use protobuf::Message;
use tensorboard_proto::event::{Event, SessionLog_SessionStatus};
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary::scalar;

fn append(event: &Event, bytes: &mut Vec<u8>) -> Result<()> {
    Ok(RecordWriter::new(bytes).write(&event.write_to_bytes()?)?)
}

/// What an event file starts with. It tells a running TensorBoard to forget the earlier files' steps.
pub(crate) fn header() -> Result<Vec<u8>> {
    let (mut version, mut start, mut bytes) = (Event::new(), Event::new(), Vec::new());
    version.set_file_version("brain.Event:2".into());
    start.mut_session_log().set_status(SessionLog_SessionStatus::START);
    // TensorBoard passes over the first start that it sees, and the first release wrote none.
    [&version, &start, &start].into_iter().try_for_each(|event| append(event, &mut bytes))?;
    Ok(bytes)
}

/// One step's scalars. `time` is in seconds since 1970.
pub(crate) fn record<'a>(
    step: u64,
    time: f64,
    scalars: impl Iterator<Item = (&'a str, f64)>,
) -> Result<Vec<u8>> {
    let (mut event, mut bytes) = (Event::new(), Vec::new());
    event.set_step(step as i64);
    event.set_wall_time(time);
    let values = scalars.flat_map(|(tag, value)| scalar(tag, value as f32).take_value().into_vec());
    event.mut_summary().set_value(values.collect());
    append(&event, &mut bytes)?;
    Ok(bytes)
}
