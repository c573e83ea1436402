//! `peace check-bot`.

use std::io::{self, Write};

use anyhow::{Context, bail};
use console::style;
use peace_agents::AgentSpec;
use peace_agents::bot::{Check, check};
use peace_env::Rules;
use peace_host::{printable, quote_word};
use serde_json::json;

use crate::matches::TimeArgs;
use crate::options::{RuleArgs, seed_or_random, usage};
use crate::output::{Provenance, print_json};

const EXAMPLES: &str = "\
Examples:
  peace check-bot 'python3 my_bot.py'          at several tables, with every option
  peace check-bot ./my-bot --players 4         only by these rules

The protocol is in docs/protocol.md.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The bot's command, with or without exec: before it
    #[arg(value_name = "COMMAND", required = true)]
    command: Vec<String>,
    #[command(flatten)]
    time: TimeArgs,
    /// Random seed, to repeat the same positions [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: RuleArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let line = match &args.command[..] {
        [line] => line.clone(),
        words => {
            let quoted: Option<Vec<_>> = words.iter().map(|word| quote_word(word)).collect();
            quoted.context("a command cannot hold a NUL")?.join(" ")
        }
    };
    let spec: AgentSpec =
        format!("exec:{}", line.strip_prefix("exec:").unwrap_or(&line)).parse().map_err(usage)?;
    let (tables, seed) = (tables(&args.rules)?, seed_or_random(args.seed));
    let (mut checks, mut printed) = (Vec::new(), Ok(()));
    let command = spec.exec_command().unwrap_or_default();
    check(command, &tables, args.time.move_timeout, seed, |result| {
        if !args.json && printed.is_ok() {
            printed = print(&result);
        }
        checks.push(result);
    });
    printed?;
    let failed = checks.iter().filter(|check| check.fault.is_some()).count();
    if args.json {
        let results =
            json!({ "agents": [spec], "tables": tables, "faults": failed, "checks": checks });
        print_json(&Provenance::new(tables.first().copied(), Some(seed)), &results)?;
    } else if failed == 0 {
        writeln!(io::stdout(), "\nThe bot keeps the protocol.")?;
    }
    if failed > 0 {
        bail!("the bot failed {failed} of {} checks (--seed {seed} repeats them)", checks.len());
    }
    Ok(())
}

/// The rules given, or else tables that between them show every kind of position.
fn tables(args: &RuleArgs) -> anyhow::Result<Vec<Rules>> {
    if args.players.or(args.decks).or(args.reinforcement_decks).is_some() || args.blind_attacks {
        return Ok(vec![args.rules()?]);
    }
    Ok(vec![
        Rules::standard(4)?,
        Rules::standard(2)?,
        Rules::standard(3)?.with_reinforcement_decks(2)?.with_blind_attacks(true),
        Rules::standard(12)?,
    ])
}

fn print(check: &Check) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let Some(fault) = &check.fault else {
        let note = if check.note.is_empty() { String::new() } else { format!(": {}", check.note) };
        return writeln!(out, "{}    {}{}", style("ok").green(), check.what, printable(&note));
    };
    writeln!(out, "{}  {}", style("FAIL").red().bold(), check.what)?;
    fault.to_string().lines().try_for_each(|line| writeln!(out, "      {}", printable(line)))?;
    if !fault.request.is_empty() {
        writeln!(out, "      the request was:\n      {}", fault.request)?;
    }
    Ok(())
}
