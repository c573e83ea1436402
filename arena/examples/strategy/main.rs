//! The measurements behind `docs/strategy.md`, at four players under the standard rules.
//!
//! `cargo run --release -p peace-arena --example strategy`

mod habits;
mod ranks;

fn main() -> Result<(), peace_env::AgentError> {
    ranks::print_table(40_000)?;
    println!();
    habits::print_table(12_000)
}
