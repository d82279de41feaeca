//! The crawlers that a question is about.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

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
            let mut forms = Forms::default();
            for (agent, name) in self.names.iter().enumerate() {
                with_parser!(dialect, P => P::prepare_agent(agent, name, &mut forms));
            }
            let Forms { whole, parts, refused } = forms;
            Prepared { whole: self.index_of(whole), parts: self.index_of(parts), refused }
        })
    }

    /// Several parsers want the same index, and one copy stays in the processor's cache.
    fn index_of(&self, texts: Texts) -> Arc<Index> {
        let others = self.prepared.iter().filter_map(OnceLock::get);
        let mut indexes = others.flat_map(|other| [&other.whole, &other.parts]);
        let same = indexes.find(|index| index.texts == texts).cloned();
        same.unwrap_or_else(|| Index::of(texts).into())
    }
}

/// The names in the forms in which one parser compares them with a file's.
#[derive(Default)]
pub(super) struct Forms {
    /// For a value that has to equal the name.
    pub whole: Texts,
    /// For a value that may be part of the name: the name from each place where a part may start.
    pub parts: Texts,
    /// The agents for which the parser throws.
    pub refused: Vec<usize>,
}

/// [`Forms`], ready to be searched.
#[derive(Debug, Clone)]
pub(super) struct Prepared {
    pub whole: Arc<Index>,
    pub parts: Arc<Index>,
    pub refused: Vec<usize>,
}

/// Texts in ASCII lower case, each of which belongs to an agent.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Texts {
    text: Vec<u8>,
    items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Item {
    span: Range<usize>,
    agent: usize,
}

#[derive(Debug)]
pub(super) struct Index {
    texts: Texts,
    sorted: Vec<Item>,
    /// The [`head`] of each sorted item, kept apart so that a search is quick.
    heads: Vec<u64>,
    /// The places of the items with each head, which spares most searches.
    by_head: HashMap<u64, Range<usize>, RandomState>,
}

impl Texts {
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
}

impl Index {
    fn of(texts: Texts) -> Self {
        let text = |item: &Item| &texts.text[item.span.clone()];
        let mut sorted = texts.items.clone();
        sorted.sort_unstable_by_key(|item| (head(text(item)), text(item)));
        let heads: Vec<_> = sorted.iter().map(|item| head(text(item))).collect();
        let mut by_head = HashMap::with_capacity_and_hasher(heads.len(), RandomState::default());
        for (place, &head) in heads.iter().enumerate() {
            by_head.entry(head).or_insert(place..place).end += 1;
        }
        Self { texts, sorted, heads, by_head }
    }

    #[inline]
    fn text(&self, item: &Item) -> &[u8] {
        &self.texts.text[item.span.clone()]
    }

    /// The items that have the head of `key`, from the first that does not sort before it.
    #[inline]
    fn onward(&self, key: &[u8]) -> &[Item] {
        match self.by_head.get(&head(key)).map(|places| &self.sorted[places.clone()]) {
            Some(alike @ [_, _, ..]) => &alike[alike.partition_point(|one| self.text(one) < key)..],
            lone => lone.unwrap_or_default(),
        }
    }

    #[inline]
    pub fn equal_to(&self, key: &[u8]) -> impl Iterator<Item = usize> {
        let equal = self.onward(key).iter().take_while(move |item| self.text(item) == key);
        equal.map(|item| item.agent)
    }

    #[inline]
    pub fn starting_with(&self, key: &[u8]) -> impl Iterator<Item = usize> {
        let near = if key.len() < size_of::<u64>() {
            let (least, open_bits) = (head(key), u64::MAX >> (8 * key.len()));
            let first = self.heads.partition_point(|&other| other < least);
            let fitting = self.heads[first..].iter().take_while(|&&head| head <= least | open_bits);
            let near = &self.sorted[first..first + fitting.count()];
            // Only a key that ends in NUL has the head of a shorter text.
            &near[near.iter().take_while(|item| item.span.len() < key.len()).count()..]
        } else {
            self.onward(key)
        };
        near.iter().take_while(move |item| self.text(item).starts_with(key)).map(|item| item.agent)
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
            let mut texts = Texts::default();
            names.iter().enumerate().for_each(|(agent, name)| texts.add(agent, name.as_bytes()));
            let index = Index::of(texts);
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
