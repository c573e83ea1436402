//! `peace-train`, which `peace train` runs. It is a program of its own because it needs libtorch.

use std::process::ExitCode;

use clap::Parser;
use peace_host::note;
use peace_learner::{Args, UsageError, train};

fn main() -> ExitCode {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(mistake) => {
            note(mistake.to_string().trim_end());
            return ExitCode::from(2);
        }
    };
    let Err(error) = train(&args) else {
        return ExitCode::SUCCESS;
    };
    note(format_args!("error: {error:#}"));
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}
