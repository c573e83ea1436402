//! The table and the story of a game, as text for a terminal.

use std::io::{self, Write};

use console::{Alignment, Style, Term, measure_text_width, pad_str, style};
use peace_env::{Card, Pile, Position, Rank, Record, Seat, Status};

use crate::narration::words::count;
use crate::narration::{Kind, Line, Narrator, ordinal};

/// In columns. Longer lines are tiring to read.
const WIDEST: usize = 100;

/// Prints `text` wrapped to the terminal, under a `lead` that only its first line gets.
pub(crate) fn paragraph(lead: &str, text: &str) -> io::Result<()> {
    let columns = Term::stdout().size_checked().map_or(WIDEST, |(_, columns)| columns.into());
    let indent = " ".repeat(measure_text_width(lead));
    let options = textwrap::Options::new(columns.min(WIDEST))
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    writeln!(io::stdout(), "{}", textwrap::fill(text, options))
}

/// Prints one turn under its number, and then the rules that it brought up.
pub(crate) fn turn(number: usize, lines: &[Line]) -> io::Result<()> {
    let of = |kind| lines.iter().filter(move |line| line.kind == kind).map(|line| &*line.text);
    paragraph(&format!("{number:>4}. "), &of(Kind::Story).collect::<Vec<_>>().join(" "))?;
    let lead = format!("      {} ", style("Rule:").cyan().bold());
    of(Kind::Rule).try_for_each(|rule| paragraph(&lead, rule))
}

/// "10" is easier on a newcomer than "T".
pub(crate) fn symbol(rank: Rank) -> String {
    if rank == Rank::Ten { "10".into() } else { rank.to_string() }
}

/// "2 7 10 K".
pub(crate) fn symbols(pile: &Pile) -> String {
    pile.cards().map(symbol).collect::<Vec<_>>().join(" ")
}

/// Draws the table. An arrow marks the player to move, who sees the cards that they beat in green
/// and those that they tie with in yellow.
pub(crate) fn table(position: &Position, narrator: &Narrator) -> io::Result<()> {
    let seats = position.rules().seats();
    let name_width = seats.clone().map(|seat| measure_text_width(narrator.name(seat))).max();
    let pad = |name| pad_str(name, name_width.unwrap_or(0), Alignment::Left, None).into_owned();
    let mut out = io::stdout().lock();
    writeln!(out, "\n  seat  {}     a    b    c", pad(""))?;
    for seat in seats {
        let arrow = if position.status() == Status::Move(seat) { ">" } else { " " };
        writeln!(out, "{arrow} {seat:>4}  {}   {}", pad(narrator.name(seat)), row(position, seat))?;
    }
    let piles = match position.main_pile() {
        0 => {
            format!("Main pile: gone. Casualties: {}.", count(position.casualties().len(), "card"))
        }
        cards => format!("Main pile: {}.", count(cards, "card")),
    };
    let passes = match position.passes() {
        0 => String::new(),
        passes => format!(" Passes in a row: {passes}."),
    };
    writeln!(out, "  {piles}{passes}\n")
}

fn row(position: &Position, seat: Seat) -> String {
    let player = &position[seat];
    if !player.is_in() {
        let place = player.place().map(|place| format!(", in {} place", ordinal(place)));
        return style(format!("out{}", place.unwrap_or_default())).dim().to_string();
    }
    let mover = position[position.turn()].zone();
    let draw = |card| match card {
        Card::FaceUp(rank) => {
            let colour = match () {
                () if seat == position.turn() => Style::new().bold(),
                () if mover.victims().contains(rank) => Style::new().green(),
                () if mover.ranks().contains(rank) => Style::new().yellow(),
                () => Style::new(),
            };
            colour.apply_to(format!("[{:>2}]", symbol(rank))).to_string()
        }
        Card::FaceDown => style("[??]").dim().to_string(),
        Card::Empty => style(" -- ").dim().to_string(),
    };
    let mut row = format!("{}   deck {}", player.zone().0.map(draw).join(" "), player.deck().len());
    if player.decks_left() > 0 && position.main_pile() == 0 {
        let further = count(player.decks_left(), "further deck");
        row += &format!(", next deck {}, {further}", player.next_deck().len());
    }
    row
}

/// "1st Ann, 2nd Bob", for a record whose last position is `end`.
pub(crate) fn result(record: &Record, end: &Position, narrator: &Narrator) -> String {
    let Some(played) = end.places() else { return "unfinished".into() };
    let places = Record::score(&played, &record.forfeits);
    let mut order: Vec<_> = places.into_iter().zip(record.rules.seats()).collect();
    order.sort_unstable();
    let entry = |&(place, seat)| {
        let forfeit = if record.forfeits.contains(&seat) { " (forfeited)" } else { "" };
        format!("{} {}{forfeit}", ordinal(place), narrator.name(seat))
    };
    order.iter().map(entry).collect::<Vec<_>>().join(", ")
}
