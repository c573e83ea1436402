use peace_env::{Rng, View};
use peace_models::Model;

use crate::common::{Home, assert_says};
use crate::{number, timeless};

#[test]
fn ratings_come_best_first_with_greedy_at_zero_and_a_matrix_beside_them() {
    let home = Home::new();
    let command = "tournament random greedy policy --games 200 --seed 1";
    let result = timeless(home.json(&format!("{command} --threads 1 --record games.jsonl"), ""));
    assert_eq!(result, timeless(home.json(&format!("{command} --threads 3"), "")));
    assert_eq!(home.json("replay games.jsonl", "")["games"], result["games"]);
    let ratings = result["ratings"].as_array().unwrap();
    assert!(ratings.is_sorted_by(|a, b| number(&a["rating"]) >= number(&b["rating"])));
    let greedy = ratings.iter().position(|entry| entry["agent"] == "greedy").unwrap();
    assert_eq!((number(&ratings[greedy]["rating"]), &ratings[2]["agent"]), (0.0, &"random".into()));
    assert!(number(&ratings[2]["ci95"][1]) < -100.0);
    let alone = home.json("eval greedy --against random --games 100 --seed 1 --no-luck", "");
    assert_eq!(result["matrix"][greedy][2]["ci95"], alone["ci95"]);
    assert!(result["matrix"][0][0].is_null());
}

#[test]
fn a_folder_enters_its_models_and_greedy_joins_as_the_anchor() {
    let home = Home::new();
    std::fs::create_dir(home.path("run")).unwrap();
    home.fails("tournament run", "", 1, "run holds no model");
    for number in [10, 9] {
        let model = Model::random(Model::shipped().shape(), View::Counted, &mut Rng::new(number));
        std::fs::write(home.path(&format!("run/{number}.safetensors")), model.as_bytes()).unwrap();
    }
    home.write("run/broken.safetensors", "no model");
    let ran = home.run("tournament run --as search:sims=2 --games 4 --matrix-games 0 --json", "");
    assert_says(&ran.err, "greedy takes part too");
    let native = |text: &str| text.replace('/', std::path::MAIN_SEPARATOR_STR);
    assert_says(&ran.err, &native("left out: run/broken.safetensors"));
    let result: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let specs = [
        "search:model=run/9.safetensors,sims=2",
        "search:model=run/10.safetensors,sims=2",
        "greedy",
    ];
    assert_eq!(result["agents"], serde_json::json!(specs.map(native)));
    home.fails("tournament greedy", "", 2, "2 to 1000 agents");
    home.fails("tournament rundom", "", 2, "did you mean random?");
    home.fails("tournament runs/none", "", 1, "there is no file or folder");
    home.fails("tournament run --as mcts", "", 2, "--as");
}

#[test]
fn an_agent_that_played_no_game_has_no_rating() {
    let home = Home::new();
    let command = "tournament random random greedy --players 2 --games 2 --matrix-games 0 --seed 1";
    let result = home.json(&format!("{command} --csv out.csv"), "");
    let [first, last] = [0, 2].map(|rank| &result["ratings"][rank]);
    assert!(first["games"] == 2 && first["rating"].is_f64(), "{first}");
    assert!(last["games"] == 0 && last["rating"].is_null() && last["ci95"].is_null(), "{last}");
    assert_says(&home.ok(command, ""), "- no games 0 0 -");
    assert_says(home.read("out.csv").lines().last().unwrap(), r#","","","",0,0,"#);
}

#[test]
#[cfg_attr(windows, ignore = "Windows refuses such file names")]
fn long_names_stay_distinct_and_stay_text_in_every_report() {
    let home = Home::new();
    std::fs::create_dir(home.path("run")).unwrap();
    let name = |middle| format!("run/{0}{middle}{0}.safetensors", "long, name ".repeat(8));
    for middle in ["1", "2", "\u{1b}[2J"] {
        std::fs::write(home.path(&name(middle)), Model::shipped().as_bytes()).unwrap();
    }
    home.write("run/\u{1b}[2J.safetensors", "no model");
    let flags = "--games 8 --matrix-games 2 --players 2 --html out.html --csv out.csv";
    let ran = home.run(&format!("tournament run random random {flags}"), "");
    assert_says(&ran.err, r"left out: run/\u{1b}[2J.safetensors");
    for report in [&ran.out, &home.read("out.html"), &home.read("out.csv")] {
        for label in [name("1"), name("2"), "random (2)".into()] {
            assert!(report.contains(&label), "{label} is not in {report}");
        }
    }
    for shown in [&ran.out, &home.read("out.html")] {
        assert!(shown.contains(&name(r"\u{1b}[2J")) && !shown.contains('\x1b'));
    }
}

/// Holding every model would take 200 MB, and the whole matrix as JSON 50 MB.
#[cfg(target_os = "linux")]
#[test]
fn a_large_tournament_takes_little_memory() {
    const MEASURE: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    let home = Home::new();
    std::fs::write(home.path("m.safetensors"), Model::shipped().as_bytes()).unwrap();
    let entries = "m.safetensors ".repeat(100) + &"random ".repeat(200);
    let flags = "--games 40 --matrix-games 0 --threads 2 --json --csv out.csv --html out.html";
    let peace = home.command(&format!("tournament {entries} {flags}"));
    let mut python = std::process::Command::new("python3");
    python.args(["-c", MEASURE]).arg(peace.get_program()).args(peace.get_args());
    python.current_dir(home.path("")).env("XDG_STATE_HOME", home.path("state"));
    let kib: u64 =
        String::from_utf8(python.output().unwrap().stdout).unwrap().trim().parse().unwrap();
    assert!(kib < 60 << 10, "{kib} KiB");
}
