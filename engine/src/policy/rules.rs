//! The rules that bind a crawler, and what they say about one URL.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;

use super::budget::{Budget, Undecided};
use super::index::Index;
use super::reach::Reach;
use crate::robots::{Access, Applied, Dialect, Hit, Line, Robots, SortKey, Target};

/// Building the index costs about as much as going through the rules this many times.
const SCANS_BEFORE_INDEX: usize = 16;
/// What one line costs to index, set high so that the budget bounds memory too.
const STEPS_TO_INDEX: usize = 500;

/// The groups that a crawler follows, taken together.
pub struct Rules<'p> {
    pub(super) applied: Applied<'p>,
    pub(super) budget: &'p Budget,
    pub(super) reach: OnceLock<Reach>,
    index: OnceLock<Box<Index>>,
    scans: AtomicUsize,
}

/// What some rules say about one URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Decision {
    /// The verdict.
    pub access: Access,
    /// The number of the line that decides. `None` if no rule matches.
    pub line: Option<usize>,
}

impl Decision {
    pub(super) fn by(hit: Option<Hit>) -> Self {
        Self {
            access: hit.map_or(Access::Allow, |hit| hit.access),
            line: hit.map(|hit| hit.number),
        }
    }
}

impl<'p> Rules<'p> {
    pub(super) fn new(applied: Applied<'p>, budget: &'p Budget) -> Self {
        let (reach, index, scans) = Default::default();
        Self { applied, budget, reach, index, scans }
    }

    /// The file, as the parser that applies these rules reads it.
    pub fn robots(&self) -> &'p Robots<'p> {
        self.applied.robots
    }

    /// That parser.
    pub fn dialect(&self) -> Dialect {
        self.robots().dialect()
    }

    /// A value that two sets of rules from one file share if one parser reads both, and they are the
    /// same groups or the same single rule. They then give every URL the same verdict.
    pub fn identity(&self) -> impl Eq + use<'_, 'p> {
        let written = |line: &Line| (line.key, line.colon, SortKey::of(self.robots().value(line)));
        let groups = (self.applied.groups.as_slice(), self.applied.overruling);
        (self.dialect(), self.applied.lone_rule().map(written).ok_or(groups))
    }

    /// Every line of the groups, in file order.
    pub fn lines(&self) -> impl Iterator<Item = &'p Line> + Clone {
        self.applied.lines()
    }

    /// The value of the Allow or Disallow line with this number.
    pub fn pattern_on(&self, number: usize) -> Option<&'p [u8]> {
        let line = self.robots().line(number).filter(|line| line.key.is_rule())?;
        Some(self.robots().value(line))
    }

    /// May a crawler under these rules fetch this URL? After the first few URLs the rules are
    /// indexed, so that the time hardly depends on their number.
    pub fn decide(&self, target: &Target) -> Decision {
        let target = target.prepared(self.dialect());
        if target.exempt {
            return Decision::by(self.applied.overruling);
        }
        if self.index.get().is_none()
            && self.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_INDEX
        {
            return Decision::by(self.applied.scan(target, |_| true));
        }
        let index = self.index.get_or_init(|| Index::of(&self.applied).into());
        Decision::by(index.winner(&target.text, |_| true).0)
    }

    /// The index, for a search, which has to pay for it.
    pub(super) fn index(&self) -> Result<&Index, Undecided> {
        if self.index.get().is_none() {
            let bytes: usize = self.lines().map(|line| line.value_span.len()).sum();
            self.budget.spend(self.applied.line_count() * STEPS_TO_INDEX + 8 * bytes)?;
        }
        Ok(self.index.get_or_init(|| Index::of(&self.applied).into()))
    }

    /// What the rules say about a path in the form that the parser compares, without the lines
    /// that `counts` turns down.
    pub(super) fn judge(
        &self,
        path: &[u8],
        counts: impl Fn(usize) -> bool,
    ) -> Result<Decision, Undecided> {
        let (hit, steps) = self.index()?.winner(path, counts);
        self.budget.spend(steps)?;
        Ok(Decision::by(hit))
    }
}
