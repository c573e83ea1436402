//! Stopping work that nobody waits for any more.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

/// Tells slow work, such as a search, when to give up. The default never does.
#[derive(Clone, Copy, Default)]
pub struct Interrupt<'a>(Option<&'a (dyn Fn() -> bool + Sync)>);

/// The error of work that gave up because of an [`Interrupt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it was interrupted")]
pub struct Interrupted;

impl<'a> Interrupt<'a> {
    /// Interrupts once `is_due` is true. It is asked every few microseconds, so it must be quick.
    pub fn when(is_due: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self(Some(is_due))
    }

    /// Fails once the work should stop.
    #[inline]
    pub fn check(self) -> Result<(), Interrupted> {
        if self.0.is_some_and(|is_due| is_due()) { Err(Interrupted) } else { Ok(()) }
    }
}

impl fmt::Debug for Interrupt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Interrupt").finish_non_exhaustive()
    }
}

// It only asks a question, so a panic leaves nothing half done.
impl UnwindSafe for Interrupt<'_> {}
impl RefUnwindSafe for Interrupt<'_> {}
