//! The targets of `scripts/fuzz`. Each hands its input to parsers, uses whatever they accept, and
//! panics if that does not work.

#[cfg(target_os = "linux")]
mod links;

use std::fmt::{Debug, Display};
use std::io::Cursor;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use peace_agents::{AgentSpec, Budget, Greedy, analyze};
use peace_env::{
    Cards, Env, Game, Interrupt, Move, Opponents, Position, Rank, RecordReader, Rng, Rules, Zone,
};
use peace_host::Text;
use peace_models::Model;
use peace_table::Session;
use peace_table::page::BrowserGame;
use peace_table::sketch::Sketch;

/// The target of that name.
pub fn named(name: &str) -> fn(&[u8]) {
    match name {
        "notation" => notation,
        "positions" => positions,
        "specs" => specs,
        "models" => models,
        "saves" => saves,
        #[cfg(target_os = "linux")]
        "links" => links::links,
        _ => panic!("there is no target {name} on this system"),
    }
}

/// The value, if there is one. A refusal must be able to say why.
fn accepted<T>(result: Result<T, impl Display>) -> Option<T> {
    result.inspect_err(|refusal| assert!(!refusal.to_string().is_empty())).ok()
}

fn reads_back<T: FromStr<Err: Display> + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let value: T = accepted(text.parse())?;
    assert_eq!(accepted(value.to_string().parse::<T>()).as_ref(), Some(&value));
    Some(value)
}

/// It is written as it was read, and can be played on.
fn try_out(position: Position) {
    let written = serde_json::to_string(&position).unwrap();
    assert_eq!(serde_json::from_str::<Position>(&written).unwrap(), position);
    let (mut game, rng) = (Game::from_position(position, Rng::new(1)), &mut Rng::new(1));
    for _ in 0..40 {
        let Some(mv) = game.position().legal_moves().sample(rng) else { return };
        game.play(mv).unwrap();
    }
}

/// Cards, moves, whole positions, and files of records in any encoding.
fn notation(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (reads_back::<Move>(&text), reads_back::<Zone>(&text));
    let _ = (reads_back::<Rank>(&text), reads_back::<Cards>(&text));
    accepted(serde_json::from_str(&text)).into_iter().for_each(try_out);
    let file = Text::new(Cursor::new(bytes.to_vec())).unwrap();
    for (_, record) in RecordReader::new(file).filter_map(accepted) {
        let written = serde_json::to_vec(&record).unwrap();
        assert_eq!(RecordReader::new(&written[..]).next().unwrap().unwrap().1, record);
        let end = accepted(record.replay()).map(|replay| replay.end);
        end.filter(|end| !end.is_over()).into_iter().for_each(try_out);
    }
}

/// Partly known positions, in the short form and in JSON.
fn positions(bytes: &[u8]) {
    let Some(sketch) = accepted(Sketch::parse(&String::from_utf8_lossy(bytes))) else { return };
    let any = accepted(sketch.fill_in(&mut Rng::new(1)));
    if let Some(only) = accepted(sketch.to_position()) {
        assert_eq!(any, Some(only));
    }
    any.into_iter().for_each(try_out);
}

/// No agent is built, so no program is started and no file opened.
fn specs(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    reads_back::<AgentSpec>(&text);
    if (1..2000).contains(&text.len()) {
        let spec = "search".parse::<AgentSpec>().unwrap().with_model_file(Some(&text));
        assert_eq!(spec.to_string().parse::<AgentSpec>().unwrap().model_file(), Some(&*text));
    }
}

/// A whole file, or one part of the sample, with the length or the checksum that guards it mended:
/// its header after `{`, or its weights after `W`.
fn models(bytes: &[u8]) {
    const FILE: &[u8] = include_bytes!("../../../models/tests/models/model-1.safetensors");
    static SAMPLE: LazyLock<Model> = LazyLock::new(|| Model::from_bytes(FILE).unwrap());
    let model = match bytes {
        [b'{', ..] => {
            let data = &FILE[8 + u64::from_le_bytes(*FILE.first_chunk().unwrap()) as usize..];
            Model::from_bytes(&[&(bytes.len() as u64).to_le_bytes(), bytes, data].concat())
        }
        [b'W', bytes @ ..] => {
            let given = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).cycle();
            let weights = given.take(SAMPLE.weights().len()).collect();
            Model::from_weights(SAMPLE.shape(), SAMPLE.view(), weights, serde_json::Value::Null)
        }
        _ => Model::from_bytes(bytes),
    };
    let Some(model) = accepted(model) else { return };
    let (game, rng) = (Game::new(Rules::default(), Rng::new(1)), &mut Rng::new(1));
    let analysis = analyze(game.position(), &Arc::new(model), Budget::Sims(8), rng);
    assert!(analysis.win_chances.iter().all(|chance| (0.0..=1.0).contains(chance)));
}

/// The saved games of the terminal and the browser, and saved environments.
fn saves(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    accepted(Session::from_save(&text)).into_iter().for_each(go_on);
    if let Some(game) = accepted(BrowserGame::from_json(&text)) {
        accepted(game.view(String::new(), 0));
        BrowserGame::from_json(&game.to_json().unwrap()).unwrap();
        go_on(game.session);
    }
    let restore =
        |saved| accepted(Env::restore(saved, Some(Opponents::each(vec![Arc::new(Greedy) as _]))));
    if let Some(mut env) = accepted(serde_json::from_str(&text)).and_then(restore) {
        let action = env.position().action_mask().iter().rposition(|&legal| legal);
        accepted(env.step(action.unwrap_or(0)));
        accepted(env.fork(1).reset(None));
    }
}

/// It can be played on, taken back, and saved again.
fn go_on(mut session: Session) {
    if session.bot_to_move().is_some() {
        session.play_bot(&Greedy, Interrupt::default()).unwrap();
    } else if let Some(mv) = session.position().legal_moves().sample(&mut Rng::new(1)) {
        session.play(mv).unwrap();
    }
    for _ in 0..2 {
        let opened = Session::from_save(&session.to_save().unwrap()).unwrap();
        assert_eq!(opened.record(), session.record());
        accepted(session.take_back());
    }
}
