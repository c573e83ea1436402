//! What every command does as a program among others.

use std::fs::File;
use std::io::Write;

use flate2::write::GzEncoder;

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
fn files_are_read_as_people_save_them() {
    let home = Home::new();
    let pretty = |json: &str| format!("{:#}", json.parse::<serde_json::Value>().unwrap());
    let game = finished_game(&home);
    let position = include_str!("../../../env/tests/samples/position.json");
    for (command, clean) in
        [("replay", &*game), ("review --sims 2", &game), ("analyze --sims 2", position)]
    {
        let text = format!("\u{feff}{}\n", pretty(clean)).replace('\n', "\r\n");
        let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut packed =
            GzEncoder::new(File::create(home.path("a.gz")).unwrap(), Default::default());
        packed.write_all(&utf16).and_then(|()| packed.try_finish()).unwrap();
        assert_eq!(
            home.json(&format!("{command} a.gz"), ""),
            home.json(&format!("{command} -"), clean)
        );
    }

    let hello = "\u{feff}{\"type\":\"hello\",\"protocol\":1}\r\n".encode_utf16();
    std::fs::write(home.path("hello"), hello.flat_map(u16::to_be_bytes).collect::<Vec<_>>())
        .unwrap();
    let bot = home.command("bot greedy").stdin(File::open(home.path("hello")).unwrap()).output();
    assert_eq!(bot.unwrap().stdout, b"{\"name\":\"greedy\"}\n");

    // A writer that is killed leaves what it had flushed, and no end.
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    packed
        .write_all(format!("{game}{}", &game[..99]).as_bytes())
        .and_then(|()| packed.flush())
        .unwrap();
    std::fs::write(home.path("cut.gz"), packed.get_ref()).unwrap();
    home.fails("replay cut.gz --summary", "", 0, "line 2, the last, is cut off");
}

#[test]
#[cfg_attr(windows, ignore = "it runs cat and sh")]
fn outside_text_cannot_steer_the_terminal() {
    let home = Home::new();
    let (raw, in_json) = ("\u{1b}[31m\u{9b}\u{202e}", r"\u001b[31m\u009b\u202e");
    let named = finished_game(&home).replace("greedy", in_json);
    let rules = format!(r#"{{"rules":{{"{in_json}":1}}}}"#);
    home.write("name.json", &format!("{{\"name\":\"{in_json}\"}}\n"));
    for (arguments, input) in [
        ("analyze".into(), rules.as_str()),
        ("replay -".into(), &rules),
        ("bot greedy".into(), &format!(r#"{{"type":"move","position":{rules}}}"#)),
        ("replay -".into(), &named),
        ("review - --sims 2".into(), &named),
        (format!("replay '{raw}'"), ""),
        (format!("analyze --model '{raw}'"), ""),
        (format!("war --games '{raw}'"), ""),
        (format!("war '--{raw}'"), ""),
        (format!("'{raw}'"), ""),
        (format!("check-bot '{raw}'"), ""),
        ("check-bot --players 2 cat name.json -".into(), ""),
        ("check-bot --players 2 --json cat name.json -".into(), ""),
        (format!("check-bot -- sh -c 'echo \"{raw}\" >&2'"), ""),
    ] {
        let ran = home.run(&arguments, input);
        let shown = ran.out + &ran.err;
        assert!(shown.contains("[31m"), "{arguments:?}: {shown:?}");
        assert!(!shown.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{arguments:?}: {shown:?}");
    }
}

/// Each of these would go on for hours, so one that waited for its work would hang the test.
#[cfg(unix)]
#[test]
fn ctrl_c_does_not_wait_for_the_work_under_way() {
    const INTERRUPT: &str = "
import signal, subprocess, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
run = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE)
run.stdin.write(sys.argv[1].encode())
run.stdin.close()
try:
    run.wait(0.4)
except subprocess.TimeoutExpired:
    run.send_signal(signal.SIGINT)
sys.exit(run.wait() != -signal.SIGINT)";
    let position = include_str!("../../../env/tests/samples/position.json").trim();
    let request = format!(r#"{{"type":"move","position":{position}}}"#);
    let start = |arguments: &str| {
        let mut python = std::process::Command::new("python3");
        python.args(["-c", INTERRUPT, &request, env!("CARGO_BIN_EXE_peace")]);
        python
            .args(arguments.split(' '))
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    let commands = [
        "analyze --ms 3600000",
        "bot mcts:ms=3600000",
        "check-bot --move-timeout 3600 sleep 3600",
        "war --games 1000000000",
        "bench",
    ];
    for (mut run, arguments) in commands.map(start).into_iter().zip(commands) {
        assert!(run.wait().unwrap().success(), "{arguments}");
    }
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
