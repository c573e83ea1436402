//! A position as a person would type it: `K4? 3, 7A? [9Q], Q2?, passes 1`.

use std::str::FromStr;

use anyhow::{Context, anyhow, bail, ensure};
use peace_env::{Rules, Seat, Zone};

use super::{PartialPile, SeatSketch, Sketch};

#[derive(Default)]
struct Reader {
    sketch: Sketch,
    decks: Option<usize>,
    reinforcement_decks: Option<usize>,
    blind_attacks: bool,
    words_read: Vec<String>,
}

pub(super) fn parse(text: &str) -> anyhow::Result<Sketch> {
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.lines()) {
        for item in items(line).map(str::trim).filter(|item| !item.is_empty()) {
            let quoted: String = item.chars().take(40).collect();
            reader
                .read(&item.to_lowercase())
                .with_context(|| format!("line {number}, {quoted:?}"))?;
        }
    }
    let Reader { mut sketch, decks, reinforcement_decks, blind_attacks, .. } = reader;
    ensure!(!sketch.seats.is_empty(), "there is no position; one looks like K4? 3, 7A? 1, Q2? 0");
    sketch.rules =
        Rules::from_options(Some(sketch.seats.len()), decks, reinforcement_decks, blind_attacks)?;
    // Only a complete position in JSON has to list its casualties.
    sketch.seats[0].deck.by_size = true;
    Ok(sketch)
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
    fn read(&mut self, item: &str) -> anyhow::Result<()> {
        let in_word = |c: char| c.is_ascii_alphabetic() || matches!(c, '-' | '_');
        let (word, value) = item.split_at(item.find(|c| !in_word(c)).unwrap_or(item.len()));
        let value = value.trim_start_matches([':', '=', ' ', '\t']);
        let word = word.replace('_', "-");
        ensure!(!self.words_read.contains(&word), "{word} is given twice");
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
fn seat(item: &str) -> anyhow::Result<SeatSketch> {
    // Long enough for three tens and generous spaces.
    const LONGEST_ZONE: usize = 20;
    let zone_ending_at = |end| Some((item.get(..end)?.parse::<Zone>().ok()?, &item[end..]));
    let Some((zone, rest)) = (3..=LONGEST_ZONE).find_map(zone_ending_at) else {
        bail!(
            "this is neither a seat, such as K4? 3, nor turn, passes, main, casualties, decks, \
             reinforcement-decks or blind-attacks"
        );
    };
    let words: Vec<_> = item[..item.len() - rest.len()].split_whitespace().collect();
    if let [cards, last] = words[..]
        && last.parse::<u8>().is_ok()
        && !rest.trim_start().starts_with(|c: char| c == '[' || c.is_ascii_digit())
    {
        let cards = cards.to_uppercase();
        bail!(
            "{last} could be a card or a deck's size; write {cards}{last}, {cards}? {last} or {cards}- {last}"
        );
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

fn pile(text: &str) -> anyhow::Result<PartialPile> {
    let text = text.trim();
    if let Some(cards) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
        return Ok(PartialPile::of_cards(&cards.replace(',', " "))?);
    }
    let size = if text.is_empty() { Ok(0_u16) } else { text.parse() };
    let size =
        size.map_err(|_| anyhow!("a pile is a number of cards, or cards in brackets: [9Q]"))?;
    Ok(PartialPile::of_size(size.into()))
}

fn number<T: FromStr>(text: &str) -> anyhow::Result<T> {
    text.trim().parse().map_err(|_| anyhow!("a small whole number is needed here"))
}
