//! Ending a bot together with all that it started.

use std::io::Write;
use std::process::{Child, Command};

/// A process group for one bot. All its members are killed when this is dropped, and also when we
/// are killed ourselves.
///
/// Its leader is a shell that waits for a line from us, or for the end of that pipe, and then kills
/// its own group. Where there is no such thing, only the bot itself can be ended.
#[derive(Debug)]
pub(super) struct Group {
    leader: Option<Child>,
}

impl Group {
    /// Makes a group that `command` will join when it is spawned.
    #[cfg(unix)]
    pub(super) fn around(command: &mut Command) -> Self {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok();
        command.process_group(leader.as_ref().map_or(0, |leader| leader.id().cast_signed()));
        Self { leader }
    }

    #[cfg(not(unix))]
    pub(super) fn around(_: &mut Command) -> Self {
        Self { leader: None }
    }

    pub(super) fn kill(&mut self) {
        let Some(mut leader) = self.leader.take() else { return };
        // Closing the pipe would not do if a fork of this process holds it too. Either call fails
        // only if the leader is gone already.
        let _ = leader.stdin.take().map(|mut pipe| pipe.write_all(b"\n"));
        let _ = leader.wait();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}
