//! The parts of a result that say why: style, costliest moves and faults.

use std::time::Duration;

use peace_arena::{CostlyMove, Forfeit, Style, Tally};
use peace_env::Move;
use serde::Serialize;

use super::report::{Block, Report, Shares, Table, grouped};
use crate::narration::{Narrator, percent};

const KINDS: &[&str] = &["sure wins", "ties", "thrown away", "blind", "passes", "flips"];

/// One agent's part in one match.
#[derive(Clone, Serialize)]
pub(crate) struct Details<'a> {
    /// The name that reports show; `agent` is the spec.
    #[serde(skip)]
    pub(crate) label: String,
    pub(crate) agent: String,
    pub(crate) style: Style,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) costliest_moves: &'a [CostlyMove],
    pub(crate) faults: u64,
    /// The first few of each kind.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) forfeits: Vec<&'a Forfeit>,
}

impl<'a> Details<'a> {
    /// For each agent of `tally`, which have these `names`.
    pub(crate) fn of(tally: &'a Tally, names: &[String]) -> Vec<Self> {
        let (faults, costly) = (tally.faults(), tally.costly_moves());
        let details = |(index, style): (usize, Style)| Self {
            label: label(names, index),
            agent: names[index].clone(),
            style,
            costliest_moves: costly[index],
            faults: faults[index],
            forfeits: tally.forfeits().iter().filter(|forfeit| forfeit.agent == index).collect(),
        };
        tally.styles().into_iter().enumerate().map(details).collect()
    }
}

/// A name, with a number if it has come before.
fn label(names: &[String], index: usize) -> String {
    match names[..index].iter().filter(|&earlier| *earlier == names[index]).count() {
        0 => names[index].clone(),
        earlier => format!("{} ({})", names[index], earlier + 1),
    }
}

pub(crate) fn add_styles(report: &mut Report, agents: &[&Details]) {
    let kinds = |style: &Style| {
        let Style { sure_wins, ties_sought, thrown_away, blind_attacks, passes, flips, .. } =
            *style;
        vec![sure_wins, ties_sought, thrown_away, blind_attacks, passes, flips]
    };
    let rows = |figures: &dyn Fn(&Style) -> Vec<String>| -> Vec<Vec<String>> {
        agents
            .iter()
            .map(|agent| [vec![agent.label.clone()], figures(&agent.style)].concat())
            .collect()
    };
    let or_dash = |figure: Option<String>| figure.unwrap_or("-".into());

    report.heading("Moves a game");
    let shares = agents.iter().map(|agent| (agent.label.clone(), kinds(&agent.style))).collect();
    report.add(Block::Shares(Shares { parts: KINDS, rows: shares }));
    let figures = rows(&|style| {
        let flip = or_dash(style.main_pile_at_flip.map(|cards| format!("{cards:.0}")));
        kinds(style).iter().map(|count| format!("{count:.1}")).chain([flip]).collect()
    });
    report.table(&[&[""], KINDS, &["pile at flip"]].concat(), figures);

    report.heading("Whom it attacks, and its time");
    let figures = rows(&|style| {
        let targets = [
            style.attacks_on_next,
            style.attacks_on_previous,
            style.attacks_on_leader,
            style.attacks_on_weakest,
        ];
        let time =
            style.seconds_per_move.map(|time| format!("{:.1?}", Duration::from_secs_f64(time)));
        targets.into_iter().map(|share| share.map(percent)).chain([time]).map(or_dash).collect()
    });
    report.table(&["", "next", "previous", "most cards", "fewest cards", "time a move"], figures);
}

pub(crate) fn add_costliest_moves(report: &mut Report, agent: &Details) {
    let Some(worst) = agent.costliest_moves.first() else { return };
    let narrator = Narrator::new(&[], None);
    let row = |costly: &CostlyMove| {
        let words = |mv| match mv {
            Move::Attack { .. } => format!("{mv}: {}", narrator.describe(&costly.position, mv)),
            _ => mv.to_string(),
        };
        let when = [costly.game, costly.turn as u64].map(|number| number.to_string());
        [words(costly.mv), words(costly.best), percent(costly.cost)]
            .into_iter()
            .chain(when)
            .collect()
    };
    report.heading(format!("The costliest moves of {}", agent.label));
    let header = ["played", "better", "cost", "game", "turn"];
    report.add(Block::Table(Table::new(&header, 2, agent.costliest_moves.iter().map(row))));
    report.note("The position before the first, for peace analyze:");
    report.add(Block::Code(serde_json::to_string(&worst.position).unwrap_or_default()));
}

/// Faults count seats, so there can be more of them than games.
pub(crate) fn times(faults: u64) -> String {
    if faults == 1 { "once".into() } else { format!("{} times", grouped(faults)) }
}

/// Shows the first of each kind among `forfeits`, which are examples of `faults` in all.
pub(crate) fn add_faults(report: &mut Report, name: &str, faults: u64, forfeits: &[&Forfeit]) {
    if faults == 0 {
        return;
    }
    report.heading(format!("{name} forfeited {}", times(faults)));
    for (index, Forfeit { game, seat, fault, .. }) in forfeits.iter().enumerate() {
        if forfeits[..index].iter().any(|earlier| earlier.fault.kind == fault.kind) {
            continue;
        }
        report.note(format!("In game {}, at seat {seat}:", grouped(*game)));
        report.add(Block::Code(format!("{fault}\nthe request was:\n{}", fault.request)));
    }
}
