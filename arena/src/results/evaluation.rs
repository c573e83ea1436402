//! The results of one agent against a table, or against several in turn.

use serde::Serialize;

use super::details::{Details, add_styles};
use crate::report::sheet::Row;
use crate::report::words::{games, percent, percent_range, times};
use crate::report::{Block, Chart, Report};
use crate::{Evaluation, Request, Schedule, SprtStatus, Tally, Verdict};

type Estimate = (String, f64, [f64; 2]);

#[derive(Debug, Serialize)]
pub(super) struct TableResult {
    agent: String,
    against: Vec<String>,
    #[serde(flatten)]
    result: Evaluation,
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtStatus>,
    /// The agent first.
    details: Vec<Details>,
}

#[derive(Debug, Serialize)]
pub(super) struct Gauntlet {
    games: u64,
    faults: u64,
    /// At least one.
    #[serde(rename = "gauntlet")]
    pub(super) tables: Vec<TableResult>,
}

impl TableResult {
    /// `None` before the first deal.
    pub(super) fn new(schedule: &Schedule, stage: usize, tally: &Tally) -> Option<Self> {
        let mut names = schedule.contest(stage).ok()?.names();
        Some(Self {
            result: tally.evaluation()?,
            sprt: schedule.request.sprt.map(|test| test.status(tally)),
            details: Details::of(tally, &names),
            agent: names.remove(0),
            against: names,
        })
    }

    fn table_name(&self) -> String {
        self.against.join(" and ")
    }

    fn adjusted(&self) -> Option<(f64, [f64; 2])> {
        self.result.luck_adjusted.as_ref().map(|adjusted| (adjusted.win_rate, adjusted.ci95))
    }

    /// It rests on the raw result alone: picking the kinder of two intervals would err more often.
    fn verdict(&self, even_share: f64) -> String {
        let (agent, even) = (&self.agent, percent(even_share));
        let Some(test) = self.sprt else {
            return match self.result.ci95 {
                [low, _] if low > even_share => {
                    format!("{agent} wins more than an even share ({even}).")
                }
                [_, high] if high < even_share => {
                    format!("{agent} wins less than an even share ({even}).")
                }
                _ => format!(
                    "The win rate of {agent} does not differ clearly from an even share ({even})."
                ),
            };
        };
        let goal = percent(even_share + test.margin);
        let finding = match test.verdict {
            Verdict::Better => format!(
                "{agent} is better than the table. The false positive rate, for an agent that wins {even}, is at most {}.",
                percent(test.alpha)
            ),
            Verdict::NotBetter => format!(
                "{agent} is not better than the table by the margin. The false negative rate, for an agent that wins {goal}, is at most {}.",
                percent(test.beta)
            ),
            Verdict::Undecided if self.result.deals < test.min_deals => format!(
                "The test is waiting for {} deals ({}), as it gives no verdict on fewer; it has {}.",
                test.min_deals,
                games(test.min_deals * self.result.seat_win_rates.len() as u64),
                self.result.deals
            ),
            Verdict::Undecided => {
                format!("It is not yet settled whether {agent} wins nearer {goal} or {even}.")
            }
        };
        let [low, high] = test.bounds;
        format!(
            "{finding} The log-likelihood ratio is {:.2}, with bounds of {low:.2} and {high:.2}.",
            test.llr
        )
    }

    pub(super) fn report(&self, request: &Request) -> Report<'_> {
        let (result, even_share) = (&self.result, even_share(request));
        let mut report = titled(request, &self.table_name(), result.games);
        let row = |(name, rate, interval): &Estimate| {
            vec![name.clone(), percent(*rate), percent_range(*interval)]
        };
        let mut rates = vec![("win rate".into(), result.win_rate, result.ci95)];
        rates.extend(
            self.adjusted().map(|(rate, interval)| ("luck-adjusted".into(), rate, interval)),
        );
        let seats = result.seat_win_rates.iter().zip(&result.seat_ci95).enumerate();
        let seats: Vec<_> = seats
            .map(|(seat, (&rate, &interval))| (format!("from seat {seat}"), rate, interval))
            .collect();
        let [low, high] = result.mean_place_ci95;
        let place = format!("{:.2}", result.mean_place);
        let place = vec!["mean place".into(), place, format!("{low:.2} to {high:.2}")];

