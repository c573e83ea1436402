//! A tournament's results for people, programs and spreadsheets.

use std::collections::HashMap;

use peace_arena::{Evaluation, Rating, Tally};
use peace_env::Rules;
use serde::Serialize;

use super::field::Field;
use crate::matches::details::{Details, add_costliest_moves, add_faults, add_styles};
use crate::matches::report::{Block, Cell, Intervals, Report, Sheet, Table, games, grouped};
use crate::narration::percent;

const MOST_CYCLES: usize = 10;

#[derive(Serialize)]
pub(super) struct Results<'a> {
    #[serde(skip)]
    rules: Rules,
    #[serde(skip)]
    seed: u64,
    /// At mixed tables.
    games: u64,
    anchor: String,
    /// Best first.
    ratings: Vec<Entry<'a>>,
    /// In the order of `ratings`: how one of each row's agent did against a table of each column's.
    matrix: Vec<Vec<Option<Evaluation>>>,
    /// Indices into `ratings`: each beats a table of the next, and the last a table of the first.
    cycles: Vec<Vec<usize>>,
    faults: u64,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    rating: Rating,
    #[serde(flatten)]
    details: Details<'a>,
}

impl<'a> Results<'a> {
    /// `tallies` has the mixed tables, then those of `pairs`. `None` before the first deal.
    pub(super) fn new(
        field: &Field,
        tallies: &'a [Tally],
        pairs: &[(usize, usize)],
        rules: Rules,
        seed: u64,
    ) -> Option<Self> {
        let (mixed, of_pairs) = tallies.split_first()?;
        let names: Vec<String> = field.specs.iter().map(ToString::to_string).collect();
        let mut details = Details::of(mixed, &names);
        for (&(one, table), tally) in pairs.iter().zip(of_pairs) {
            details[one].faults += tally.faults()[0];
            details[table].faults += tally.faults()[1];
            for forfeit in tally.forfeits() {
                let known = &mut details[[one, table][forfeit.agent]].forfeits;
                if known.iter().all(|known| known.fault.kind != forfeit.fault.kind) {
                    known.push(forfeit);
                }
            }
        }
        let entries = mixed.ratings(field.anchor)?.into_iter().zip(details);
        let mut entries: Vec<_> =
            entries.map(|(rating, details)| Entry { rating, details }).enumerate().collect();
        entries.sort_by(|(_, a), (_, b)| b.rating.rating.total_cmp(&a.rating.rating));
        let (order, ratings): (Vec<usize>, Vec<Entry>) = entries.into_iter().unzip();

        let of_pairs: HashMap<_, _> = pairs.iter().copied().zip(of_pairs).collect();
        let cell = |one, table| of_pairs.get(&(one, table))?.evaluation();
        let matrix: Vec<Vec<_>> = order
            .iter()
            .map(|&one| order.iter().map(|&table| cell(one, table)).collect())
            .collect();
        let beats = |one: usize, table: usize| lead(matrix[one][table].as_ref(), rules) > 0.0;
        Some(Self {
            rules,
            seed,
            games: mixed.games(),
            anchor: names[field.anchor].clone(),
            cycles: cycles(order.len(), beats),
            faults: ratings.iter().map(|entry| entry.details.faults).sum(),
            ratings,
            matrix,
        })
    }

    pub(super) fn report(&self) -> Report {
        let mut report = Report::new(
            format!("A tournament of {} agents", self.ratings.len()),
            format!("{}; {} at mixed tables; seed {}", self.rules, games(self.games), self.seed),
        );
        let bar =
            |Entry { rating, details }: &Entry| (details.label.clone(), rating.rating, rating.ci95);
        let (rows, reference) =
            (self.ratings.iter().map(bar).collect(), (0.0, self.anchor.clone()));
        report.add(Block::Intervals(Intervals { rows, reference, label: points }));
        let row = |(rank, Entry { rating, details }): (usize, &Entry)| {
            let interval = match rating.ci95 {
                [0.0, 0.0] => "anchor".into(),
                [low, high] => format!("{} to {}", points(low), points(high)),
            };
            let place = rating.mean_place.map_or("-".into(), |place| format!("{place:.2}"));
            let (games, wins) = (grouped(rating.games), grouped(rating.wins));
            vec![
                rank.to_string(),
                details.label.clone(),
                points(rating.rating),
                interval,
                games,
                wins,
                place,
            ]
        };
        let header = ["#", "agent", "rating", "95% interval", "seats", "wins", "mean place"];
        report.add(Block::Table(Table::new(&header, 2, (1..).zip(&self.ratings).map(row))));
        report.note(
            "Ratings rest on all places, not only on wins. An agent 100 points above another \
             finishes ahead of it 64% of the time.",
        );
        self.add_matrix(&mut report);
        let agents: Vec<_> = self.ratings.iter().map(|entry| &entry.details).collect();
        add_styles(&mut report, &agents);
        for agent in agents {
            add_costliest_moves(&mut report, agent);
            add_faults(&mut report, &agent.label, agent.faults, &agent.forfeits);
        }
        report
    }

