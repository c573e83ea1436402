//! What every command does as a program among others.

use super::{Home, assert_says, finished_game};

#[test]
fn every_command_has_examples_and_completions() {
    let home = Home::new();
    let help = home.ok("--help", "");
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .flat_map(|line| line.split_whitespace().next());
    // The trainer prints its own help.
    let names: Vec<_> = names.filter(|name| !["help", "train"].contains(name)).collect();
    assert!(names.len() >= 14, "{names:?}");
    let completions = home.ok("completions bash", "");
    for name in names {
        let help = home.ok(&format!("{name} --help"), "");
        assert_says(help.split("Example").nth(1).unwrap_or_default(), &format!("peace {name}"));
        assert_says(&completions, name);
    }
    assert_says(&home.ok("--version", ""), env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let home = Home::new();
    finished_game(&home);
    for arguments in [
        "replay game.jsonl",
        "review game.jsonl --sims 8",
        "eval greedy --against random --games 4",
        "simulate --games 4 --json",
        "war --games 4",
        "completions zsh",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home.command(arguments).stdout(writer).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !errors.contains("pipe"), "{arguments}: {errors}");
    }
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let home = Home::new();
    finished_game(&home);
    let has_colour = |no_color: Option<&str>| {
        let mut command = std::process::Command::new("python3");
        command.args([
            "-c",
            "import pty, sys; pty.spawn(sys.argv[1:])",
            env!("CARGO_BIN_EXE_peace"),
        ]);
        command.arg("replay").arg(home.path("game.jsonl"));
        command.env("TERM", "xterm").env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        let output = command.envs(no_color.map(|value| ("NO_COLOR", value))).output().unwrap();
        assert_says(&String::from_utf8_lossy(&output.stdout), "Checked 1 game");
        output.stdout.contains(&0x1b)
    };
    assert!(has_colour(None) && !has_colour(Some("1")));
}
