//! A worker's side of `peace train --workers`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use peace_env::Interrupt;
use peace_selfplay::OpenOrder;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::threads::interruptibly;

#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct SelfPlay(Arc<OpenOrder>);

#[pymethods]
impl SelfPlay {
    #[new]
    fn new(py: Python, order: &[u8]) -> PyResult<Self> {
        let order = py.detach(|| OpenOrder::new(order));
        Ok(Self(order.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?.into()))
    }

    fn play(&self, py: Python, first: u64, end: u64) -> PyResult<Vec<u8>> {
        let (order, stop) = (self.0.clone(), Arc::new(AtomicBool::new(false)));
        let stopped = stop.clone();
        let played = interruptibly(py, 1, move || {
            order.play(first..end, Interrupt::when(&|| stopped.load(Ordering::Relaxed)))
        });
        stop.store(true, Ordering::Relaxed);
        played?.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))
    }
}
