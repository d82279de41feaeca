//! The rules of each name that a file holds, whether or not the catalogue knows it.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use smallvec::smallvec;

use super::file::{Naming, Policy};
use super::rules::Rules;
use crate::robots::{Agents, Applied, Dialect};

/// Groups that many names combine in many ways could be read over and over. This many times is
/// more than any real file needs.
const MOST_PASSES: usize = 16;

/// The rules that were written for one name, or for several alike.
pub(crate) struct NamedRules<'p> {
    pub rules: Rules<'p>,
    /// The numbers of the names' User-agent lines, in order.
    pub agent_lines: Vec<usize>,
    /// `*` is among the names.
    pub is_catch_all: bool,
    /// One of the groups is also part of other names' different rules.
    pub is_shared: bool,
}

impl Policy<'_> {
    /// The distinct sets of rules in [`super::Reading::Asked`], by their first line.
    pub(crate) fn named_rules(&self) -> Vec<NamedRules<'_>> {
        let choices = self.choices(Naming::Asked, &Agents::new([""; 0]));
        let google = self.robots(Dialect::Google);
        let mut lines_left = MOST_PASSES * google.lines().len();
        let (mut sets, mut uses) = (Vec::<NamedRules>::new(), vec![0; google.groups().count()]);
        let mut places = HashMap::with_capacity_and_hasher(uses.len(), RandomState::default());
        let others = (0..choices.name_count()).filter(|&id| Some(id) != choices.catch_all());
        for id in choices.catch_all().into_iter().chain(others) {
            let applied = choices.applied(Some(id));
            let place = match places.get(&applied.groups) {
                Some(&place) => place,
                None => {
                    let Some(left) = lines_left.checked_sub(applied.line_count()) else { continue };
                    lines_left = left;
                    applied.groups.iter().for_each(|&group| uses[group] += 1);
                    places.insert(applied.groups.clone(), sets.len());
                    sets.push(NamedRules {
                        rules: Rules::new(applied, &self.budget),
                        agent_lines: Vec::new(),
                        is_catch_all: Some(id) == choices.catch_all(),
                        is_shared: false,
                    });
                    sets.len() - 1
                }
            };
            sets[place].agent_lines.extend(choices.agent_lines(Some(id)));
        }
        for set in &mut sets {
            set.is_shared = set.rules.applied.groups.iter().any(|&group| uses[group] > 1);
            set.agent_lines.sort_unstable();
            set.agent_lines.dedup();
        }
        sets.sort_by_key(|set| set.agent_lines.first().copied());
        sets
    }

    /// The rules of one group alone, by its place among those of Google's parser.
    pub(crate) fn group_rules(&self, group: usize) -> Rules<'_> {
        let robots = self.robots(Dialect::Google);
        Rules::new(Applied { robots, groups: smallvec![group], overruling: None }, &self.budget)
    }
}
