//! Starts the server and talks to it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::Request;

pub(crate) struct Server {
    process: Child,
    pub(crate) client: ureq::Agent,
    pub(crate) address: String,
    pub(crate) folder: Arc<TempDir>,
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: ureq::http::HeaderMap,
    pub(crate) text: String,
}

impl Answer {
    #[track_caller]
    pub(crate) fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub(crate) fn refused(&self, status: u16, cause: &str) {
        assert_eq!(self.status, status, "{}", self.text);
        let body: Value = serde_json::from_str(&self.text).unwrap();
        assert!(body["error"].as_str().unwrap().contains(cause), "{body}");
    }
}

pub(crate) fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_peace"));
    command.args(["serve", "--games-dir"]).arg(folder);
    command
}

/// `"person"` stands for a person.
pub(crate) fn seats(players: &[&str]) -> Value {
    players.iter().map(|&name| json!({ "bot": (name != "person").then_some(name) })).collect()
}

impl Server {
    pub(crate) fn start(flags: &[&str]) -> Self {
        Self::start_in(Arc::new(TempDir::new().unwrap()), flags)
    }

    pub(crate) fn start_in(folder: Arc<TempDir>, flags: &[&str]) -> Self {
        let mut command = command(folder.path());
        command.args(["--port", "0"]).args(flags).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let url = line.split_once("http://").expect("the server did not start").1;
        let address = url.trim_end().trim_end_matches('/').into();
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        Self { process, client: config.into(), address, folder }
    }

    /// Kills the server without warning, and starts another on its folder.
    pub(crate) fn restart(self) -> Self {
        let folder = self.folder.clone();
        drop(self);
        Self::start_in(folder, &[])
    }

    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Answer {
        let mut request =
            Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let (parts, mut body) = self.client.run(request.body(body).unwrap()).unwrap().into_parts();
        Answer {
            status: parts.status.as_u16(),
            headers: parts.headers,
            text: body.read_to_string().unwrap(),
        }
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.send("GET", &format!("/api/{path}"), &[], b"")
    }

    pub(crate) fn post(&self, path: &str, body: Value) -> Answer {
        let headers = [("content-type", "application/json")];
        self.send("POST", &format!("/api/{path}"), &headers, body.to_string().as_bytes())
    }

    /// Starts a game and returns it.
    pub(crate) fn create(&self, request: Value) -> Value {
        let created = self.post("games", request).ok();
        self.get(&format!("games/{}", created["id"].as_str().unwrap())).ok()
    }

    pub(crate) fn deal(&self, players: &[&str], seed: u64) -> Value {
        let start = json!({ "deal": { "players": players.len() } });
        self.create(json!({ "seats": seats(players), "start": start, "seed": seed.to_string() }))
    }

    /// Reads `part` of a game: "" for the game itself, or such as "/record".
    pub(crate) fn read(&self, game: &Value, part: &str) -> Answer {
        self.get(&format!("games/{}{part}", game["id"].as_str().unwrap()))
    }

    pub(crate) fn change(&self, game: &Value, how: &str, mut body: Value) -> Answer {
        body["revision"] = game["revision"].clone();
        self.post(&format!("games/{}/{how}", game["id"].as_str().unwrap()), body)
    }

    pub(crate) fn play(&self, game: &Value, mv: &str) -> Answer {
        self.change(game, "move", json!({ "move": mv }))
    }

    /// A person makes the last legal move; bots make all the moves that they can.
    pub(crate) fn step(&self, game: &Value) -> Value {
        let turn = game["position"]["turn"].as_u64().unwrap() as usize;
        if game["seats"][turn]["bot"].is_string() {
            return self.change(game, "advance", json!({ "all": true })).ok();
        }
        let last = game["legal"].as_array().unwrap().last().unwrap();
        self.play(game, last["move"].as_str().unwrap()).ok()
    }

    pub(crate) fn finish(&self, mut game: Value) -> Value {
        while game["places"].is_null() {
            game = self.step(&game);
        }
        game
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
