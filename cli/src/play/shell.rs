//! Commands for a person to paste into a shell.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use peace_host::printable;

/// `text` as one word of a command, with nothing in it that would steer a terminal.
pub(super) fn word(text: impl AsRef<OsStr>) -> String {
    let plain = text.as_ref().to_str().filter(|&text| printable(text) == text);
    match plain.and_then(|text| shlex::try_quote(text).ok()) {
        Some(quoted) => quoted.into(),
        None => format!("$'{}'", text.as_ref().as_encoded_bytes().escape_ascii()),
    }
}

/// `path` in a form that is not taken for a flag, or for standard input.
pub(super) fn plain_path(path: &Path) -> PathBuf {
    let has_dash = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    if has_dash { Path::new(".").join(path) } else { path.into() }
}
