//! A bound on the search over paths, which patterns with many `*` could make endless.

use std::sync::atomic::{AtomicUsize, Ordering};

/// About a second of work. A step is about the cost of comparing one byte.
const STEPS: usize = 400_000_000;

/// The search ran past its budget, so the question has no answer: it is never "same" or "met".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("undecided: the rules have too many wildcards to check every path")]
pub struct Undecided;

#[derive(Debug)]
pub(super) struct Budget(AtomicUsize);

impl Default for Budget {
    fn default() -> Self {
        Self(AtomicUsize::new(STEPS))
    }
}

impl Budget {
    pub fn refill(&self) {
        self.0.store(STEPS, Ordering::Relaxed);
    }

    pub fn spend(&self, steps: usize) -> Result<(), Undecided> {
        // Threads that share a budget may lose a few steps, which is cheaper than a locked update.
        let left = self.0.load(Ordering::Relaxed).checked_sub(steps);
        self.0.store(left.unwrap_or(0), Ordering::Relaxed);
        left.map(drop).ok_or(Undecided)
    }
}
