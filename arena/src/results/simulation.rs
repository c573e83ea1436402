//! The results of one agent in every seat.

use serde::Serialize;

use super::details::add_faults;
use crate::report::Report;
use crate::report::sheet::Row;
use crate::report::words::{games, grouped, percent, percent_range};
use crate::{Forfeit, Request, SimulationSummary, SimulationTally};

#[derive(Debug, Serialize)]
pub(super) struct SimulationResult {
    #[serde(flatten)]
    summary: SimulationSummary,
    steps_per_second: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forfeits: Vec<Forfeit>,
}

impl SimulationResult {
    /// `None` before the first game.
    pub(super) fn new(tally: &SimulationTally, steps_per_second: f64) -> Option<Self> {
        Some(Self {
            summary: tally.summary()?,
            steps_per_second,
            forfeits: tally.forfeits().into(),
        })
    }

    pub(super) fn report(&self, request: &Request) -> Report<'_> {
        let SimulationSummary { mean_turns, mean_turns_ci95: [low, high], .. } = self.summary;
        let (name, Request { rules, seed, .. }) = (request.agents[0].name(), request);
        let subtitle = format!("{rules}; {}; seed {seed}", games(self.summary.games));
        let mut report = Report::new(format!("{name} in every seat"), subtitle);
        let turns = vec![
            "turns a game".into(),
            format!("{mean_turns:.1}"),
            format!("{low:.1} to {high:.1}"),
        ];
        let seats = self.summary.seat_win_rates.iter().zip(&self.summary.seat_ci95).enumerate();
        let seats = seats.map(|(seat, (&rate, &interval))| {
            vec![format!("seat {seat} wins"), percent(rate), percent_range(interval)]
        });
        report.grid(&["", "mean", "95% interval"], 1, [turns].into_iter().chain(seats));
        report.note(format!("{} steps a second.", grouped(self.steps_per_second as u64)));
        add_faults(&mut report, &name, self.summary.faults, &self.forfeits);
        report
    }

    pub(super) fn row(&self) -> Row {
        let summary = &self.summary;
        Row::default()
            .set("games", summary.games)
            .set_estimate("mean_turns", Some((summary.mean_turns, summary.mean_turns_ci95)))
            .set_seats(&summary.seat_win_rates, &summary.seat_ci95)
            .set("faults", summary.faults)
    }
}
