use std::fs;

use crate::{Place, stderr};

#[test]
fn the_printed_configuration_reads_back_as_itself() {
    let place = Place::new();
    let printed = place.train("--print-config --config tiny.toml --minutes 3 --set search.sims=7");
    assert!(
        printed.contains("# Leaves evaluated for each move.\nsims = 7\n")
            && printed.contains("minutes = 3.0")
    );
    let as_windows_saves_it = format!("\u{feff}{}", printed.replace('\n', "\r\n"));
    let utf16 = as_windows_saves_it.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [as_windows_saves_it.into_bytes(), utf16] {
        fs::write(place.path("réglages.toml"), bytes).unwrap();
        assert_eq!(place.train("--print-config --config réglages.toml"), printed);
    }
}

#[test]
fn a_configuration_of_the_first_format_still_opens() {
    let place = Place::new();
    let sample = include_str!("config-1.toml");
    fs::write(place.path("old.toml"), sample).unwrap();
    let printed = place.train("--print-config --config old.toml");
    assert!(sample.lines().all(|line| printed.lines().any(|kept| kept == line)), "{printed}");
}

#[test]
fn flags_go_over_the_file_and_the_run_keeps_the_result() {
    let place = Place::new();
    place.train(
        "--out run --config tiny.toml --updates 1 --algo ppo --players 2,6 --decks 3 --seed 5",
    );
    let kept: toml::Table =
        String::from_utf8(place.read("run/config.toml")).unwrap().parse().unwrap();
    let expected: toml::Table = "algo = 'ppo'\nseed = 5\ngames_per_update = 4\n\
        tables = [{ players = 2, decks = 3, share = 1.0 }, { players = 6, decks = 3, share = 1.0 }]"
        .parse()
        .unwrap();
    assert!(expected.iter().all(|(key, value)| kept[key] == *value), "{kept}");
}

#[test]
fn a_mistake_in_the_file_is_refused_with_its_key_and_line() {
    let place = Place::new();
    let cases = [
        ("seed = 1\n[search]\nsimz = 3", ["line 3", "simz", "did you mean sims?"]),
        ("\n[search]\n\nsims = 0", ["line 4", "sims = 0", "1 to 100000"]),
        ("[optimiser]\nlearning_rate = nan", ["line 2", "learning_rate", "above 0"]),
        ("[network]\nwidth = 20", ["line 2", "width", "multiple of 16"]),
        ("\ntables = [{ players = 101 }]", ["line 2", "players", "2 to 100"]),
        ("\nseed = 9223372036854775808", ["line 2", "seed", "i64"]),
        ("tables = []", ["line 1", "tables", "at least one"]),
        ("[evaluation]\nagainst = ['gredy']", ["line 2", "against", "did you mean greedy?"]),
        ("algo = 'pp0'", ["line 1", "algo", "did you mean ppo?"]),
        (
            "new_key = 1\nformat = 'peace-train/2'",
            ["line 2", "peace-train/2", "this release reads"],
        ),
    ];
    for (text, parts) in cases {
        fs::write(place.path("bad.toml"), text).unwrap();
        let message = place.refusal("--out run --config bad.toml", 2);
        assert!(
            message.contains("bad.toml") && parts.iter().all(|part| message.contains(part)),
            "{message}"
        );
    }
    assert!(!place.path("run").exists());
}

#[test]
fn a_mistake_in_the_flags_is_refused_before_anything_is_written() {
    let place = Place::new();
    let cases = [
        ("--minutes 0", 2, "--minutes"),
        ("--set search.lambda=2", 2, "search.lambda"),
        ("--set league.current=0 --set league.past=0", 2, "nobody to fill the seats"),
        ("--algo ppo --set ppo.late_search=true", 2, "needs ppo.remove_luck"),
        ("--algo ppo --players 100 --decks 50 --set games_per_update=100000", 2, "GiB of memory"),
        ("--players 40 --decks 1", 2, "at least 3 decks"),
        ("--deterministic --against mcts:ms=1", 2, "depends on the clock"),
        ("--init tiny.toml", 1, "tiny.toml: it is not a whole safetensors file"),
        ("--device cuda:99", 1, "the device cuda:99 is not available"),
        ("--record nowhere/games.jsonl", 1, "cannot write nowhere/games.jsonl"),
        ("--resume", 1, "no run to resume"),
    ];
    for (flags, status, cause) in cases {
        let message = place.refusal(&format!("--out run {flags}"), status);
        assert!(message.contains(cause), "{message}");
    }
    assert!(!place.path("run").exists());
}

