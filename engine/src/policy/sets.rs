//! Finds the names that follow the same groups, so that their rules are worked on once.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use smallvec::SmallVec;

use super::budget::Budget;
use super::rules::Rules;
use crate::robots::{Choices, Dialect, Hit};

/// Few files need more.
const USUAL_SETS: usize = 64;

type Groups = (Dialect, SmallVec<[usize; 2]>, Option<Hit>);

#[derive(Default)]
pub(super) struct Sets<'p> {
    pub all: Vec<Rules<'p>>,
    /// Places in `all`: by parser and group for a set of one group, as nearly all are.
    lone: [Vec<Option<usize>>; Dialect::ALL.len()],
    others: Option<HashMap<Groups, usize, RandomState>>,
}

impl<'p> Sets<'p> {
    /// The place in [`Self::all`] of the rules for one of a file's names, or for none.
    pub fn place(
        &mut self,
        choices: &Choices<'p>,
        name: Option<usize>,
        budget: &'p Budget,
    ) -> usize {
        let (robots, next) = (choices.robots(), self.all.len());
        let place = if let Some(group) = choices.lone_group(name) {
            let by_group = &mut self.lone[robots.dialect() as usize];
            if by_group.is_empty() {
                by_group.resize(robots.group_count(), None);
                self.all.reserve(USUAL_SETS.min(robots.group_count() + 1));
            }
            *by_group[group].get_or_insert(next)
        } else {
            let applied = choices.applied(name);
            let groups = (robots.dialect(), applied.groups, applied.overruling);
            *self.others.get_or_insert_default().entry(groups).or_insert(next)
        };
        if place == next {
            self.all.push(Rules::new(choices.applied(name), budget));
        }
        place
    }
}
