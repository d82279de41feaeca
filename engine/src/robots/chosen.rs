//! Which of a file's names each agent answers to.

use std::num::NonZeroU32;
use std::ops::Range;

/// So many agents are tested at once, since most answer to no name.
const STRIDE: usize = 16;

/// For each agent, the id of the name whose groups it follows. `None` leaves it to the catch-all.
#[derive(Clone)]
pub(crate) struct Chosen(Vec<Option<NonZeroU32>>);

impl Chosen {
    pub fn none(agents: usize) -> Self {
        Self(vec![None; agents])
    }

    #[inline]
    pub fn get(&self, agent: usize) -> Option<usize> {
        self.0[agent].map(|number| number.get() as usize - 1)
    }

    /// A file with more names than 32 bits can number does not fit in memory.
    #[inline]
    pub fn set(&mut self, agent: usize, id: usize) {
        self.0[agent] = u32::try_from(id + 1).ok().and_then(NonZeroU32::new);
    }

    /// How many of these agents, from the first and in succession, answer to no name.
    #[inline]
    pub fn unnamed_run(&self, agents: Range<usize>) -> usize {
        let all = &self.0[agents];
        let is_unnamed = |some: &&[Option<NonZeroU32>; STRIDE]| {
            some.iter().fold(0, |any, number| any | number.map_or(0, NonZeroU32::get)) == 0
        };
        let skipped = STRIDE * all.as_chunks().0.iter().take_while(is_unnamed).count();
        skipped + all[skipped..].iter().take_while(|number| number.is_none()).count()
    }
}
