//! `peace-train`, which `peace train` runs. It is a program of its own because it needs libtorch.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use peace_learner::{Args, UsageError, train};

fn main() -> ExitCode {
    let Err(error) = train(&Args::parse()) else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}
