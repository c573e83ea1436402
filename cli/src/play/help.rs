//! What the game says when it is asked: the rules, the commands, the moves and the card count.

use std::io::{self, Write};

use console::style;
use peace_agents::Budget;
use peace_env::{Move, MoveClass, Position, Rng, Rules};
use peace_models::Model;

use crate::coach::{self, RankCount, count_cards};
use crate::narration::Narrator;
use crate::narration::words::card;
use crate::screen::{paragraph, symbol, symbols};
use crate::sketch::Estimate;

const HINT: Budget = Budget::Sims(40_000);

/// More than this many attacks before a prompt would hide the table.
const MOST_SUGGESTED: usize = 6;

const COMMANDS: &str = "\
ax2b       attack: your card a against seat 2's card b (a2b works too)
flip, f    turn your face-down card up
pass, p    do nothing
moves      list what you can do, and what comes of it
hint       ask the coach for the best move
count      show where the cards are
table      draw the table again
undo       take back the last move that a person made
save FILE  keep the game in FILE (it is saved after every turn anyway)
rules      read the rules
quit, q    stop; `peace play --resume` goes on";

pub(super) fn commands() -> io::Result<()> {
    writeln!(io::stdout(), "{COMMANDS}")
}

/// Enough to make a first move. The other rules are explained as they come up.
pub(super) fn introduction() -> io::Result<()> {
    paragraph(
        "",
        "Be the last player with a card. On your turn, attack an opponent's face-up card with one \
         of yours, flip your face-down card [??], or pass. The higher card wins, except that a 2, \
         3 or 4 beats an ace. The beaten card joins the winner's deck, and those decks are all \
         that you can draw from once the main pile is gone.",
    )
}

pub(super) fn rules(rules: Rules) -> io::Result<()> {
    let blind = "You may also attack with your face-down card, which is turned up first.";
    let decks = format!(
        "Each player gets {} decks in all: until the last one is in use, won cards form the next \
         deck instead of leaving the game.",
        rules.reinforcement_decks()
    );
    let points = [
        Some("The last player with a card wins. You have three slots: a, b and c."),
        Some("Nobody may look at a face-down card, and it cannot be attacked."),
        Some(
            "A turn is one attack, flip or pass. Once everybody has passed in turn, a player who \
             can flip or attack must do so.",
        ),
        Some(
            "An attack sets one of your face-up cards against any other player's. The order is \
             2 3 4 5 6 7 8 9 10 J Q K A, but a 2, 3 or 4 beats an ace. You may lose on purpose.",
        ),
        rules.blind_attacks().then_some(blind),
        Some(
            "In a tie both sides draw a card, and those fight instead. A player who cannot draw \
             fights on with the last card. If neither can, the defender wins.",
        ),
        Some(
            "The winner's card stays. The loser's card and any drawn in a tie join the winner's \
             deck, and the loser draws a card to fill the gap.",
        ),
        Some(
            "Everybody draws from the main pile while it lasts. After that you draw at random \
             from your own deck, and beaten cards leave the game as casualties.",
        ),
        (rules.reinforcement_decks() > 1).then_some(&decks),
        Some("With nothing to draw, your slot stays empty. With three empty slots you are out."),
    ];
    points.into_iter().flatten().try_for_each(|point| paragraph("- ", point))
}

/// One move of each class.
fn distinct_moves(position: &Position) -> Vec<(MoveClass, Move)> {
    let mut moves = Vec::new();
    position.for_each_class(|class, mv| moves.push((class, mv)));
    moves
}

/// The short list before a prompt, so that nobody has to work out the notation.
pub(super) fn suggestions(position: &Position, narrator: &Narrator) -> io::Result<()> {
    let moves = distinct_moves(position);
    let (mut wins, mut ties, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for &(class, mv) in &moves {
        match class {
            MoveClass::Win(seat, rank) => wins.push((rank, seat, mv)),
            MoveClass::Tie(seat, rank) => ties.push((rank, seat, mv)),
            MoveClass::Flip | MoveClass::Pass => others.insert(0, mv.to_string()),
            _ => {}
        }
    }
    for (lead, mut attacks) in [("  Win:  ", wins), ("  Tie:  ", ties)] {
        attacks.sort_by_key(|&(rank, ..)| std::cmp::Reverse(rank));
        let entry = |&(rank, seat, mv)| {
            format!("{} ({} {})", style(mv).bold(), narrator.whose(seat), card(rank))
        };
        let mut entries: Vec<_> = attacks.iter().take(MOST_SUGGESTED).map(entry).collect();
        if attacks.len() > MOST_SUGGESTED {
            entries.push(format!("and {} more", attacks.len() - MOST_SUGGESTED));
        }
        if !entries.is_empty() {
            paragraph(lead, &entries.join(", "))?;
        }
    }
    let cheapest_loss = moves.iter().filter_map(|&(class, mv)| match class {
        MoveClass::Loss(_, rank) => Some((rank, mv)),
        _ => None,
    });
    if let Some((rank, mv)) = cheapest_loss.min_by_key(|&(rank, _)| rank) {
        others.push(format!("{mv} (lose your {})", card(rank)));
    }
    others.extend(["moves", "hint", "help"].map(String::from));
    paragraph("  Type: ", &others.join(", "))
}

pub(super) fn moves(position: &Position, narrator: &Narrator) -> io::Result<()> {
    let mut lines = Vec::new();
    for (class, mv) in distinct_moves(position) {
        let (order, outcome) = match class {
            MoveClass::Win(..) => (0, style("wins").green()),
            MoveClass::Tie(..) => (1, style("ties").yellow()),
            MoveClass::Blind(..) => (2, style("blind")),
            MoveClass::Loss(..) => (3, style("loses").red()),
            _ => (4, style("")),
        };
        lines.push((order, format!("  {mv:<6} {outcome:<6} {}", narrator.describe(position, mv))));
    }
    lines.sort_by_key(|&(order, _)| order);
    lines.iter().try_for_each(|(_, line)| writeln!(io::stdout(), "{line}"))
}

pub(super) fn hint(position: &Position, narrator: &Narrator) -> io::Result<()> {
    let estimate = Estimate::of(position.clone(), &Model::shipped(), HINT, &mut Rng::new(0));
    let hint = coach::hint(position, narrator, &estimate.moves);
    hint.map_or(Ok(()), |hint| paragraph(&format!("  {}: ", style(hint.mv).bold()), &hint.text))
}

pub(super) fn card_count(position: &Position, narrator: &Narrator) -> io::Result<()> {
    let counts = count_cards(position);
    let row = |label: &str, cell: &dyn Fn(&RankCount) -> String| {
        let cells: String = counts.iter().map(|count| format!("{:>4}", cell(count))).collect();
        writeln!(io::stdout(), "  {label:<10}{cells}")
    };
    let number = |cards: usize| if cards == 0 { ".".into() } else { cards.to_string() };
    row("", &|count| symbol(count.rank))?;
    row("unseen", &|count| number(count.unseen))?;
    row("face up", &|count| number(count.face_up))?;
    row("in decks", &|count| number(count.in_decks.iter().sum()))?;
    row("casualties", &|count| number(count.casualties))?;
    for (seat, player) in position.rules().seats().zip(position.players()) {
        for (name, pile) in [("deck", player.deck()), ("next deck", player.next_deck())] {
            if !pile.is_empty() {
                paragraph(&format!("  In {} {name}: ", narrator.whose(seat)), &symbols(pile))?;
            }
        }
    }
    Ok(())
}
