//! Playing the games that a schedule has left, stage by stage.

use std::ops::ControlFlow;

use peace_env::Record;

use crate::deal::write_record;
use crate::report::words::{percent, percent_range, times};
use crate::sums::Sums;
use crate::{ArenaError, FileError, Format, Schedule, Tally};

/// Is told of each batch of games.
pub(super) trait Witness: Send {
    /// Takes their records. They count only if this succeeds.
    fn record(&mut self, lines: &[u8]) -> Result<(), FileError>;

    fn counted(&mut self, sums: &Sums, games: u64, standing: &dyn Fn() -> String);
}

pub(super) fn play(
    schedule: &Schedule,
    sums: &mut Sums,
    keeps_records: bool,
    witness: &mut impl Witness,
) -> Result<(), ArenaError> {
    for stage in 0..schedule.stages() {
        let first = sums.deals(schedule, stage);
        let deals = first..first + sums.deals_left(schedule, stage);
        let broken_off = if deals.is_empty() {
            None
        } else if schedule.request.format == Format::Simulation {
            schedule.simulation().with_records(keeps_records).run(deals, |more, lines| {
                record(witness, lines)?;
                sums.simulation.iter_mut().for_each(|tally| tally.merge(more));
                witness.counted(sums, more.games(), &String::new);
                ControlFlow::Continue(())
            })?
        } else {
            let is_table = stage < schedule.tables();
            let contest = schedule.contest(stage)?.with_records(keeps_records && is_table);
            let fresh = || Tally::new(&contest);
            let mut tested =
                schedule.request.sprt.map(|_| sums.tables.first().cloned().unwrap_or_else(fresh));
            contest.run(deals, |results| {
                let (mut more, mut lines) = (fresh(), Vec::new());
                // A test looks after every deal, so that batches change nothing.
                let is_settled = results.iter().any(|deal| {
                    more.add(deal);
                    let records = deal.games.iter().flat_map(|game| &game.record);
                    records.for_each(|record| write_record(&mut lines, record));
                    tested.iter_mut().for_each(|tally| tally.add(deal));
                    tested.iter().any(|tally| schedule.is_settled(tally))
                });
                record(witness, &lines)?;
                let games = more.games();
                sums.add(schedule, stage, more);
                witness.counted(sums, games, &|| standing(schedule, sums, stage));
                if is_settled { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(()) }
            })?
        };
        broken_off.transpose()?;
    }
    Ok(())
}

fn record(witness: &mut impl Witness, lines: &[u8]) -> ControlFlow<Result<(), FileError>> {
    witness.record(lines).map_or_else(|error| ControlFlow::Break(Err(error)), ControlFlow::Continue)
}

/// For each table, the games after those in `sums`, as they are before their first move.
pub(super) fn upcoming(
    schedule: &Schedule,
    sums: &Sums,
) -> Result<Vec<Box<dyn Iterator<Item = Record>>>, ArenaError> {
    let of_table = |stage| -> Result<Box<dyn Iterator<Item = Record>>, ArenaError> {
        let first = sums.deals(schedule, stage);
        Ok(match schedule.request.format {
            Format::Simulation => Box::new(schedule.simulation().openings(first)),
            _ => Box::new(schedule.contest(stage)?.openings(first)),
        })
    };
    (0..schedule.tables()).map(of_table).collect()
}

fn standing(schedule: &Schedule, sums: &Sums, stage: usize) -> String {
    let Some(tally) = sums.tables.get(stage) else {
        return format!("head-to-head matrix, {stage} of {} pairs", schedule.pairs());
    };
    let Some(result) = tally.evaluation() else { return "mixed tables".into() };
    let mut text = format!("wins {} ({})", percent(result.win_rate), percent_range(result.ci95));
    if schedule.request.format == Format::Gauntlet {
        text = format!("against {} {text}", schedule.request.agents[stage + 1].name());
    }
    if let Some(status) = schedule.request.sprt.map(|test| test.status(tally)) {
        let [low, high] = status.bounds;
        text += &format!(", LLR {:.2} ({low:.2} to {high:.2})", status.llr);
        if result.deals < status.min_deals {
            text += &format!(", waiting for {} deals", status.min_deals);
        }
    }
    if result.faults > 0 {
        text += &format!(", forfeited {}", times(result.faults));
    }
    text
}
