//! For `#[serde(with = "bulk")]`: a long list of numbers as one string of little-endian bytes.

use std::borrow::Cow;

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserializer, Serializer};

/// Turns this machine's byte order into the stored one, or back.
fn reordered<T>(mut bytes: Cow<[u8]>) -> Cow<[u8]> {
    if cfg!(target_endian = "big") {
        bytes.to_mut().chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
    bytes
}

/// Writes `numbers`.
pub fn serialize<T: Pod, S: Serializer>(numbers: &[T], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(&reordered::<T>(bytemuck::cast_slice(numbers).into()))
}

/// Reads what [`serialize`] wrote.
pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    let bytes = reordered::<T>(serde_bytes::deserialize(from)?);
    if !bytes.len().is_multiple_of(size_of::<T>()) {
        return Err(D::Error::invalid_length(bytes.len(), &"whole numbers"));
    }
    Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}
