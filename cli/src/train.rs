//! `peace train`, which hands over to the learner. Only that program needs libtorch.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::Command;

use anyhow::bail;

const MISSING: &str = "\
training needs the program peace-train, which is neither beside this one nor on the PATH.
It links to libtorch, so a plain `cargo build` or `cargo install` leaves it out.
To get it, install a C++ compiler and Python 3. Then, in a checkout of Peace, run
  scripts/build
or, if you installed peace with Cargo or pip, run this with the URL of its repository
  LIBTORCH=\"$(peace fetch-libtorch)\" cargo install --locked --git URL peace-learner";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    /// See `peace train --help`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    flags: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let name = PathBuf::from(format!("peace-train{EXE_SUFFIX}"));
    let beside = std::env::current_exe().ok().map(|this| this.with_file_name(&name));
    let learner = beside.filter(|path| path.is_file()).unwrap_or(name);
    match hand_over(Command::new(&learner).args(args.flags)) {
        error if error.kind() == ErrorKind::NotFound => bail!(MISSING),
        error => bail!("cannot start {}: {error}", learner.display()),
    }
}

/// The learner takes this process's place, so that every signal reaches it.
#[cfg(unix)]
fn hand_over(learner: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(learner)
}

#[cfg(not(unix))]
fn hand_over(learner: &mut Command) -> io::Error {
    match learner.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
