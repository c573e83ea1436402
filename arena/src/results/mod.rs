//! A schedule's results for people, programs and spreadsheets.

mod details;
mod evaluation;
mod simulation;
mod tournament;

use std::io::{self, Write};

use serde::Serialize;

use evaluation::{Gauntlet, TableResult};
use simulation::SimulationResult;
use tournament::Standings;

use crate::report::Report;
use crate::report::sheet::{Row, write_csv};
use crate::sums::Sums;
use crate::{Format, Part, Provenance, Request, Schedule};

/// What came of a [`Schedule`]. It serialises as the object that `peace eval --json` and its
/// fellows print.
#[derive(Debug, Serialize)]
pub struct Results {
    #[serde(skip)]
    request: Request,
    #[serde(flatten)]
    provenance: Provenance,
    complete: bool,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Figures {
    Simulation(SimulationResult),
    Evaluation(Box<TableResult>),
    Gauntlet(Gauntlet),
    Tournament(Box<Standings>),
}

impl Schedule {
    /// The results of `parts`, which are of its first deals, in order. `None` if they have no deal.
    pub fn join(&self, parts: impl IntoIterator<Item = Part>) -> Option<Results> {
        let mut sums = Sums::default();
        for (stage, tally) in parts.into_iter().flat_map(|part| part.0) {
            sums.add(self, stage, tally);
        }
        let complete = (0..self.stages()).all(|stage| sums.deals_left(self, stage) == 0);
        Results::new(self, sums, complete, 0.0)
    }
}

impl Results {
    /// `None` before the first game.
    pub(crate) fn new(
        schedule: &Schedule,
        sums: Sums,
        complete: bool,
        steps_per_second: f64,
    ) -> Option<Self> {
        let table = |stage| TableResult::new(schedule, stage, sums.tables.get(stage)?);
        let figures = match schedule.request.format {
            Format::Simulation => {
                Figures::Simulation(SimulationResult::new(&sums.simulation?, steps_per_second)?)
            }
            Format::Evaluation => Figures::Evaluation(table(0)?.into()),
            Format::Gauntlet => Figures::Gauntlet(Gauntlet::new(
                (0..schedule.tables()).filter_map(table).collect(),
            )?),
            Format::Tournament => Figures::Tournament(Standings::new(schedule, sums)?.into()),
        };
        let (request, provenance) = (schedule.request.clone(), schedule.provenance());
        Some(Self { request, provenance, complete, figures })
    }

    /// The results for people.
    pub fn report(&self) -> Report<'_> {
        match &self.figures {
            Figures::Simulation(result) => result.report(&self.request),
            Figures::Evaluation(table) => table.report(&self.request),
            Figures::Gauntlet(gauntlet) => gauntlet.report(&self.request),
            Figures::Tournament(standings) => standings.report(),
        }
    }

    /// Writes them for a spreadsheet: a row for each table, or for each agent of a tournament.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows: Box<dyn Iterator<Item = Row>> = match &self.figures {
            Figures::Simulation(result) => Box::new([result.row()].into_iter()),
            Figures::Evaluation(table) => Box::new([table.row()].into_iter()),
            Figures::Gauntlet(gauntlet) => Box::new(gauntlet.tables.iter().map(TableResult::row)),
            Figures::Tournament(standings) => Box::new(standings.rows()),
        };
        let Request { rules, seed, .. } = self.request;
        write_csv(rows.map(|row| row.set_all("rules_", &rules).set("seed", seed)), out)
    }
}
