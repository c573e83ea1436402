use std::fs;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use peace_env::Record;
use serde_json::{Value, json};

use crate::server::Server;

/// A saved game of the first format, which every later release must open.
const SAMPLE: &str = include_str!("browser-game-1.json");

#[test]
fn a_killed_server_goes_on_with_the_same_cards() {
    let server = Server::start(&[]);
    let players = ["person", "random", "greedy"];
    let uninterrupted = server.finish(server.deal(&players, 4));
    let game = (0..20).fold(server.deal(&players, 4), |game, _| server.step(&game));
    let before = server.read(&game, "").ok();

    let server = server.restart();
    assert_eq!(server.get("games").ok()["games"].as_array().unwrap().len(), 2);
    assert_eq!(server.read(&game, "").ok(), before);
    let end = server.finish(game);
    assert_eq!(server.read(&end, "/record").text, server.read(&uninterrupted, "/record").text);
}

#[test]
fn the_first_format_opens_and_a_newer_or_damaged_file_is_named_and_kept() {
    let server = Server::start(&[]);
    let files = [
        ("00000000000a", format!("\u{feff}{SAMPLE}"), ""),
        ("00000000000b", r#"{"format":"peace-browser-game/2"}"#.into(), "peace-browser-game/2"),
        ("00000000000c", SAMPLE[..200].into(), "00000000000c.json"),
        ("00000000000d", SAMPLE.replace(r#""move":"flip""#, r#""move":"pass""#), "damaged"),
    ];
    let path = |id: &str| server.folder.path().join(format!("{id}.json"));
    for (id, text, _) in &files {
        fs::write(path(id), text).unwrap();
    }
    assert_eq!(server.get("games").ok()["unreadable"].as_array().unwrap().len(), 3);
    for (id, text, cause) in &files[1..] {
        server.play(&json!({ "id": id, "revision": 0 }), "pass").refused(422, cause);
        assert_eq!(fs::read_to_string(path(id)).unwrap(), *text);
    }
    let game = server.get("games/00000000000a").ok();
    assert_eq!((&game["seats"][0]["name"], &game["turns"]), (&json!("Zoë"), &json!(3)));
    let pretty = format!("\u{feff}{:#}", serde_json::from_str::<Value>(SAMPLE).unwrap());
    let utf16: Vec<_> = pretty.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(path("00000000000a"), utf16).unwrap();
    assert_eq!(server.read(&game, "").ok(), game);
    server.finish(game);
}

#[test]
fn of_many_clicks_at_once_one_moves_even_across_two_servers() {
    let first = Server::start(&[]);
    let second = Server::start_in(first.folder.clone(), &[]);
    for seed in 0..10 {
        let game = first.deal(&["person"; 8], seed);
        let barrier = Barrier::new(6);
        let mut statuses = thread::scope(|scope| {
            let clicks = [&first, &second, &first, &second, &first, &second].map(|server| {
                scope.spawn(|| {
                    barrier.wait();
                    server.play(&game, "pass").status
                })
            });
            clicks.map(|click| click.join().unwrap())
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 409, 409, 409, 409, 409]);
        assert_eq!(second.read(&game, "").ok()["turns"], 1);
    }
}

fn timed<T>(times: &mut Vec<Duration>, request: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let answer = request();
    times.push(started.elapsed());
    answer
}

/// Plays 50 games at once, as fast as the server answers. `--nocapture` shows how long it took.
#[test]
fn fifty_games_at_once_lose_no_move() {
    let server = Server::start(&[]);
    let play = |seed| {
        let mut game = server.deal(&["person", "casual", "casual", "casual"], seed);
        let (mut moves, mut people, mut bots) = (Vec::<Value>::new(), Vec::new(), Vec::new());
        while game["places"].is_null() {
            let times = if game["position"]["turn"] == 0 { &mut people } else { &mut bots };
            game = timed(times, || server.step(&game));
            moves.extend(game["steps"].as_array().unwrap().iter().map(|step| step["move"].clone()));
        }
        (game, moves, [people, bots])
    };
    let mut page = Vec::new();
    let played: Vec<_> = thread::scope(|scope| {
        let players: Vec<_> = (0..50).map(|seed| scope.spawn(move || play(seed))).collect();
        while page.is_empty() || !players.iter().all(|player| player.is_finished()) {
            assert_eq!(timed(&mut page, || server.send("GET", "/", &[], b"")).status, 200);
            thread::sleep(Duration::from_millis(10));
        }
        players.into_iter().map(|player| player.join().unwrap()).collect()
    });

    let server = server.restart();
    for (game, moves, _) in &played {
        let record: Record = serde_json::from_str(&server.read(game, "/record").text).unwrap();
        assert!(record.replay().unwrap().end.is_over());
        assert_eq!(*moves, record.turns.iter().map(|turn| json!(turn.mv)).collect::<Vec<_>>());
    }
    let all = |kind: usize| played.iter().flat_map(|(.., times)| times[kind].clone()).collect();
    for (what, mut times) in
        [("the page", page), ("a person's move", all(0)), ("bots' replies", all(1))]
    {
        times.sort_unstable();
        let [median, slow] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        println!("{what}: median {median:.1?}, 99th percentile {slow:.1?}, of {}", times.len());
    }
}
