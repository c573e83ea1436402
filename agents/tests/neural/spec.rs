use peace_agents::AgentSpec;
use peace_env::Rng;
use peace_models::Model;

fn refusal(text: &str) -> String {
    text.parse::<AgentSpec>().and_then(|spec| spec.build()).unwrap_err().to_string()
}

#[test]
fn an_agent_is_named_by_its_full_spec() {
    let cases = [
        ("random", "random"),
        (" Greedy ", "greedy"),
        ("heuristic:v=1", "heuristic"),
        ("heuristic: V=2", "heuristic:v=2"),
        ("mcts", "mcts:sims=1000"),
        ("mcts: ms = 5", "mcts:ms=5"),
        ("policy", "policy"),
        ("search", "search:sims=256"),
        ("search:sims=64,", "search:sims=64"),
        ("beginner", "beginner"),
        ("casual", "casual"),
        ("strong", "strong"),
        ("champion", "champion"),
        ("champion:adapt=true", "champion"),
        ("champion: adapt = False", "champion:adapt=false"),
        ("policy:adapt=false", "policy:adapt=false"),
        ("strong:adapt=false", "strong:adapt=false"),
        ("search:adapt=false,sims=8", "search:sims=8,adapt=false"),
    ];
    for (typed, full) in cases {
        let spec: AgentSpec = typed.parse().unwrap();
        assert_eq!((spec.to_string(), spec.build().unwrap().name()), (full.into(), full.into()));
    }
}

#[test]
fn a_spec_splits_at_its_first_colon_and_only_exec_keeps_its_commas() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a:b=c é.safetensors");
    std::fs::write(&path, Model::shipped().as_bytes()).unwrap();
    let text = format!("search:model={},sims=8", path.display());
    let agent = text.parse::<AgentSpec>().unwrap().build().unwrap();
    assert_eq!((agent.name(), agent.model_hash().unwrap()), (text, Model::shipped().hash().into()));

    let exec: AgentSpec = "exec:bot --list a,b 'c: d'".parse().unwrap();
    assert_eq!(exec.exec_command(), Some("bot --list a,b 'c: d'"));
    for (typed, command) in [("exec: bot ", "bot"), (r"exec:bot a\ ", r"bot a\ ")] {
        assert_eq!(typed.parse::<AgentSpec>().unwrap().exec_command(), Some(command));
    }
}

#[test]
fn a_spec_names_any_path_and_builds_from_a_model_in_memory() {
    let search: AgentSpec = "search:sims=8".parse().unwrap();
    for path in ["a,b", r#""a",sims=9"#, r#"a"b"#, " a ", r"C:\a,\", "\"\""] {
        let text = search.clone().with_model_file(Some(path)).to_string();
        assert_eq!(text.parse::<AgentSpec>().unwrap().model_file(), Some(path), "{text}");
    }
    let spec = search.with_model_file(Some("no,such"));
    let agent = spec.build_with_model(Model::shipped()).unwrap();
    assert_eq!(agent.name(), r#"search:model="no,such",sims=8"#);
    let greedy: AgentSpec = "greedy".parse().unwrap();
    assert!(
        greedy.build_with_model(Model::shipped()).unwrap_err().to_string().contains("no model")
    );
}

#[test]
fn every_level_plays_with_the_model_that_it_names() {
    for level in ["beginner", "casual", "strong", "champion"] {
        let text = format!("{level}:model=../models/first-release.safetensors");
        let agent = text.parse::<AgentSpec>().unwrap().build().unwrap();
        assert_eq!(agent.name(), text);
        assert_eq!(agent.model_hash().unwrap(), Model::first_release().hash());
    }
}

#[test]
fn a_wrong_spec_is_refused_with_the_cause() {
    let cases = [
        ("gredy", "did you mean greedy?"),
        ("", "choose from random, greedy"),
        ("Best.safetensors", "policy:model=Best.safetensors"),
        ("mcts:5", "did you mean sims=5?"),
        ("mcts:sim=5", "did you mean sims?"),
        ("casual:adapt=false", "choose from model"),
        ("champion:sims=5", "choose from model, adapt"),
        ("policy:adapt=no", "adapt must be true or false"),
        ("mcts:sims", "sims needs a value"),
        ("mcts:sims=0", "from 1 to 100000000"),
        ("search:sims=1e99", "whole number"),
        ("search:sims=1,ms=1", "not both"),
        ("search:sims=1,sims=2", "given twice"),
        ("greedy:v=9", "no version \"9\""),
        ("policy:model=a,b/best.safetensors", "a path with a comma goes in double quotes"),
        ("policy:model=\"a,b", "the quotes must enclose the whole value of model"),
        ("exec:", "needs a command"),
        ("exec:bot 'open", "unclosed quote"),
        ("policy:model=nowhere.safetensors", "nowhere.safetensors: it cannot be read"),
        (&"x".repeat(10_000), "at most 8192 bytes"),
    ];
    for (text, cause) in cases {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}

#[test]
fn whatever_parses_means_the_same_once_printed() {
    let parts = [
        "search", "mcts", "policy", "exec", ":", ":", ",", "=", "sims", "ms=", "model=", "v", "1",
        "77", " ", "é", "'", "\0", "\"",
    ];
    let (mut rng, mut parsed) = (Rng::new(1), 0);
    for _ in 0..50_000 {
        let tail: String = (0..rng.below(6)).map(|_| parts[rng.below(parts.len())]).collect();
        if let Ok(spec) = format!("{}:{tail}", parts[rng.below(4)]).parse::<AgentSpec>() {
            assert_eq!(spec.to_string().parse::<AgentSpec>().unwrap(), spec);
            parsed += 1;
        }
    }
    assert!(parsed > 1000);
}
