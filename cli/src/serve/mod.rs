//! `peace serve`: the page, and the games that are played on it.
//!
//! A move names the state that it answers, so a repeat is refused, and a window that has fallen
//! behind catches up. Bots and analyses have separate queues, so a live game never waits for a
//! review. Work whose page has gone is stopped. A game's file that is damaged or of a newer format
//! is left as it is, and listed with the reason.

mod advice;
mod bots;
mod error;
mod games;
mod guard;
mod page;
mod store;

use std::io::{self, IsTerminal, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use anyhow::Context;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::{Router, middleware};
use peace_env::{Interrupt, Rules};
use peace_host::note;
use peace_table::page::{Bots, check_size};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use self::bots::NamedSpec;
use self::error::{ApiError, ApiResult};
use self::guard::Guard;
use self::store::Store;
use crate::files::state_folder;
use crate::options::{RuleArgs, usage};

const EXAMPLES: &str = "\
Examples:
  peace serve
  peace serve --port 8000 --model runs/first/best.safetensors
  peace serve --agent 'mine=exec:python3 my_bot.py'
  peace serve --host 0.0.0.0      anybody on your network can see and play your games";

/// Every request but an uploaded record is far smaller than this.
const MAX_REQUEST_BYTES: usize = 64 << 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 7322)]
    port: u16,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// A host name, besides localhost, by which browsers may reach the page; repeatable
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Offer this model as an opponent; repeatable
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,
    /// Offer this agent as an opponent; repeatable
    #[arg(long, value_name = "[NAME=]SPEC")]
    agent: Vec<NamedSpec>,
    /// Where games are kept [default: ~/.local/state/peace/games]
    #[arg(long, value_name = "DIR")]
    games_dir: Option<PathBuf>,
    /// How many games may be kept
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_games: usize,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    /// The seed of every game that is not given its own [default: a fresh one each game]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    rules: RuleArgs,
}

/// What all requests share.
struct App {
    store: Store,
    bots: Bots,
    default_rules: Rules,
    default_seed: Option<u64>,
    /// Bots and analyses queue apart, so that a live game never waits for a review.
    bot_threads: Arc<Semaphore>,
    analysis_threads: Arc<Semaphore>,
}

/// What keeps a core busy.
#[derive(Clone, Copy)]
enum Thinker {
    Bot,
    Analysis,
}

impl App {
    /// Runs `job`, which uses files, off the threads that answer requests.
    async fn work<T: Send + 'static>(
        self: Arc<Self>,
        job: impl FnOnce(&App) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        tokio::task::spawn_blocking(move || job(&self)).await.map_err(ApiError::internal)?
    }

    /// Like [`App::work`], for a job that keeps a core busy until its request is abandoned.
    async fn think<T: Send + 'static>(
        self: Arc<Self>,
        thinker: Thinker,
        job: impl FnOnce(&App, Interrupt) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let threads = match thinker {
            Thinker::Bot => &self.bot_threads,
            Thinker::Analysis => &self.analysis_threads,
        };
        let permit = threads.clone().acquire_owned().await.map_err(ApiError::internal)?;
        // The request's future holds this, and is dropped when its page goes away.
        let request = Arc::new(());
        let waiting = Arc::downgrade(&request);
        self.work(move |app| {
            let _permit = permit;
            job(app, Interrupt::when(&|| waiting.strong_count() == 0))
        })
        .await
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let default_rules = args.rules.rules()?;
    check_size(default_rules).map_err(usage)?;
    let bots = bots::on_offer(&args.agent, &args.model)?;
    let folder = args
        .games_dir
        .or_else(|| Some(state_folder()?.join("games")))
        .context("there is no home folder to keep games in; name one with --games-dir")?;
    let store = Store::open(&folder, args.max_games).with_context(|| {
        format!("cannot keep games in {}; name another folder with --games-dir", folder.display())
    })?;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let [bot_threads, analysis_threads] = [(); 2].map(|()| Arc::new(Semaphore::new(cores.max(2))));
    let default_seed = args.seed;
    let app = App { store, bots, default_rules, default_seed, bot_threads, analysis_threads };
    let router = router(app, Guard::new(args.host, args.allow_host));

    tokio::runtime::Runtime::new()?.block_on(async {
        let wanted = SocketAddr::new(args.host, args.port);
        let listener = TcpListener::bind(wanted).await.with_context(|| {
            format!("cannot listen on {wanted}; choose another port with --port")
        })?;
        announce(listener.local_addr()?, &folder, !args.no_open)?;
        // Every move is on disk before it is answered, so Ctrl-C needs no orderly shutdown.
        Ok(axum::serve(listener, router).await?)
    })
}

fn router(app: App, guard: Guard) -> Router {
    Router::new()
        .nest("/api", games::routes().merge(advice::routes()))
        .merge(page::routes())
        .fallback(async || ApiError::new(StatusCode::NOT_FOUND, "there is no such page"))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::check))
        .with_state(Arc::new(app))
}

fn announce(mut address: SocketAddr, folder: &Path, open: bool) -> io::Result<()> {
    if !address.ip().is_loopback() {
        note(format!("warning: anybody who can reach {address} can use your games"));
    }
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let url = format!("http://{address}/");
    writeln!(io::stdout(), "Play Peace at {url}")?;
    note(format!("Games are kept in {}. Ctrl-C stops the server.", folder.display()));
    if open && io::stdout().is_terminal() {
        // Without a browser, the printed address is all that there is to offer.
        let _ = open::that_detached(url);
    }
    Ok(())
}
