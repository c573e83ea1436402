//! A position as somebody at a real table knows it: piles may be given by their size alone.

mod error;
mod estimate;
mod partial_pile;
mod short_form;
#[cfg(test)]
mod tests;
mod unknown;

use std::collections::HashMap;

use peace_env::{
    Card, Character, Position, PositionError, Rank, Rng, Rules, Seat, SeatSetup, Setup, Zone,
};
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use error::{ItemError, SketchError};
pub use estimate::Estimate;
use partial_pile::PartialPile;
use unknown::{Completion, Unknown};

/// A partly known position. It has the keys of a position, and a complete one is a sketch too.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(expecting = "a position")]
pub struct Sketch {
    #[serde(default)]
    rules: Rules,
    turn: Seat,
    #[serde(default)]
    passes: u32,
    /// By default all the cards that are nowhere else, or none if the table shows that it is gone.
    main: Option<usize>,
    /// By default, in a sketch whose main pile is gone, all the cards that are nowhere else.
    casualties: Option<PartialPile>,
    seats: Vec<SeatSketch>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a seat with a zone")]
struct SeatSketch {
    zone: Zone,
    #[serde(default)]
    deck: PartialPile,
    next_deck: Option<PartialPile>,
    decks_left: Option<usize>,
    place: Option<usize>,
}

impl Sketch {
    /// Reads JSON or the short form. JSON may wrap the position, as a request to a bot does.
    pub fn parse(text: &str) -> Result<Self, SketchError> {
        #[derive(Deserialize)]
        struct Wrapped<T> {
            position: T,
        }
        // Text that is pasted from a message often comes in a Markdown fence.
        let fenced = text.trim().strip_prefix("```").and_then(|text| text.strip_suffix("```"));
        let text = fenced.map_or(text, |inside| inside.strip_prefix("json").unwrap_or(inside));
        if !text.trim_start().starts_with(['{', '[']) {
            return short_form::parse(text);
        }
        let is_game = serde_json::from_str::<HashMap<String, IgnoredAny>>(text).is_ok_and(|keys| {
            keys.contains_key("format")
                && !keys.contains_key("position")
                && !keys.contains_key("seats")
        });
        if is_game {
            return Err(SketchError::WholeGame);
        }
        let parsed = match serde_json::from_str::<Wrapped<IgnoredAny>>(text) {
            Ok(_) => serde_json::from_str(text).map(|Wrapped { position }| position),
            Err(_) => serde_json::from_str(text),
        };
        parsed.map_err(|cause| SketchError::Json {
            found: Character::refused_in_json(text, &cause),
            cause,
        })
    }

    /// The position, if every card is given or follows from those given.
    pub fn to_position(&self) -> Result<Position, SketchError> {
        let only = self.unknown()?.enumerate(1).and_then(|mut ways| ways.pop());
        self.complete(only.ok_or(SketchError::Incomplete)?.0)
    }

    /// A position in which the unknown cards are dealt at random from those not accounted for.
    pub fn fill_in(&self, rng: &mut Rng) -> Result<Position, SketchError> {
        self.complete(self.unknown()?.sample(rng))
    }

    /// Its gaps are the casualties, each of [`Self::decks`], and last the unseen cards.
    fn unknown(&self) -> Result<Unknown, SketchError> {
        let limit = 4 * self.rules.decks();
        let piles = || self.casualties.iter().chain(self.decks());
        let held = self.seats.iter().map(|seat| 3 - seat.zone.count(Card::Empty));
        let (given, total) = (piles().map(PartialPile::len).chain(held).sum(), limit * Rank::COUNT);
        let elsewhere =
            total.checked_sub(given).ok_or(SketchError::TooManyCards { given, total })?;

        let mut cards = Rank::ALL.repeat(limit);
        let face_up = self.seats.iter().flat_map(|seat| seat.zone.face_up().map(|(_, rank)| rank));
        for rank in face_up.chain(piles().flat_map(|pile| pile.known.iter().copied())) {
            let found = cards.iter().position(|&card| card == rank);
            cards.swap_remove(found.ok_or(PositionError::RankTooOften { rank, limit })?);
        }
        // Only a complete position, by its definition, has no casualties unless it lists them.
        let is_complete = self.main.is_some() && !piles().any(|pile| pile.by_size);
        let unlisted = if self.is_main_pile_gone() && !is_complete { elsewhere } else { 0 };
        let mut gaps = vec![self.casualties.as_ref().map_or(unlisted, |pile| pile.unknown)];
        gaps.extend(self.decks().map(|deck| deck.unknown));
        gaps.push(cards.len() - gaps.iter().sum::<usize>());
        Ok(Unknown { cards, gaps })
    }

    fn complete(&self, mut completion: Completion) -> Result<Position, SketchError> {
        let face_down =
            self.seats.iter().map(|seat| seat.zone.count(Card::FaceDown)).sum::<usize>();
        let elsewhere = completion.pop().unwrap_or_default().len() - face_down;
        let mut dealt = completion.into_iter();
        let mut fill = |pile: &PartialPile| {
            pile.known.iter().copied().chain(dealt.next().unwrap_or_default()).collect()
        };
        let mut setup = Setup::default();
        (setup.rules, setup.turn, setup.passes) = (self.rules, self.turn, self.passes);
        setup.main = self.main.unwrap_or(if self.is_main_pile_gone() { 0 } else { elsewhere });
        setup.casualties = fill(self.casualties.as_ref().unwrap_or(&PartialPile::default()));
        for sketch in &self.seats {
            let mut seat = SeatSetup::new(sketch.zone);
            (seat.deck, seat.next_deck) =
                (fill(&sketch.deck), sketch.next_deck.as_ref().map(&mut fill));
            (seat.decks_left, seat.place) = (sketch.decks_left, sketch.place);
            setup.seats.push(seat);
        }
        Ok(Position::try_from(&setup)?)
    }

    fn decks(&self) -> impl Iterator<Item = &PartialPile> {
        self.seats.iter().flat_map(|seat| [&seat.deck].into_iter().chain(&seat.next_deck))
    }

    /// While it lasts there is no empty slot, no casualty, no next deck and no deck used up.
    fn is_main_pile_gone(&self) -> bool {
        let has_cards = |pile: &Option<PartialPile>| pile.as_ref().is_some_and(|it| it.len() > 0);
        let shows_it = |seat: &SeatSketch| {
            seat.zone.count(Card::Empty) > 0
                || has_cards(&seat.next_deck)
                || seat.decks_left.is_some_and(|left| left < self.rules.reinforcement_decks() - 1)
        };
        let follows = || has_cards(&self.casualties) || self.seats.iter().any(shows_it);
        self.main.map_or_else(follows, |main| main == 0)
    }
}