#[test]
fn a_resumed_run_keeps_what_is_not_changed_and_heeds_its_own_file() {
    let place = Place::new();
    place.train("--out run --config tiny.toml --algo ppo --updates 2");
    let edited = String::from_utf8(place.read("run/config.toml"))
        .unwrap()
        .replace("epochs = 1", "epochs = 3");
    fs::write(place.path("run/config.toml"), edited).unwrap();
    fs::write(place.path("more.toml"), "[ppo]\nclip = 0.5").unwrap();
    let report = place.json("--out run --resume --config more.toml");
    let config = &report["config"];
    assert!(config["algo"] == "ppo" && config["games_per_update"] == 4 && report["updates"] == 2);
    assert!(config["ppo"]["epochs"] == 3 && config["ppo"]["clip"] == 0.5);
}

#[test]
fn an_outside_bot_gets_the_history_and_may_slip_but_not_stay_broken() {
    let place = Place::new();
    let bot = "import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    legal = request.get('legal')
    slips = legal and (sys.argv[1] == 'always' or 'record' not in request or not os.path.exists('slipped'))
    if slips:
        open('slipped', 'w').close()
    print('zzz' if slips else json.dumps({'name': 'bot', 'history': True, 'move': legal and legal[-1]}), flush=True)
";
    fs::write(place.path("bot.py"), bot).unwrap();
    let flags = |when| {
        format!(
            "--out {when} --config tiny.toml --updates 1 --against 'exec:python3 bot.py {when}'"
        )
    };
    let output = place.start(&flags("once")).finish();
    assert!(
        output.status.success() && stderr(&output).contains("greedy makes such moves"),
        "{}",
        stderr(&output)
    );
    assert!(
        place
            .refusal(&flags("always"), 1)
            .contains("the opponent exec:python3 bot.py always failed")
    );
}

#[test]
fn the_examples_in_the_manual_work() {
    const MANUAL: &str = include_str!("../../../../docs/training.md");
    let place = Place::new();
    let commands: Vec<_> =
        MANUAL.lines().filter_map(|line| line.strip_prefix("peace train ")).collect();
    assert!(commands.len() >= 4);
    for flags in commands {
        place.train(&format!(
            "{flags} --updates 1 --set games_per_update=2 --set evaluation.games=4"
        ));
    }
    let example = MANUAL.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    for config in [example, include_str!("../../../../models/champion.toml")] {
        fs::write(place.path("my.toml"), config).unwrap();
        assert!(place.train("--print-config --config my.toml").contains("blind_attacks = true"));
    }
    fs::write(place.path("my.toml"), include_str!("../../../../models/best-response.toml"))
        .unwrap();
    assert!(place.train("--print-config --config my.toml").contains("init = \"shipped\""));
}

#[test]
fn a_run_does_not_replace_the_model_of_its_own_opponent() {
    let place = Place::new();
    place.train("--out run --config tiny.toml --updates 1 --set algo=PPO");
    let flags = "--out run --force --against policy:model=run/best.safetensors";
    assert!(place.refusal(flags, 2).contains("copy that model elsewhere"));
    assert!(place.path("run/best.safetensors").exists());
    assert!(place.refusal("--print-config --set sims=3", 2).contains("did you mean search.sims?"));
}

#[test]
fn defaults_shrink_only_at_large_tables_and_settings_never() {
    let place = Place::new();
    let sizes = |flags: &str| {
        let config: toml::Table = place.train(&format!("--print-config {flags}")).parse().unwrap();
        [
            &config["games_per_update"],
            &config["search"]["replay_positions"],
            &config["evaluation"]["games"],
        ]
        .map(|size| size.as_integer().unwrap())
    };
    assert_eq!(sizes("--players 16"), [64, 1_000_000, 1000]);
    assert_eq!(sizes("--players 100 --decks 50"), [1, 160_000, 13]);
    assert_eq!(sizes("--players 100 --decks 50 --config tiny.toml"), [4, 160_000, 12]);
}

#[test]
fn outside_text_in_an_error_steers_no_terminal() {
    let place = Place::new();
    fs::write(place.path("key.toml"), r#""\u001b[31mx" = 1"#).unwrap();
    for flags in ["--config key.toml", "--config \u{1b}[31m", "--set \u{9b}=1", "--algo \u{9b}"] {
        let message = place.refusal(&format!("--out run {flags}"), 2);
        assert!(message.contains("\\u{") && !message.contains(['\u{1b}', '\u{9b}']), "{message}");
    }
}
