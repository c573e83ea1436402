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
    assert_says(&ran.err, "left out: run/broken.safetensors");
    let result: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let specs = [
        "search:model=run/9.safetensors,sims=2",
        "search:model=run/10.safetensors,sims=2",
        "greedy",
    ];
    assert_eq!(result["agents"], serde_json::json!(specs));
    home.fails("tournament greedy", "", 2, "2 to 1000 agents");
    home.fails("tournament rundom", "", 2, "did you mean random?");
    home.fails("tournament runs/none", "", 1, "there is no file or folder");
    home.fails("tournament run --as mcts", "", 2, "--as");
}
