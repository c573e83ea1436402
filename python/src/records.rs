//! Files of records, and their moves as arrays.

use std::ffi::CString;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use numpy::{PyReadwriteArray2, PyUntypedArrayMethods};
use peace_env::{Layout, ReadError, RecordReader};
use peace_host::{Lock, Text};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::config::word;
use crate::errors::{from_file, invalid, shown};
use crate::record::Record;
use crate::threads::{Threads, check_interrupt};

/// The columns of [`fill_arrays`]: `action`, `seat`, `game`, `turn` and `place`.
const COLUMNS: usize = 5;

/// Yields a file's games, each checked against the rules.
#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct RecordFile {
    path: PathBuf,
    /// With whether it has given a game.
    reader: Mutex<(RecordReader<Text>, bool)>,
}

#[pymethods]
impl RecordFile {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        let text = Text::open(&path).map_err(from_file(&path))?;
        Ok(Self { path, reader: Mutex::new((RecordReader::new(text), false)) })
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&self, py: Python) -> PyResult<Option<Record>> {
        py.check_signals()?;
        let (name, mut guard) =
            (self.path.display(), self.reader.lock().unwrap_or_else(PoisonError::into_inner));
        let (entry, has_given) = (guard.0.next(), std::mem::replace(&mut guard.1, true));
        drop(guard);
        match entry {
            None => Ok(None),
            Some(Ok((line, record))) => match record.play_through(|_, _| {}) {
                Ok(_) => Ok(Some(Record(record))),
                Err(cause) => Err(invalid(format_args!("{name}: line {line}: {cause}"))),
            },
            Some(Err(cause @ ReadError::CutOff { .. })) if has_given => {
                let warning = shown(&format!("{name}: {cause}; the games before it are whole"));
                PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(warning)?, 2)?;
                Ok(None)
            }
            Some(Err(cause)) => Err(invalid(format_args!("{name}: {cause}"))),
        }
    }
}

#[pyfunction]
pub(crate) fn write_lines(path: PathBuf, text: &str, force: bool) -> PyResult<()> {
    let write = || {
        let _owner = Lock::acquire(&path)?;
        if !force && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
            let advice = "it exists; pass force=True to replace it";
            return Err(std::io::Error::new(std::io::ErrorKind::AlreadyExists, advice));
        }
        peace_host::write_text(&path, text)
    };
    write().map_err(from_file(&path))
}

/// Writes a row for each move of `records`, whose tables must be as large as the arrays say.
#[pyfunction]
pub(crate) fn fill_arrays(
    py: Python,
    threads: &mut Threads,
    records: Vec<PyRef<Record>>,
    view: &str,
    mut observations: PyReadwriteArray2<f32>,
    mut masks: PyReadwriteArray2<bool>,
    mut numbers: PyReadwriteArray2<i64>,
) -> PyResult<()> {
    let (view, features, actions) =
        (word("view", view)?, observations.shape()[1], masks.shape()[1]);
    let mut rest = (observations.as_slice_mut()?, masks.as_slice_mut()?, numbers.as_slice_mut()?);
    let mut games = Vec::with_capacity(records.len());
    for (game, Record(record)) in records.iter().map(|record| &**record).enumerate() {
        let rows = record.turns.len();
        let parts = (
            rest.0.split_off_mut(..rows * features),
            rest.1.split_off_mut(..rows * actions),
            rest.2.split_off_mut(..rows * COLUMNS),
        );
        let ((Some(observations), Some(masks), Some(numbers)), true) =
            (parts, record.rules.actions() == actions)
        else {
            let players = record.rules.players();
            return Err(invalid(format_args!(
                "game {game} has {players} players, unlike the first; pass players to keep one size"
            )));
        };
        games.push((game, record, observations, masks, numbers.as_chunks_mut::<COLUMNS>().0));
    }
    let fill = || {
        games.into_par_iter().try_for_each(|(game, record, observations, masks, numbers)| {
            check_interrupt()?;
            let (layout, mut turn) = (Layout::new(record.rules, view), 0);
            let end = record.play_through(|position, mv| {
                let (seat, mask) = (position.turn(), &mut masks[turn * actions..][..actions]);
                layout.write_for_mover(
                    position,
                    &mut observations[turn * features..][..features],
                    mask,
                );
                let action = mv.to_action(seat, record.rules).expect("the record was checked");
                numbers[turn] = [action, seat.index(), game, turn, 0].map(|number| number as i64);
                turn += 1;
            });
            let end = end.expect("the record was checked");
            let scored =
                end.places().map(|played| peace_env::Record::score(&played, &record.forfeits));
            for [_, seat, .., place] in numbers {
                let (seat, so_far) = (*seat as usize, end.players()[*seat as usize].place());
                *place = scored.as_ref().map_or(so_far.unwrap_or(0), |places| places[seat]) as i64;
            }
            Ok(())
        })
    };
    threads.run(py, fill)?
}
