//! The table and the story of a game, as text for a terminal.

use std::io::{self, Write};

use console::{Alignment, Style, Term, measure_text_width, pad_str, style};
use peace_env::{Card, Pile, Position, Rank, Seat, Status};
use peace_table::narration::words::count;
use peace_table::narration::{Kind, Line, Narrator, join, ordinal};

/// In columns. Longer lines are tiring to read.
const WIDEST: usize = 100;

/// How long a line may be.
pub(crate) fn columns() -> usize {
    Term::stdout().size_checked().map_or(WIDEST, |(_, columns)| WIDEST.min(columns.into()))
}

/// Prints `text` wrapped to the terminal, under a `lead` that only its first line gets.
pub(crate) fn paragraph(lead: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(measure_text_width(lead));
    let options = textwrap::Options::new(columns())
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    writeln!(io::stdout(), "{}", textwrap::fill(text, options))
}

/// Prints labelled rows, whose cells are padded already. Columns that do not fit go on below.
pub(crate) fn grid(rows: &[(&str, Vec<String>)]) -> io::Result<()> {
    let label_width = rows.iter().map(|(label, _)| measure_text_width(label)).max().unwrap_or(0);
    let widths: Vec<_> =
        rows.iter().take(1).flat_map(|(_, cells)| cells).map(String::len).collect();
    let (room, mut first) = (columns().saturating_sub(2 + label_width), 0);
    while first < widths.len() {
        let fits = |&end: &usize| widths[first..end].iter().sum::<usize>() <= room;
        let end = (first + 1..=widths.len()).rfind(fits).unwrap_or(first + 1);
        if first > 0 {
            writeln!(io::stdout())?;
        }
        for (label, cells) in rows {
            let label = pad_str(label, label_width, Alignment::Left, None);
            writeln!(io::stdout(), "  {label}{}", cells[first..end].concat())?;
        }
        first = end;
    }
    Ok(())
}

/// Prints one turn under its number, and then the rules that it brought up.
pub(crate) fn turn(number: usize, lines: &[Line]) -> io::Result<()> {
    paragraph(&format!("{number:>4}. "), &join(lines, Kind::Story))?;
    let lead = format!("      {} ", style("Rule:").cyan().bold());
    let mut rules = lines.iter().filter(|line| line.kind == Kind::Rule);
    rules.try_for_each(|rule| paragraph(&lead, &rule.text))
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
    paragraph("  ", &(piles + &passes))?;
    writeln!(out)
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
