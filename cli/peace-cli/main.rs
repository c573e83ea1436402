//! The program `peace`.

fn main() -> std::process::ExitCode {
    peace_cli::main(std::env::args_os().collect()).into()
}
