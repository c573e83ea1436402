//! The results of a tournament: its ratings, and how each agent does against a table of each other.

use serde::{Serialize, Serializer};

use super::details::{Details, add_styles};
use crate::report::sheet::Row;
use crate::report::words::{games, grouped, percent};
use crate::report::{Block, Cell, Chart, Grid, Report};
use crate::sums::Sums;
use crate::{Evaluation, Rating, Request, Schedule};

const MOST_CYCLES: usize = 10;
const MOST_DISAGREEMENTS: usize = 10;

#[derive(Debug, Serialize)]
pub(super) struct Standings {
    /// At mixed tables.
    games: u64,
    anchor: String,
    /// Best first, and last those who played no game.
    ratings: Vec<Entry>,
    matrix: Matrix,
    /// Indices into `ratings`: each beats a table of the next, and the last a table of the first.
    cycles: Vec<Vec<usize>>,
    /// Likewise: the first is clearly higher by place, and the second by wins.
    disagreements: Vec<[usize; 2]>,
    faults: u64,
}

#[derive(Debug, Serialize)]
struct Entry {
    /// Its place among the agents as they were given.
    index: usize,
    /// Its name, with a number if an earlier agent has the same.
    label: String,
    rating: Option<f64>,
    ci95: Option<[f64; 2]>,
    win_rating: Option<f64>,
    win_ci95: Option<[f64; 2]>,
    games: u64,
    wins: u64,
    mean_place: Option<f64>,
    #[serde(flatten)]
    details: Details,
}

/// In the order of the ratings: how one of each row's agent did against a table of each column's.
///
/// A row is worked out when it is read, as all at once could take hundreds of megabytes.
#[derive(Debug)]
struct Matrix {
    schedule: Schedule,
    sums: Sums,
    /// The agents' indices, by rank.
    order: Vec<usize>,
}

impl Matrix {
    fn row(&self, rank: usize) -> Vec<Option<Evaluation>> {
        let cell = |&table: &usize| self.sums.of_pair(&self.schedule, [self.order[rank], table]);
        self.order.iter().map(cell).collect()
    }

    fn rows(&self) -> impl Iterator<Item = Vec<Option<Evaluation>>> {
        (0..self.order.len()).map(|rank| self.row(rank))
    }
}

impl Serialize for Matrix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl Entry {
    fn new((index, (rating, details)): (usize, (Rating, Details))) -> Self {
        let Rating { rating, ci95, win_rating, win_ci95, games, wins, mean_place } = rating;
        let (rating, ci95) = (games > 0).then_some((rating, ci95)).unzip();
        let (win_rating, win_ci95) = (games > 0).then_some((win_rating, win_ci95)).unzip();
        let label = details.label.clone();
        Self { index, label, rating, ci95, win_rating, win_ci95, games, wins, mean_place, details }
    }

    /// By place, and by wins.
    fn estimates(&self) -> [Option<(f64, [f64; 2])>; 2] {
        [self.rating.zip(self.ci95), self.win_rating.zip(self.win_ci95)]
    }

    fn is_above_only_by_place(&self, other: &Self) -> bool {
        let is_above = |high: Option<[f64; 2]>, low: Option<[f64; 2]>| {
            high.zip(low).is_some_and(|(high, low)| high[0] > low[1])
        };
        is_above(self.ci95, other.ci95) && is_above(other.win_ci95, self.win_ci95)
    }
}

impl Standings {
    /// `None` before the first deal.
    pub(super) fn new(schedule: &Schedule, sums: Sums) -> Option<Self> {
        let (mixed, anchor) = (sums.tables.first()?, schedule.request.anchor?);
        let (games, names) = (mixed.games(), schedule.contest(0).ok()?.names());
        let mut details = Details::of(mixed, &names);
        for (agent, faults) in details.iter_mut().zip(&sums.head_to_head.faults) {
            agent.faults += faults;
        }
        for forfeit in &sums.head_to_head.forfeits {
            let known = &mut details.get_mut(forfeit.agent)?.forfeits;
            if !known.iter().any(|known| known.is_like(forfeit)) {
                known.push(forfeit.clone());
            }
        }
        let entries = mixed.ratings(anchor)?.into_iter().zip(details);
        let mut ratings: Vec<_> = entries.enumerate().map(Entry::new).collect();
        let key = |entry: &Entry| entry.rating.unwrap_or(f64::NEG_INFINITY);
        ratings.sort_by(|a, b| key(b).total_cmp(&key(a)));
        let order = ratings.iter().map(|entry| entry.index).collect();
        let pairs = (0..ratings.len()).flat_map(|a| (a + 1..ratings.len()).map(move |b| [a, b]));
        let disagreements = pairs.filter(|&[a, b]| ratings[a].is_above_only_by_place(&ratings[b]));

        let matrix = Matrix { schedule: schedule.clone(), sums, order };
        let wins = |row: Vec<_>| row.iter().map(|result| lead(result) > 0.0).collect();
        let beats: Vec<Vec<bool>> = matrix.rows().map(wins).collect();
        Some(Self {
            games,
            anchor: names[anchor].clone(),
            cycles: cycles(ratings.len(), |one, table| beats[one][table]),
            disagreements: disagreements.take(MOST_DISAGREEMENTS).collect(),
            faults: ratings.iter().map(|entry| entry.details.faults).sum(),
            ratings,
            matrix,
        })
    }

