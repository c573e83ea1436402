//! Writing a file in one step, so that neither a reader nor a crash ever meets half of it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::{NamedTempFile, PersistError};

use crate::read::is_gzip;

const DRAFT_PREFIX: &str = ".peace-draft-";
const REPLACE_RETRIES: u32 = 200;
const REPLACE_PAUSE: Duration = Duration::from_millis(10);

/// The folder that `path` lies in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// The file that `path` leads to through any links. `None` if that is no plain file, such as
/// `/dev/null` or a pipe.
pub(crate) fn plain_file(path: &Path) -> Option<PathBuf> {
    let is_special = path.metadata().is_ok_and(|found| !found.is_file());
    (!is_special).then(|| path.canonicalize().unwrap_or_else(|_| path.into()))
}

/// Writes or replaces `path`. It keeps the old file's permissions, and any link that leads to it.
pub fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    write_whole_with(path, |file| file.write_all(contents))
}

/// Like [`write_whole`], for contents that are too large to hold: `fill` writes them.
pub fn write_whole_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let buffered = |file: &mut File| {
        let mut file = BufWriter::new(file);
        fill(&mut file).and_then(|()| file.flush())
    };
    match plain_file(path) {
        Some(target) => Draft::filled(folder_of(&target), buffered)?.replace(&target),
        None => buffered(&mut File::create(path)?),
    }
}

/// Like [`write_whole`], and packed if [`is_gzip`], as whoever reads it will expect.
pub fn write_text(path: &Path, text: &str) -> io::Result<()> {
    if !is_gzip(path) {
        return write_whole(path, text.as_bytes());
    }
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(text.as_bytes())?;
    write_whole(path, &packed.finish()?)
}

/// A file's whole contents on disk under a temporary name. It is removed if it is dropped.
#[derive(Debug)]
pub struct Draft(NamedTempFile);

impl Draft {
    /// Writes `contents` in `folder`, where the file is to be.
    pub fn new(folder: &Path, contents: &[u8]) -> io::Result<Self> {
        Self::filled(folder, |file| file.write_all(contents))
    }

    fn filled(folder: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Self> {
        let create = |path: &Path| File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, create)?;
        // Not through `file` itself, whose errors would name the temporary file.
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        Ok(Self(file))
    }

    /// Makes it `target`, in place of any file of that name.
    pub fn replace(self, target: &Path) -> io::Result<()> {
        if let Ok(old) = target.metadata() {
            self.0.as_file().set_permissions(old.permissions())?;
        }
        // Windows refuses while anybody reads the old file, if only a virus scanner.
        let is_in_use = |failure: &PersistError| {
            cfg!(windows) && failure.error.kind() == io::ErrorKind::PermissionDenied
        };
        let (mut renamed, mut tries) = (self.0.persist(target), 0..REPLACE_RETRIES);
        while renamed.as_ref().is_err_and(is_in_use) && tries.next().is_some() {
            std::thread::sleep(REPLACE_PAUSE);
            renamed = renamed.or_else(|failure| failure.file.persist(target));
        }
        renamed?;
        sync_folder_of(target);
        Ok(())
    }

    /// Makes it `target`, which must not exist.
    pub fn create(self, target: &Path) -> io::Result<()> {
        self.0.persist_noclobber(target)?;
        sync_folder_of(target);
        Ok(())
    }
}

/// Makes the new name outlast a power cut. Windows and some file systems cannot, and the file is
/// in place all the same.
fn sync_folder_of(target: &Path) {
    let _ = File::open(folder_of(target)).and_then(|folder| folder.sync_all());
}

/// Removes the drafts that killed programs left in `folder`. Nobody else may be writing there.
pub fn remove_drafts(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(all(test, unix))]
#[test]
fn a_file_is_replaced_through_its_link_with_its_permissions_and_no_draft_stays() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    write_whole(&file, b"old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    write_whole(&link, b"new").unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(link.is_symlink());

    assert!(Draft::new(folder.path(), b"other").unwrap().create(&file).is_err());
    std::mem::forget(Draft::new(folder.path(), b"killed").unwrap());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    remove_drafts(folder.path()).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_file_is_replaced_although_somebody_is_reading_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    write_whole(&path, b"old").unwrap();
    let reader = File::open(&path).unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(10 * REPLACE_PAUSE);
        drop(reader);
    });
    write_whole(&path, b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}
