//! The crawlers that a question is about.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::fast::RandomState;

use super::dialects::{Dialect, with_parser};
use super::parser::Parser;
use super::sort_key::head;

/// Crawler names, prepared once for any number of files and dialects.
#[derive(Debug, Clone)]
pub struct Agents {
    names: Vec<String>,
    prepared: [OnceLock<Prepared>; Dialect::ALL.len()],
}

impl Agents {
    /// Takes each name as the crawler would give it to its parser.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), prepared: Default::default() }
    }

    /// The names, in the order in which they were given and in which verdicts come.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub(super) fn prepared(&self, dialect: Dialect) -> &Prepared {
        self.prepared[dialect as usize].get_or_init(|| {
            let mut prepared = Prepared::default();
            for (agent, name) in self.names.iter().enumerate() {
                with_parser!(dialect, P => P::prepare_agent(agent, name, &mut prepared));
            }
            prepared.whole.sort();
            prepared.parts.sort();
            prepared
        })
    }
}

/// The names in the forms in which one parser compares them with a file's.
#[derive(Debug, Clone, Default)]
pub(super) struct Prepared {
    /// For a value that has to equal the name.
    pub whole: Index,
    /// For a value that may be part of the name: the name from each place where a part may start.
    pub parts: Index,
    /// The agents for which the parser throws.
    pub refused: Vec<usize>,
}

/// Sorted texts in ASCII lower case, each of which belongs to an agent.
#[derive(Debug, Clone, Default)]
pub(super) struct Index {
    text: Vec<u8>,
    items: Vec<Item>,
    /// The [`head`] of each item, kept apart so that a search is quick.
    heads: Vec<u64>,
    /// The place of the first item with each head, which spares most searches.
    firsts: HashMap<u64, usize, RandomState>,
}

#[derive(Debug, Clone)]
struct Item {
    span: Range<usize>,
    agent: usize,
}

impl Index {
    pub fn add(&mut self, agent: usize, name: &[u8]) {
        self.add_from(agent, name, [0]);
    }

    /// Adds `name` once from each of `starts` to its end.
    pub fn add_from(&mut self, agent: usize, name: &[u8], starts: impl IntoIterator<Item = usize>) {
        let base = self.text.len();
        self.text.extend(name.iter().map(u8::to_ascii_lowercase));
        let item = |at| Item { span: base + at..base + name.len(), agent };
        self.items.extend(starts.into_iter().map(item));
    }

    fn sort(&mut self) {
        let text = |item: &Item| &self.text[item.span.clone()];
        self.items.sort_unstable_by_key(|item| (head(text(item)), text(item)));
        self.heads = self.items.iter().map(|item| head(text(item))).collect();
        self.firsts = self.heads.iter().copied().zip(0..self.heads.len()).rev().collect();
    }

    /// The agents of the texts that `fit`, from the first that does not sort before `key`.
    /// No text that fits has a head above `last_head`.
    #[inline]
    fn onward(
        &self,
        key: &[u8],
        last_head: u64,
        fit: impl Fn(&[u8]) -> bool,
    ) -> impl Iterator<Item = usize> {
        let (head, text) = (head(key), |item: &Item| &self.text[item.span.clone()]);
        let mut first = match last_head == head {
            true => self.firsts.get(&head).copied().unwrap_or(self.heads.len()),
            false => self.heads.partition_point(|&other| other < head),
        };
        if self.heads.get(first + 1) == Some(&head) {
            let alike = self.heads[first..].partition_point(|&other| other == head);
            first += self.items[first..first + alike].partition_point(|item| text(item) < key);
        } else if self.heads.get(first) == Some(&head) {
            first += usize::from(self.items[first].span.len() < key.len());
        }
        let onward = self.heads[first..].iter().zip(&self.items[first..]);
        onward.map_while(move |(&head, item)| {
            (head <= last_head && fit(text(item))).then_some(item.agent)
        })
    }

    #[inline]
    pub fn equal_to(&self, key: &[u8]) -> impl Iterator<Item = usize> {
        self.onward(key, head(key), move |text| text == key)
    }

    #[inline]
    pub fn starting_with(&self, key: &[u8]) -> impl Iterator<Item = usize> {
        let open_bits = if key.len() < size_of::<u64>() { u64::MAX >> (8 * key.len()) } else { 0 };
        self.onward(key, head(key) | open_bits, move |text| text.starts_with(key))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_search_finds_what_trying_every_text_does(
            names in prop::collection::vec("(a{5,8})?[ab\0]{0,3}", 0..12),
            key in "(a{5,8})?[ab\0]{0,3}",
        ) {
            let mut index = Index::default();
            names.iter().enumerate().for_each(|(agent, name)| index.add(agent, name.as_bytes()));
            index.sort();
            let sorted = |mut agents: Vec<usize>| {
                agents.sort_unstable();
                agents
            };
            let those = |fit: &dyn Fn(&str) -> bool| -> Vec<usize> {
                (0..names.len()).filter(|&agent| fit(&names[agent])).collect()
            };
            let equal = sorted(index.equal_to(key.as_bytes()).collect());
            prop_assert_eq!(equal, those(&|name| name == key));
            let longer = sorted(index.starting_with(key.as_bytes()).collect());
            prop_assert_eq!(longer, those(&|name| name.starts_with(&key)));
        }
    }
}