        let mut verdict = self.verdict(even_share);
        for agent in self.details.iter().filter(|agent| agent.faults > 0) {
            verdict += &format!(" {} forfeited {}; see below.", agent.label, times(agent.faults));
        }
        report.add(Block::Verdict(verdict));
        report.add(chart(&[&rates[..], &seats].concat(), request));
        let rows = rates.iter().map(row).chain([place]).chain(seats.iter().map(row));
        report.grid(&["", "result", "95% interval"], 1, rows);
        match result.luck_adjusted.as_ref().map(|adjusted| adjusted.games_factor) {
            Some(factor @ 1.05..) => report.note(format!(
                "With the luck of the cards subtracted, the same precision takes {factor:.1} times fewer games."
            )),
            Some(_) => report.note(
                "Subtracting luck gains nothing here; --no-luck saves its time.",
            ),
            None => {}
        }
        if self.sprt.is_some() {
            report.note("Stopping early biases these win rates towards the verdict.");
        }
        add_styles(&mut report, &self.details.iter().collect::<Vec<_>>());
        self.details.iter().for_each(|agent| agent.add_moves_and_faults(&mut report));
        report
    }

    pub(super) fn row(&self) -> Row {
        let result = &self.result;
        Row::default()
            .set("agent", &*self.agent)
            .set("against", self.table_name())
            .set("games", result.games)
            .set_estimate("win_rate", Some((result.win_rate, result.ci95)))
            .set_estimate("luck_adjusted", self.adjusted())
            .set("games_factor", result.luck_adjusted.as_ref().map(|luck| luck.games_factor))
            .set_estimate("mean_place", Some((result.mean_place, result.mean_place_ci95)))
            .set_seats(&result.seat_win_rates, &result.seat_ci95)
            .set("faults", result.faults)
            .set_all("style_", &self.details[0].style)
    }
}

impl Gauntlet {
    /// `None` before the first deal.
    pub(super) fn new(tables: Vec<TableResult>) -> Option<Self> {
        let games = tables.iter().map(|table| table.result.games).sum();
        let faults = tables.iter().map(|table| table.result.faults).sum();
        (games > 0).then_some(Self { games, faults, tables })
    }

    pub(super) fn report(&self, request: &Request) -> Report<'_> {
        let mut report = titled(request, "the baselines", self.games);
        let rate =
            |table: &TableResult| (table.table_name(), table.result.win_rate, table.result.ci95);
        report.add(chart(&self.tables.iter().map(rate).collect::<Vec<_>>(), request));
        let mut header = vec!["against", "games", "win rate", "95% interval", "place"];
        if self.tables[0].adjusted().is_some() {
            header.extend(["adjusted", "95% interval", "gain"]);
        }
        let row = |table: &TableResult| {
            let Evaluation { games, win_rate, ci95, mean_place, ref luck_adjusted, .. } =
                table.result;
            let place = format!("{mean_place:.2}");
            let mut row = vec![
                table.table_name(),
                games.to_string(),
                percent(win_rate),
                percent_range(ci95),
                place,
            ];
            if let Some(adjusted) = luck_adjusted {
                let gain = format!("{:.1}", adjusted.games_factor);
                row.extend([percent(adjusted.win_rate), percent_range(adjusted.ci95), gain]);
            }
            row
        };
        report.grid(&header, 1, self.tables.iter().map(row));
        let luck = self.tables[0].adjusted().map(|_| {
            " The adjusted rate has the luck of the cards subtracted, and its gain says how many times \
             fewer games it needs."
        });
        report.note(format!(
            "An even share is {}.{}",
            percent(even_share(request)),
            luck.unwrap_or_default()
        ));

        let at_table = |table: &TableResult| format!("against {}", table.table_name());
        let agents: Vec<Details> = self
            .tables
            .iter()
            .map(|table| Details { label: at_table(table), ..table.details[0].clone() })
            .collect();
        add_styles(&mut report, &agents.iter().collect::<Vec<_>>());
        for agent in agents {
            let agent = Details { label: format!("{} {}", agent.agent, agent.label), ..agent };
            agent.add_moves_and_faults(&mut report);
        }
        report
    }
}

fn even_share(request: &Request) -> f64 {
    1.0 / request.rules.players() as f64
}

fn chart(rows: &[Estimate], request: &Request) -> Block<'static> {
    Block::Chart(Chart::intervals(rows, (even_share(request), "even share"), percent))
}

fn titled(request: &Request, others: &str, played: u64) -> Report<'static> {
    let Request { rules, seed, agents, .. } = request;
    Report::new(
        format!("{} against {others}", agents[0].name()),
        format!("{rules}; {}, each deal from every seat; seed {seed}", games(played)),
    )
}
