//! The results of a tournament: its ratings, and how each agent does against a table of each other.

use serde::{Serialize, Serializer};

use super::details::{Details, add_styles};
use crate::report::sheet::Row;
use crate::report::words::{games, grouped, percent};
use crate::report::{Block, Cell, Chart, Grid, Report};
use crate::sums::Sums;
use crate::{Evaluation, Rating, Request, Schedule};

const MOST_CYCLES: usize = 10;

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
    faults: u64,
}

#[derive(Debug, Serialize)]
struct Entry {
    rating: Option<f64>,
    ci95: Option<[f64; 2]>,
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
    fn new((rating, details): (Rating, Details)) -> Self {
        let Rating { rating, ci95, games, wins, mean_place } = rating;
        let (rating, ci95) = (games > 0).then_some((rating, ci95)).unzip();
        Self { rating, ci95, games, wins, mean_place, details }
    }

    fn estimate(&self) -> Option<(f64, [f64; 2])> {
        self.rating.zip(self.ci95)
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
        let entries = mixed.ratings(anchor)?.into_iter().zip(details).map(Entry::new);
        let mut entries: Vec<_> = entries.enumerate().collect();
        let key = |entry: &Entry| entry.rating.unwrap_or(f64::NEG_INFINITY);
        entries.sort_by(|(_, a), (_, b)| key(b).total_cmp(&key(a)));
        let (order, ratings): (Vec<usize>, Vec<Entry>) = entries.into_iter().unzip();

        let matrix = Matrix { schedule: schedule.clone(), sums, order };
        let wins = |row: Vec<_>| row.iter().map(|result| lead(result) > 0.0).collect();
        let beats: Vec<Vec<bool>> = matrix.rows().map(wins).collect();
        Some(Self {
            games,
            anchor: names[anchor].clone(),
            cycles: cycles(ratings.len(), |one, table| beats[one][table]),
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
        let bar = |entry: &Entry| Some((entry.details.label.clone(), entry.rating?, entry.ci95?));
        let bars: Vec<_> = self.ratings.iter().filter_map(bar).collect();
        report.add(Block::Chart(Chart::intervals(&bars, (0.0, &self.anchor), points)));
        let row = |(rank, entry): (usize, &Entry)| {
            let (rating, interval) = match entry.estimate() {
                None => ("-".into(), "no games".into()),
                Some((rating, [0.0, 0.0])) => (points(rating), "anchor".into()),
                Some((rating, [low, high])) => {
                    (points(rating), format!("{} to {}", points(low), points(high)))
                }
            };
            let place = entry.mean_place.map_or("-".into(), |place| format!("{place:.2}"));
            let (label, games) = (entry.details.label.clone(), grouped(entry.games));
            vec![rank.to_string(), label, rating, interval, games, grouped(entry.wins), place]
        };
        let header = ["#", "agent", "rating", "95% interval", "seats", "wins", "mean place"];
        report.grid(&header, 2, (1..).zip(&self.ratings).map(row));
        report.note(
            "Ratings rest on all places, not only on wins. An agent 100 points above another \
             finishes ahead of it 64% of the time.",
        );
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
            let names = [(rank + 1).to_string(), self.ratings[rank].details.label.clone()];
            let results = self.matrix.row(rank).into_iter().map(cell);
            names.into_iter().map(Cell::from).chain(results).collect()
        });
        let height = self.ratings.len();
        let columns = (1..=height).map(|rank| format!("#{rank}"));
        let header = ["#".into(), "one of".into()].into_iter().chain(columns).collect();
        report.heading("Win rates of one against a table");
        report.add(Block::Grid(Grid { header, text_columns: 2, height, row }));
        report.note(format!(
            "Each has {} or more, and a 95% interval within {:.1} points. An arrow marks those \
             whose interval lies above or below an even share ({}).",
            games(fewest),
            100.0 * widest,
            percent(1.0 / self.matrix.schedule.request.rules.players() as f64),
        ));
        for cycle in &self.cycles {
            let label = |&rank: &usize| &*self.ratings[rank].details.label;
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
                .set_estimate("rating", entry.estimate())
                .set("games", entry.games)
                .set("wins", entry.wins)
                .set("mean_place", entry.mean_place)
                .set("faults", entry.details.faults)
                .set_all("style_", &entry.details.style);
            self.ratings.iter().zip(results).fold(row, |row, (table, result)| {
                let estimate = result.map(|result| (result.win_rate, result.ci95));
                row.set_estimate(&format!("against {}", table.details.label), estimate)
            })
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
