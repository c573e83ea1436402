//! An evaluation's results for people, programs and spreadsheets.

use peace_arena::{Evaluation, Match, Sprt, SprtStatus, Tally, Verdict};
use peace_env::Rules;
use serde::Serialize;
use serde_json::json;

use crate::matches::details::{Details, add_costliest_moves, add_faults, add_styles, times};
use crate::matches::report::{Block, Intervals, Report, Sheet, games, percent_range};
use crate::narration::percent;

type Estimate = (String, f64, [f64; 2]);

pub(super) struct Results<'a> {
    pub(super) rules: Rules,
    pub(super) seed: u64,
    pub(super) is_gauntlet: bool,
    /// At least one.
    pub(super) tables: Vec<TableResult<'a>>,
}

#[derive(Serialize)]
pub(super) struct TableResult<'a> {
    agent: String,
    against: Vec<String>,
    #[serde(flatten)]
    result: Evaluation,
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtStatus>,
    /// The agent first.
    details: Vec<Details<'a>>,
}

impl<'a> TableResult<'a> {
    /// `None` before the first deal.
    pub(super) fn new(contest: &Match, tally: &'a Tally, test: Option<Sprt>) -> Option<Self> {
        let mut names: Vec<String> = contest.agents().iter().map(|agent| agent.name()).collect();
        Some(Self {
            result: tally.evaluation()?,
            sprt: test.map(|test| test.status(tally)),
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
                    "These games do not tell the win rate of {agent} from an even share ({even})."
                ),
            };
        };
        let goal = percent(even_share + test.margin);
        let finding = match test.verdict {
            Verdict::Better => format!(
                "{agent} is better than the table. Of agents with an even share ({even}), at most {} get this verdict.",
                percent(test.alpha)
            ),
            Verdict::NotBetter => format!(
                "{agent} is not better than the table by the margin. Of agents that win {goal}, at most {} get this verdict.",
                percent(test.beta)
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
}

impl Results<'_> {
    pub(super) fn json(&self) -> serde_json::Value {
        if !self.is_gauntlet {
            return json!(self.tables[0]);
        }
        let faults: u64 = self.tables.iter().map(|table| table.result.faults).sum();
        json!({ "games": self.games(), "faults": faults, "gauntlet": self.tables })
    }

    fn games(&self) -> u64 {
        self.tables.iter().map(|table| table.result.games).sum()
    }

    fn even_share(&self) -> f64 {
        1.0 / self.rules.players() as f64
    }

    fn chart(&self, rows: Vec<Estimate>) -> Block {
        let reference = (self.even_share(), "even share".into());
        Block::Intervals(Intervals { rows, reference, label: percent })
    }

    pub(super) fn report(&self) -> Report {
        let first = &self.tables[0];
        let others = if self.is_gauntlet { "the baselines".into() } else { first.table_name() };
        let mut report = Report::new(
            format!("{} against {others}", first.agent),
            format!(
                "{}; {}, each deal from every seat; seed {}",
                self.rules,
                games(self.games()),
                self.seed
            ),
        );
        if self.is_gauntlet {
            self.add_gauntlet(&mut report);
        } else {
            self.add_match(&mut report, first);
        }
        report
    }

    fn add_match(&self, report: &mut Report, table: &TableResult) {
        let result = &table.result;
        let row = |(name, rate, interval): &Estimate| {
            vec![name.clone(), percent(*rate), percent_range(*interval)]
        };
        let mut rates = vec![("win rate".into(), result.win_rate, result.ci95)];
        rates.extend(
            table.adjusted().map(|(rate, interval)| ("luck-adjusted".into(), rate, interval)),
        );
        let seats = result.seat_win_rates.iter().zip(&result.seat_ci95).enumerate();
        let seats: Vec<_> = seats
            .map(|(seat, (&rate, &interval))| (format!("from seat {seat}"), rate, interval))
            .collect();
        let [low, high] = result.mean_place_ci95;
        let place = format!("{:.2}", result.mean_place);
        let place = vec!["mean place".into(), place, format!("{low:.2} to {high:.2}")];

        let mut verdict = table.verdict(self.even_share());
        for agent in table.details.iter().filter(|agent| agent.faults > 0) {
            verdict += &format!(" {} forfeited {}; see below.", agent.label, times(agent.faults));
        }
        report.add(Block::Verdict(verdict));
        report.add(self.chart([&rates[..], &seats].concat()));
        let rows = rates.iter().map(row).chain([place]).chain(seats.iter().map(row));
        report.table(&["", "result", "95% interval"], rows);
        match result.luck_adjusted.as_ref().map(|adjusted| adjusted.games_factor) {
            Some(factor @ 1.05..) => report.note(format!(
                "With the luck of the cards subtracted, the same precision takes {factor:.1} times fewer games."
            )),
            Some(_) => report.note(
                "Subtracting luck gains nothing here; --no-luck saves its time.",
            ),
            None => {}
        }
        if table.sprt.is_some() {
            report.note(
                "A test stops when the score looks extreme, so its rates lean towards its verdict.",
            );
        }
        add_styles(report, &table.details.iter().collect::<Vec<_>>());
        for agent in &table.details {
            add_costliest_moves(report, agent);
            add_faults(report, &agent.label, agent.faults, &agent.forfeits);
        }
    }

    fn add_gauntlet(&self, report: &mut Report) {
        let rate =
            |table: &TableResult| (table.table_name(), table.result.win_rate, table.result.ci95);
        report.add(self.chart(self.tables.iter().map(rate).collect()));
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
        report.table(&header, self.tables.iter().map(row));
        let luck = self.tables[0].adjusted().map(|_| {
            " The adjusted rate has the luck of the cards subtracted, and its gain says how many times \
             fewer games it needs."
        });
        report.note(format!(
            "An even share is {}.{}",
            percent(self.even_share()),
            luck.unwrap_or_default()
        ));

        let at_table = |table: &'_ TableResult<'_>| format!("against {}", table.table_name());
        let agents: Vec<Details> = self
            .tables
            .iter()
            .map(|table| Details { label: at_table(table), ..table.details[0].clone() })
            .collect();
        add_styles(report, &agents.iter().collect::<Vec<_>>());
        for agent in agents {
            let agent = Details { label: format!("{} {}", agent.agent, agent.label), ..agent };
            add_costliest_moves(report, &agent);
            add_faults(report, &agent.label, agent.faults, &agent.forfeits);
        }
    }

    /// A row for each table.
    pub(super) fn sheet(&self) -> Sheet {
        let mut sheet = Sheet::default();
        for table in &self.tables {
            let result = &table.result;
            let row = sheet
                .row()
                .set("agent", &*table.agent)
                .set("against", table.table_name())
                .set("games", result.games)
                .set_estimate("win_rate", Some((result.win_rate, result.ci95)))
                .set_estimate("luck_adjusted", table.adjusted())
                .set(
                    "games_factor",
                    result.luck_adjusted.as_ref().map(|adjusted| adjusted.games_factor),
                )
                .set_estimate("mean_place", Some((result.mean_place, result.mean_place_ci95)));
            for (seat, (&rate, &interval)) in
                result.seat_win_rates.iter().zip(&result.seat_ci95).enumerate()
            {
                row.set_estimate(&format!("seat_{seat}"), Some((rate, interval)));
            }
            row.set("faults", result.faults).set_all("style_", &table.details[0].style);
            row.set_all("rules_", &self.rules).set("seed", self.seed);
        }
        sheet
    }
}
