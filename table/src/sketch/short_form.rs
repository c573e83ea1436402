//! A position as a person would type it: `K4? 3, 7A? [9Q], Q2?, passes 1`.

use std::str::FromStr;

use peace_env::{Character, Rules, Seat, Zone};

use super::{ItemError, PartialPile, SeatSketch, Sketch, SketchError};

#[derive(Default)]
struct Reader {
    sketch: Sketch,
    decks: Option<usize>,
    reinforcement_decks: Option<usize>,
    blind_attacks: bool,
    words_read: Vec<String>,
}

pub(super) fn parse(text: &str) -> Result<Sketch, SketchError> {
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.lines()) {
        for item in items(line).map(str::trim).filter(|item| !item.is_empty()) {
            reader.read(&item.to_lowercase()).map_err(|fault| SketchError::Item {
                line: number,
                item: item.chars().take(40).collect(),
                fault: stray(item).map_or(fault, ItemError::Stray),
            })?;
        }
    }
    let Reader { mut sketch, decks, reinforcement_decks, blind_attacks, .. } = reader;
    if sketch.seats.is_empty() {
        return Err(SketchError::Empty);
    }
    sketch.rules =
        Rules::from_options(Some(sketch.seats.len()), decks, reinforcement_decks, blind_attacks)?;
    // Only a complete position in JSON has to list its casualties.
    sketch.seats[0].deck.by_size = true;
    Ok(sketch)
}

fn stray(item: &str) -> Option<Character> {
    let is_known =
        |c: char| c.is_ascii_alphanumeric() || c.is_whitespace() || "?-[],:=_".contains(c);
    item.chars().map(Character).find(|found| !is_known(found.0) && !found.is_suit())
}

/// Splits at the commas and semicolons outside brackets.
fn items(line: &str) -> impl Iterator<Item = &str> {
    let mut inside = false;
    line.split(move |c| {
        inside = c == '[' || (inside && c != ']');
        !inside && matches!(c, ',' | ';' | '\r')
    })
}

impl Reader {
    fn read(&mut self, item: &str) -> Result<(), ItemError> {
        let in_word = |c: char| c.is_ascii_alphabetic() || matches!(c, '-' | '_');
        let (word, value) = item.split_at(item.find(|c| !in_word(c)).unwrap_or(item.len()));
        let value = value.trim_start_matches([':', '=', ' ', '\t']);
        let word = word.replace('_', "-");
        if self.words_read.contains(&word) {
            return Err(ItemError::Twice(word));
        }
        match word.as_str() {
            "turn" => self.sketch.turn = Seat(number(value)?),
            "passes" => self.sketch.passes = number(value)?,
            "main" => self.sketch.main = Some(number(value)?),
            "casualties" => self.sketch.casualties = Some(pile(value)?),
            "decks" => self.decks = Some(number(value)?),
            "reinforcement-decks" => self.reinforcement_decks = Some(number(value)?),
            "blind-attacks" if value.is_empty() => self.blind_attacks = true,
            _ => return seat(item).map(|seat| self.sketch.seats.push(seat)),
        }
        self.words_read.push(word);
        Ok(())
    }
}

/// A zone, then perhaps its deck, `next` with the next deck, and `left` with the decks left.
fn seat(item: &str) -> Result<SeatSketch, ItemError> {
    // In bytes: enough for three tens with their suits, and generous spaces.
    const LONGEST_ZONE: usize = 48;
    let zone_ending_at = |end| Some((item.get(..end)?.parse::<Zone>().ok()?, &item[end..]));
    let Some((zone, rest)) = (3..=LONGEST_ZONE).find_map(zone_ending_at) else {
        let like_a_zone = item.split_whitespace().next().filter(|word| word.len() == 3);
        let fault = like_a_zone.and_then(|word| word.to_uppercase().parse::<Zone>().err());
        return Err(fault.map_or(ItemError::Unknown, ItemError::Cards));
    };
    let rest = rest.trim_start_matches(|c| Character(c).is_suit());
    let words: Vec<_> = item[..item.len() - rest.len()].split_whitespace().collect();
    if let [cards, last] = words[..]
        && last.parse::<u8>().is_ok()
        && !rest.trim_start().starts_with(|c: char| c == '[' || c.is_ascii_digit())
    {
        return Err(ItemError::CardOrSize { cards: cards.to_uppercase(), last: last.into() });
    }
    let (rest, left) = rest.split_once("left").map_or((rest, None), |(a, b)| (a, Some(b)));
    let (deck, next) = rest.split_once("next").map_or((rest, None), |(a, b)| (a, Some(b)));
    Ok(SeatSketch {
        zone,
        deck: pile(deck)?,
        next_deck: next.map(pile).transpose()?,
        decks_left: left.map(number).transpose()?,
        place: None,
    })
}

fn pile(text: &str) -> Result<PartialPile, ItemError> {
    let text = text.trim();
    if let Some(cards) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
        return Ok(PartialPile::of_cards(&cards.replace(',', " "))?);
    }
    let size = if text.is_empty() { Ok(0_u16) } else { text.parse() };
    Ok(PartialPile::of_size(size.map_err(|_| ItemError::Pile)?.into()))
}

fn number<T: FromStr>(text: &str) -> Result<T, ItemError> {
    text.trim().parse().map_err(|_| ItemError::Number)
}