    pub(super) fn report(&self) -> Report<'_> {
        let Request { rules, seed, anchor, .. } = self.matrix.schedule.request;
        let mut report = Report::new(
            format!("A tournament of {} agents", self.ratings.len()),
            format!("{rules}; {} at mixed tables; seed {seed}", games(self.games)),
        );
        let bar = |entry: &Entry| Some((entry.label.clone(), entry.rating?, entry.ci95?));
        let bars: Vec<_> = self.ratings.iter().filter_map(bar).collect();
        report.add(Block::Chart(Chart::intervals(&bars, (0.0, &self.anchor), points)));
        let row = |(rank, entry): (usize, &Entry)| {
            let estimates = entry.estimates().map(|estimate| match estimate {
                None => ["-".into(), "no games".into()],
                Some((rating, [0.0, 0.0])) => [points(rating), "anchor".into()],
                Some((rating, [low, high])) => {
                    [points(rating), format!("{} to {}", points(low), points(high))]
                }
            });
            let place = entry.mean_place.map_or("-".into(), |place| format!("{place:.2}"));
            let counts = [grouped(entry.games), grouped(entry.wins), place];
            [&[rank.to_string(), entry.label.clone()], estimates.as_flattened(), &counts].concat()
        };
        let interval = "95% interval";
        let header =
            ["#", "agent", "rating", interval, "by wins", interval, "seats", "wins", "mean place"];
        report.grid(&header, 2, (1..).zip(&self.ratings).map(row));
        report.note(
            "A rating rests on all places: an agent 100 points above another finishes ahead of it \
             64% of the time. By wins, an agent 100 points above another wins 1.8 times as often.",
        );
        for pair in &self.disagreements {
            let [first, second] = pair.map(|rank| &self.ratings[rank].label);
            report.add(Block::Verdict(format!(
                "The two ratings disagree: {first} finishes ahead of {second} more often, but \
                 {second} wins more games."
            )));
        }
        if self.matrix.order[bars.len()..].iter().any(|&agent| Some(agent) == anchor) {
            report.note(format!(
                "{} has played no game, so these ratings are not anchored on it: only their \
                 differences mean anything.",
                self.anchor
            ));
        }
        self.add_matrix(&mut report);
        let agents: Vec<_> = self.ratings.iter().map(|entry| &entry.details).collect();
        add_styles(&mut report, &agents[..bars.len()]);
        agents.iter().for_each(|agent| agent.add_moves_and_faults(&mut report));
        report
    }

    fn add_matrix<'a>(&'a self, report: &mut Report<'a>) {
        let played = self.matrix.rows().flatten().flatten();
        let spans = played.map(|Evaluation { games, win_rate, ci95: [low, high], .. }| {
            (games, (win_rate - low).max(high - win_rate))
        });
        let Some((fewest, widest)) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            return;
        };
        let cell = |result: Option<Evaluation>| {
            let tone = lead(&result);
            let sign = match tone {
                0.0 => "",
                0.0.. => "↑ ",
                _ => "↓ ",
            };
            let text = result.map(|result| format!("{sign}{}", percent(result.win_rate)));
            Cell { text: text.unwrap_or_default(), tone }
        };
        let row = Box::new(move |rank: usize| {
            let names = [(rank + 1).to_string(), self.ratings[rank].label.clone()];
            let results = self.matrix.row(rank).into_iter().map(cell);
            names.into_iter().map(Cell::from).chain(results).collect()
        });
        let height = self.ratings.len();
        let columns = (1..=height).map(|rank| format!("#{rank}"));
        let header = ["#".into(), "agent".into()].into_iter().chain(columns).collect();
        report.heading("Win rates of each agent against a table of each other");
        report.add(Block::Grid(Grid { header, text_columns: 2, height, row }));
        report.note(format!(
            "Each has {} or more, and a 95% interval within {:.1} points. An arrow marks those \
             whose interval lies above or below an even share ({}).",
            games(fewest),
            100.0 * widest,
            percent(1.0 / self.matrix.schedule.request.rules.players() as f64),
        ));
        for cycle in &self.cycles {
            let label = |&rank: &usize| &*self.ratings[rank].label;
            let names: Vec<_> = cycle.iter().chain(&cycle[..1]).map(label).collect();
            let chain = names[1..].join(", which beats a table of ");
            report.add(Block::Verdict(format!("A cycle: {} beats a table of {chain}.", names[0])));
        }
    }

    /// One for each agent.
    pub(super) fn rows(&self) -> impl Iterator<Item = Row> {
        self.ratings.iter().zip(self.matrix.rows()).map(|(entry, results)| {
            let row = Row::default()
                .set("agent", &*entry.details.agent)
                .set_estimate("rating", entry.estimates()[0])
                .set("games", entry.games)
                .set("wins", entry.wins)
                .set("mean_place", entry.mean_place)
                .set("faults", entry.details.faults)
                .set_all("style_", &entry.details.style);
            let row = self.ratings.iter().zip(results).fold(row, |row, (table, result)| {
                let estimate = result.map(|result| (result.win_rate, result.ci95));
                row.set_estimate(&format!("against {}", table.label), estimate)
            });
            row.set("label", &*entry.label).set_estimate("win_rating", entry.estimates()[1])
        })
    }
}

fn points(rating: f64) -> String {
    if rating.round() == 0.0 { "0".into() } else { format!("{rating:+.0}") }
}

/// From -1 for no wins to 1 for all; 0 unless the interval leaves out an even share.
fn lead(result: &Option<Evaluation>) -> f64 {
    let Some(Evaluation { win_rate, ci95, seat_win_rates, .. }) = result else { return 0.0 };
    let even = 1.0 / seat_win_rates.len() as f64;
    match *ci95 {
        [low, _] if low > even => (win_rate - even) / (1.0 - even),
        [_, high] if high < even => (win_rate - even) / even,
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
