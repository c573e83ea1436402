//! The parts of a result that say why: style, costliest moves and faults.

use std::time::Duration;

use peace_env::{Move, MoveClass, Position};
use serde::Serialize;

use crate::report::words::{grouped, labels, percent, times};
use crate::report::{Block, Chart, Report};
use crate::{CostlyMove, Forfeit, Style, Tally};

const KINDS: &[&str] = &["sure wins", "ties", "thrown away", "blind", "passes", "flips"];

/// One agent's part in one match.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Details {
    /// The name that reports show; `agent` is the spec.
    #[serde(skip)]
    pub(super) label: String,
    pub(super) agent: String,
    pub(super) style: Style,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) costliest_moves: Vec<CostlyMove>,
    pub(super) faults: u64,
    /// The first few of each kind.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) forfeits: Vec<Forfeit>,
}

impl Details {
    /// For each agent of `tally`, which have these `names`.
    pub(super) fn of(tally: &Tally, names: &[String]) -> Vec<Self> {
        let (faults, costly) = (tally.faults(), tally.costly_moves());
        let details = |(index, (style, label)): (usize, _)| Self {
            label,
            agent: names[index].clone(),
            style,
            costliest_moves: costly[index].into(),
            faults: faults[index],
            forfeits: tally.forfeits().iter().filter(|it| it.agent == index).cloned().collect(),
        };
        tally.styles().into_iter().zip(labels(names)).enumerate().map(details).collect()
    }

    pub(super) fn add_moves_and_faults(&self, report: &mut Report) {
        add_costliest_moves(report, self);
        add_faults(report, &self.label, self.faults, &self.forfeits);
    }
}

pub(super) fn add_styles(report: &mut Report, agents: &[&Details]) {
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
    let shares = agents.iter().map(|agent| (&*agent.label, kinds(&agent.style)));
    report.add(Block::Chart(Chart::shares(KINDS, shares)));
    let figures = rows(&|style| {
        let flip = or_dash(style.main_pile_at_flip.map(|cards| format!("{cards:.0}")));
        kinds(style).iter().map(|count| format!("{count:.1}")).chain([flip]).collect()
    });
    report.grid(&[&[""], KINDS, &["main pile at a flip"]].concat(), 1, figures);

    report.heading("Which opponent it attacks, and its time");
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
    report.grid(&["", "next", "previous", "most cards", "fewest cards", "time a move"], 1, figures);
}

fn add_costliest_moves(report: &mut Report, agent: &Details) {
    let Some(worst) = agent.costliest_moves.first() else { return };
    let row = |costly: &CostlyMove| {
        let words = |mv| describe(&costly.position, mv);
        let when = [costly.game, costly.turn as u64].map(|number| number.to_string());
        [words(costly.mv), words(costly.best), percent(costly.cost)]
            .into_iter()
            .chain(when)
            .collect()
    };
    report.heading(format!("The costliest moves of {}", agent.label));
    let header = ["played", "better", "cost", "game", "turn"];
    report.grid(&header, 2, agent.costliest_moves.iter().map(row));
    report.note("The position before the first, for peace analyze:");
    report.add(Block::Code(serde_json::to_string(&worst.position).unwrap_or_default()));
}

/// "ax2b: attack seat 2's 7 with the K".
fn describe(position: &Position, mv: Move) -> String {
    let Move::Attack { from, seat, slot } = mv else { return mv.to_string() };
    let [mine, theirs] = [(position.turn(), from), (seat, slot)].map(|(seat, slot)| {
        position[seat].zone()[slot].rank().map_or("face-down card".into(), |rank| rank.to_string())
    });
    match position.class_of(mv) {
        Some(MoveClass::Loss(..)) => format!("{mv}: lose the {mine} to seat {seat}'s {theirs}"),
        _ => format!("{mv}: attack seat {seat}'s {theirs} with the {mine}"),
    }
}

/// Shows the first of each kind among `forfeits`, which are examples of `faults` in all.
pub(super) fn add_faults(report: &mut Report, name: &str, faults: u64, forfeits: &[Forfeit]) {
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
