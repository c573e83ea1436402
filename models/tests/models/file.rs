use peace_env::{Rng, Rules, View};
use peace_models::{Evaluations, Model, Shape};

use crate::positions;

const SAMPLE: &[u8] = include_bytes!("model-1.safetensors");

fn refusal(bytes: &[u8]) -> String {
    Model::from_bytes(bytes).unwrap_err().to_string()
}

/// The sample with `old` replaced in its header.
fn edited(old: &str, new: &str) -> Vec<u8> {
    let length = u64::from_le_bytes(SAMPLE[..8].try_into().unwrap()) as usize;
    let header = str::from_utf8(&SAMPLE[8..8 + length]).unwrap();
    assert!(header.contains(old), "{header}");
    let header = header.replacen(old, new, 1);
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &SAMPLE[8 + length..]].concat()
}

/// The sums cover every feature, so they change if the meaning of any does.
#[test]
fn a_model_of_each_version_of_the_features_gives_the_answers_that_it_always_gave() {
    let house =
        Rules::standard(6).unwrap().with_blind_attacks(true).with_reinforcement_decks(4).unwrap();
    let second = include_bytes!("model-1-features-2.safetensors").as_slice();
    let third = include_bytes!("model-1-deepsets2.safetensors").as_slice();
    for (bytes, expected) in [
        (SAMPLE, [306.7495, -2283.1725]),
        (second, [206.513, -27.428]),
        (third, [249.9396, 1345.398]),
    ] {
        let mut evaluations = Evaluations::new();
        Model::from_bytes(bytes).unwrap().unquantised().evaluate(
            [Rules::default(), house].into_iter().flat_map(|rules| positions(rules, 1)),
            &mut evaluations,
        );
        let all = || 0..evaluations.len();
        let dealer: f64 = all().map(|index| f64::from(evaluations.win_chances(index)[0])).sum();
        let logits: f64 = all()
            .flat_map(|index| evaluations.moves(index))
            .map(|choice| f64::from(choice.logit))
            .sum();
        assert!(
            (dealer - expected[0]).abs() < 1e-3 && (logits - expected[1]).abs() < 1e-1,
            "{dealer} {logits}"
        );
    }
}

#[test]
fn a_model_comes_back_from_its_file() {
    let model = Model::random(Shape::new(32, 3).unwrap(), View::Table, &mut Rng::new(4));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("modèle.safetensors");
    std::fs::write(&path, model.as_bytes()).unwrap();
    let loaded = Model::load(&path).unwrap();
    assert_eq!((loaded.shape(), loaded.view()), (model.shape(), View::Table));
    assert_eq!((loaded.weights(), loaded.hash()), (model.weights(), model.hash()));

    let named = r#"\"architecture\":\"deepsets\",\"input_version\":2"#;
    assert!(String::from_utf8_lossy(model.as_bytes()).contains(named));
    let shape = model.shape().with_architecture(peace_models::Architecture::Deepsets2);
    let second = Model::random(shape, View::Counted, &mut Rng::new(4));
    let second = Model::from_bytes(second.as_bytes()).unwrap();
    assert_eq!(
        (second.shape(), second.architecture(), second.input_version()),
        (shape, "deepsets2", 3)
    );
    let unnamed = Model::from_bytes(SAMPLE).unwrap();
    assert_eq!((unnamed.architecture(), unnamed.input_version()), ("deepsets", 1));
}

#[test]
fn the_shipped_model_is_small_and_names_its_training() {
    let model = Model::shipped();
    assert!(model.as_bytes().len() <= 5_000_000);
    assert!(model.training()["games"].as_u64().unwrap() > 0);
}

#[test]
fn the_first_releases_model_is_kept_as_it_was() {
    let hash = "79348dfe16a91218f0ebdabe786d866c6d77290dd521022ffb181de02e9f5a4d";
    assert_eq!(Model::first_release().hash(), hash);
}

#[test]
fn a_wrong_or_damaged_file_is_refused_with_the_reason() {
    let mut flipped = SAMPLE.to_vec();
    *flipped.last_mut().unwrap() ^= 1;
    let cases = [
        (flipped, "checksum"),
        (Vec::new(), "not a whole safetensors file"),
        (b"a text file, not a model".to_vec(), "not a whole safetensors file"),
        (SAMPLE[..SAMPLE.len() - 1].to_vec(), "not a whole safetensors file"),
        (edited("\"peace\"", "\"other\""), "not a Peace model"),
        (edited("peace-model/1", "peace-model/2"), "format is \"peace-model/2\""),
        (
            edited(r#"observation_version\":1"#, r#"observation_version\":7"#),
            "observation version is 7",
        ),
        (
            edited(r#"\"view"#, r#"\"architecture\":\"transformer\",\"view"#),
            "architecture is \"transformer\", and this release reads \"deepsets\"",
        ),
        (
            edited(r#"\"view"#, r#"\"architecture\":\"deepsets2\",\"view"#),
            "observation version is 1",
        ),
        (edited(r#"\"view"#, r#"\"input_version\":3,\"view"#), "input version is 3"),
        (edited(r#"\"view"#, r#"\"input_version\":2,\"view"#), "no f32 tensor embed.table"),
        (edited(r#"width\":16"#, r#"width\":512"#), "no f32 tensor embed.table"),
        (edited(r#"width\":16"#, r#"width\":16000000000"#), "width must be"),
        (edited(r#"blocks\":1"#, r#"blocks\":2"#), "no f32 tensor block.1.own"),
    ];
    for (bytes, reason) in cases {
        assert!(refusal(&bytes).contains(reason), "{reason}: {}", refusal(&bytes));
    }
    let missing = Model::load("no/such.safetensors").unwrap_err().to_string();
    assert!(missing.starts_with("no/such.safetensors: it cannot be read"), "{missing}");
}

#[test]
fn weights_must_be_finite_and_fit_the_shape() {
    let model = Model::from_bytes(SAMPLE).unwrap();
    let refusal = |weights| {
        Model::from_weights(model.shape(), model.view(), weights, ().into())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(vec![f32::NAN; model.weights().len()]).contains("not a finite number"));
    assert!(refusal(vec![0.0; 3]).contains("weights are needed"));
}

#[test]
fn no_change_to_the_header_panics_or_alters_the_weights() {
    let (mut rng, original) = (Rng::new(5), Model::from_bytes(SAMPLE).unwrap());
    let header = 8 + u64::from_le_bytes(SAMPLE[..8].try_into().unwrap()) as usize;
    let mut refused = 0;
    for _ in 0..3000 {
        let mut bytes = SAMPLE.to_vec();
        for _ in 0..=rng.below(3) {
            bytes[rng.below(header)] = [rng.seed() as u8, b'0' + rng.below(10) as u8][rng.below(2)];
        }
        match Model::from_bytes(&bytes) {
            Ok(model) => assert_eq!(model.weights(), original.weights()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 1000);
}