    fn add_matrix(&self, report: &mut Report) {
        let played = || self.matrix.iter().flatten().flatten();
        let Some(fewest) = played().map(|result| result.games).min() else { return };
        let reach = |result: &Evaluation| {
            (result.win_rate - result.ci95[0]).max(result.ci95[1] - result.win_rate)
        };
        let widest = 100.0 * played().map(reach).fold(0.0, f64::max);
        let cell = |result: &Option<Evaluation>| {
            let lead = lead(result.as_ref(), self.rules);
            let sign = match lead {
                0.0 => "",
                0.0.. => "↑ ",
                _ => "↓ ",
            };
            let text = result.as_ref().map(|result| format!("{sign}{}", percent(result.win_rate)));
            Cell::new(text.unwrap_or_default(), lead)
        };
        let row = |(index, results): (usize, &Vec<_>)| {
            let names = [(index + 1).to_string(), self.ratings[index].details.label.clone()];
            names
                .into_iter()
                .map(|name| Cell::new(name, 0.0))
                .chain(results.iter().map(cell))
                .collect()
        };
        let columns = (1..=self.ratings.len()).map(|rank| format!("#{rank}"));
        let header = ["#".into(), "one of".into()].into_iter().chain(columns).collect();
        report.heading("Win rates of one against a table");
        let rows = self.matrix.iter().enumerate().map(row).collect();
        report.add(Block::Table(Table { header, text_columns: 2, rows }));
        report.note(format!(
            "Each has {} or more, and a 95% interval within {widest:.1} points. An arrow marks those \
             whose interval lies above or below an even share ({}).",
            games(fewest),
            percent(1.0 / self.rules.players() as f64),
        ));
        for cycle in &self.cycles {
            let names: Vec<_> = cycle
                .iter()
                .chain(&cycle[..1])
                .map(|&index| &*self.ratings[index].details.label)
                .collect();
            let chain = names[1..].join(", which beats a table of ");
            report.add(Block::Verdict(format!("A cycle: {} beats a table of {chain}.", names[0])));
        }
    }

    /// A row for each agent.
    pub(super) fn sheet(&self) -> Sheet {
        let mut sheet = Sheet::default();
        for (Entry { rating, details }, results) in self.ratings.iter().zip(&self.matrix) {
            let row = sheet
                .row()
                .set("agent", &*details.agent)
                .set_estimate("rating", Some((rating.rating, rating.ci95)))
                .set("games", rating.games)
                .set("wins", rating.wins)
                .set("mean_place", rating.mean_place)
                .set("faults", details.faults)
                .set_all("style_", &details.style);
            for (table, result) in self.ratings.iter().zip(results) {
                let estimate = result.as_ref().map(|result| (result.win_rate, result.ci95));
                row.set_estimate(&format!("against {}", table.details.label), estimate);
            }
            row.set_all("rules_", &self.rules).set("seed", self.seed);
        }
        sheet
    }
}

fn points(rating: f64) -> String {
    if rating.round() == 0.0 { "0".into() } else { format!("{rating:+.0}") }
}

/// From -1 for no wins to 1 for all; 0 unless the interval leaves out an even share.
fn lead(result: Option<&Evaluation>, rules: Rules) -> f64 {
    let even = 1.0 / rules.players() as f64;
    match result {
        Some(result) if result.ci95[0] > even => (result.win_rate - even) / (1.0 - even),
        Some(result) if result.ci95[1] < even => (result.win_rate - even) / even,
        _ => 0.0,
    }
}

/// Cycles of two and then of three, each from its first member.
fn cycles(agents: usize, beats: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let beats = &beats;
    let firsts = || {
        (0..agents).flat_map(|a| (a + 1..agents).filter(move |&b| beats(a, b)).map(move |b| (a, b)))
    };
    let twos = firsts().filter(|&(a, b)| beats(b, a)).map(|(a, b)| vec![a, b]);
    let threes = firsts().flat_map(|(a, b)| {
        (a + 1..agents).filter(move |&c| beats(b, c) && beats(c, a)).map(move |c| vec![a, b, c])
    });
    twos.chain(threes).take(MOST_CYCLES).collect()
}

#[cfg(test)]
mod tests {
    use super::cycles;

    #[test]
    fn cycles_are_found_once_and_a_ladder_has_none() {
        let wins = [(0, 2), (2, 1), (1, 0), (0, 3), (3, 4), (4, 3)];
        assert_eq!(cycles(5, |a, b| wins.contains(&(a, b))), [vec![3, 4], vec![0, 2, 1]]);
        assert!(cycles(5, |a, b| a < b).is_empty());
    }
}
