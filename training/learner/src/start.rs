//! From the command line to a running trainer: a new run or a resumed one, signals and threads.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use peace_env::View;
use peace_models::{Model, Shape};

use crate::config::Config;
use crate::config::values::{Algo, Count};
use crate::evaluation::Agents;
use crate::folder::{CONFIG, Folder};
use crate::progress::note;
use crate::report::{Report, resume_command};
use crate::state::State;
use crate::stop::Stop;
use crate::workers::Workers;
use crate::{Args, UsageError, learning, run};

/// Does all that `peace train` does.
pub fn train(args: &Args) -> Result<()> {
    let Some(out) = args.out.as_deref().filter(|_| !args.print_config) else {
        return print(&match args.out.as_deref().filter(|_| args.resume) {
            Some(out) => resumed_state(args, &Folder::at(out))?.config.to_string(),
            None => args.configure(Config::default()).context(UsageError)?.to_string(),
        });
    };
    let stop = Stop::on_signal()?;

    // Whatever can be refused is refused before the folder is changed.
    let (mut state, folder) = if args.resume {
        ensure!(out.is_dir(), "there is no run to resume in {}", out.display());
        let folder = Folder::lock(out)?;
        (resumed_state(args, &folder)?, Some(folder))
    } else {
        (new_state(args)?, None)
    };
    check(&state.config).context(UsageError)?;
    check_opponents_outlast(&state.config, out).context(UsageError)?;
    learning::prepare_torch(state.config.device)?;
    let agents = Agents::build(&state.config, stop.matches.clone())?;
    if let Some(path) = &args.record {
        if path.parent() == Some(out) {
            fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        }
        create(path)?;
        fs::remove_file(path)?;
    }
    let workers = args.workers.as_deref().map(|command| Workers::start(command, &state.config));
    let workers = workers.transpose()?;
    let folder = folder.map_or_else(|| empty_folder(Folder::lock(out)?, args.force), Ok)?;
    let threads = state.config.threads.map_or(0, Count::get);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;

    if out.to_string_lossy().contains(',') {
        note(format_args!("warning: an agent's spec cannot name a model whose path has a comma"));
    }
    announce(&state);
    // On the pool, so that no step has to wake a sleeping thread to hand its work over.
    rayon::scope(|_| run::run(&mut state, &agents, workers, &folder, &stop)).inspect_err(|_| {
        note(format_args!("Stopped. To go on from the last checkpoint: {}", resume_command(out)));
    })?;
    let mut report = Report { state: &state, agents: &agents, out, results: Vec::new() };
    if !stop.is_requested() {
        let record = args.record.as_deref().map(create).transpose()?;
        let results = agents.results(&state, state.best_model(), record);
        if let (Err(_), Some(half_written)) = (&results, &args.record) {
            let _ = fs::remove_file(half_written);
        }
        report.results =
            results.or_else(|error| stop.is_requested().then(Vec::new).ok_or(error))?;
    }
    if stop.is_requested() {
        note(format_args!("Saved. To go on: {}", resume_command(out)));
    }
    print(&if args.json { format!("{:#}\n", report.json()) } else { report.text()? })
}

fn create(path: &Path) -> Result<File> {
    File::create_new(path).with_context(|| format!("cannot write {}", path.display()))
}

fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn announce(state: &State) {
    let (config, threads) = (&state.config, rayon::current_num_threads());
    if state.spent() >= 1.0 {
        return note(format_args!(
            "The budget is spent. Give --minutes, --games or --updates for more."
        ));
    }
    let (rules, seed) = (config.main_rules(), config.seed.unwrap_or(0));
    note(format_args!(
        "Training from update {} with seed {seed} on {threads} thread{}.\n\
         Win rates are without search, over {} games of {rules}; an even share is {:.1}%.",
        state.done.updates,
        if threads == 1 { "" } else { "s" },
        config.evaluation.games.0,
        100.0 / rules.players() as f64,
    ));
}

fn empty_folder(folder: Folder, force: bool) -> Result<Folder> {
    let root = folder.root().display();
    match folder.run_files()?.as_slice() {
        [file] if !force && file.ends_with(CONFIG) => {
            bail!("a run would overwrite {}. Move it, or use --force", file.display())
        }
        [_, ..] if !force => {
            bail!(
                "{root} already holds a run. Use --resume to go on with it, or --force to replace it"
            )
        }
        _ => {}
    }
    folder.remove_run()?;
    Ok(folder)
}

fn new_state(args: &Args) -> Result<State> {
    let mut config = args.configure(Config::default()).context(UsageError)?;
    config.seed.get_or_insert_with(|| rand::random::<u32>().into());
    let init = match config.init.as_deref() {
        None => None,
        Some("shipped") => Some(Model::shipped()),
        Some(path) => Some(Arc::new(Model::load(path)?)),
    };
    match &init {
        Some(model) => config.network.complete(model.shape(), model.view()),
        None => config.network.complete(Shape::default(), View::default()),
    }
    State::new(config, init).context(UsageError)
}

fn resumed_state(args: &Args, folder: &Folder) -> Result<State> {
    let mut state = folder.load()?;
    let old = state.config.clone();
    // The folder's own file comes first, so that edits to it count.
    let own = folder.root().join(CONFIG);
    let edited = if own.exists() { old.with_file(&own) } else { Ok(old.clone()) };
    let new = edited.and_then(|edited| args.configure(edited)).context(UsageError)?;
    let fixed = [
        ("algo", new.algo == old.algo),
        ("init", new.init == old.init),
        ("seed", new.seed == old.seed),
        ("[network]", new.network == old.network),
    ];
    if let Some((key, _)) = fixed.iter().find(|(_, is_same)| !is_same) {
        let cause =
            anyhow::anyhow!("{key} cannot change within a run; start a new one with --init");
        return Err(cause.context(UsageError));
    }
    state.config = new;
    if args.gives_budget() || state.config.budget != old.budget {
        state.start_budget();
    }
    Ok(state)
}

/// What no single key can check.
fn check(config: &Config) -> Result<()> {
    ensure!(
        !config.league.is_fixed() || !config.league.agents.is_empty(),
        "[league] has nobody to fill the seats: current and past are 0, and there are no agents"
    );
    if config.algo == Algo::Ppo && config.ppo.late_search {
        ensure!(
            config.ppo.remove_luck && config.league.current.0 > 0.0,
            "ppo.late_search needs ppo.remove_luck = true and a league.current above 0: without \
             them the values that a search reads are never learned"
        );
    }
    if config.deterministic {
        ensure!(config.device.0 == tch::Device::Cpu, "a deterministic run needs device = \"cpu\"");
        let mut specs = config.league.agents.iter().map(|opponent| opponent.agent.to_string());
        if let Some(spec) = specs.find(|spec| spec.contains(":ms=") || spec.contains(",ms=")) {
            bail!("{spec} depends on the clock, so it cannot play in a deterministic run");
        }
    }
    Ok(())
}

/// A run replaces and prunes its own models, so an opponent made of one would change unseen.
fn check_opponents_outlast(config: &Config, out: &Path) -> Result<()> {
    let own = Folder::at(out).run_files()?;
    let own: Vec<_> = own.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let opponents = config.league.agents.iter().map(|opponent| &opponent.agent);
    for file in opponents.chain(&config.evaluation.against).filter_map(|spec| spec.model_file()) {
        let is_own = Path::new(file).canonicalize().is_ok_and(|path| own.contains(&path));
        ensure!(!is_own, "this run would replace its opponent {file}; copy that model elsewhere");
    }
    Ok(())
}
