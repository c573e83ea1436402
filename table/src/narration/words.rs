//! Cards, numbers and names as they are written in a sentence.

use peace_env::{Pile, Rank};

/// Longer lists of cards are told by their number.
const LONGEST_LIST: usize = 8;
/// In characters.
const LONGEST_NAME: usize = 40;

/// "7", "10", "queen".
pub fn card(rank: Rank) -> &'static str {
    const NAMES: [&str; Rank::COUNT] =
        ["2", "3", "4", "5", "6", "7", "8", "9", "10", "jack", "queen", "king", "ace"];
    NAMES[rank.index()]
}

/// "a 7", "an ace".
pub(crate) fn a_card(rank: Rank) -> String {
    let article = if matches!(rank, Rank::Eight | Rank::Ace) { "an" } else { "a" };
    format!("{article} {}", card(rank))
}

/// "4, 7 and king", with "and" as the `conjunction`.
pub(crate) fn cards(ranks: impl IntoIterator<Item = Rank>, conjunction: &str) -> String {
    let names: Vec<_> = ranks.into_iter().map(card).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => names.concat(),
    }
}

/// "the 7", "the 5, 5 and king", "11 cards".
pub(crate) fn the_cards(pile: &Pile) -> String {
    if pile.len() > LONGEST_LIST {
        count(pile.len(), "card")
    } else {
        format!("the {}", cards(pile.cards(), "and"))
    }
}

/// "1 card", "12 cards".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "1st", "12th", "23rd".
pub fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

/// "31.4%" for 0.314.
pub fn percent(chance: f64) -> String {
    format!("{:.1}%", 100.0 * chance)
}

/// `name` on one short line, without the characters that would reorder the words around it.
pub(crate) fn tidy_name(name: &str) -> String {
    let reorders = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let plain: String = name.chars().filter(|&c| !c.is_control() && !reorders(c)).collect();
    plain.trim().chars().take(LONGEST_NAME).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinals_follow_english() {
        let written = [1, 2, 3, 4, 11, 12, 13, 21, 100].map(ordinal).join(" ");
        assert_eq!(written, "1st 2nd 3rd 4th 11th 12th 13th 21st 100th");
    }

    #[test]
    fn lists_end_with_the_conjunction() {
        assert_eq!(cards([Rank::Ten], "or"), "10");
        assert_eq!(cards([Rank::Four, Rank::Seven, Rank::King], "or"), "4, 7 or king");
    }
}
