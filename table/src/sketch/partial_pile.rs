//! A pile of which some cards, or all, are not known.

use std::fmt;

use peace_env::{Cards, ParseError};
use serde::de::{self, Deserialize, Deserializer, Visitor};

/// In JSON it is a number of cards, or a string of cards with a `?` for each unknown one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct PartialPile {
    pub(super) known: Cards,
    pub(super) unknown: usize,
    /// Whether it was written as only a sketch can be: as a number, even 0, or with a `?`.
    pub(super) by_size: bool,
}

impl PartialPile {
    pub(super) fn of_size(unknown: usize) -> Self {
        Self { known: Cards::default(), unknown, by_size: true }
    }

    pub(super) fn len(&self) -> usize {
        self.known.len() + self.unknown
    }

    pub(super) fn of_cards(text: &str) -> Result<Self, ParseError> {
        let unknown = text.matches('?').count();
        Ok(Self { known: text.replace('?', " ").parse()?, unknown, by_size: unknown > 0 })
    }
}

impl<'de> Deserialize<'de> for PartialPile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SizeOrCards)
    }
}

struct SizeOrCards;

impl Visitor<'_> for SizeOrCards {
    type Value = PartialPile;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string of cards or a number of cards")
    }

    fn visit_u64<E: de::Error>(self, size: u64) -> Result<PartialPile, E> {
        let size =
            u16::try_from(size).map_err(|_| E::custom(format!("no pile has {size} cards")))?;
        Ok(PartialPile::of_size(size.into()))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<PartialPile, E> {
        PartialPile::of_cards(text).map_err(E::custom)
    }
}
