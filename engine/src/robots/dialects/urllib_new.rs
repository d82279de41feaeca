//! Python's rewritten `urllib.robotparser`: wildcards, and the rule that covers most of the URL wins.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;

use super::urllib::{Urllib, is_bad_number};
use crate::robots::chosen::Chosen;
use crate::robots::encoding::{decode, lower_case, quote, without_breaks};
use crate::robots::names::{CATCH_ALL, Entry};
use crate::robots::parser::{Parser, choose_equal};
use crate::robots::{Access, Key, Line, Robots, agents, glob};

pub(in crate::robots) struct UrllibNew;

impl Parser for UrllibNew {
    const BREAKS: &[&str] = Urllib::BREAKS;

    fn read(text: &[u8], span: Range<usize>) -> Option<Line> {
        Urllib::read(text, span)
    }

    fn ends_names(key: Key, value: &[u8]) -> bool {
        Urllib::ends_names(key, value)
    }

    fn failure(robots: &Robots) -> Option<usize> {
        let mut numbers = robots.groups().flatten().filter(|line| Self::ends_names(line.key, b""));
        numbers
            .find(|line| is_bad_number(line.key, robots.value(line), |_| false))
            .map(|l| l.number)
    }

    fn names(value: &[u8], add: impl FnMut(&[u8])) {
        Urllib::names(value, add);
    }

    fn prepare_agent(agent: usize, name: &str, forms: &mut agents::Forms) {
        forms.whole.add(agent, &lower_case(name.as_bytes()));
        Urllib::prepare_agent(agent, name, forms);
    }

    /// The whole name, or else the first entry that has part of the name among its aliases.
    fn choose(robots: &Robots, agents: &agents::Prepared, chosen: &mut Chosen) {
        choose_equal(&robots.names, agents, chosen);
        let exact = chosen.clone();
        let place = |id| robots.names.entry(id).first().line;
        let mut aliases = None;
        for entry in robots.names.entries().filter(|entry| entry.name != CATCH_ALL) {
            let mut found = None;
            let partly_named = agents.parts.starting_with(entry.name);
            for agent in partly_named.filter(|&agent| exact.get(agent).is_none()) {
                let aliases = aliases.get_or_insert_with(|| Aliases::new(robots));
                let found = *found.get_or_insert_with(|| aliases.first_holder(entry));
                if let Some(id) = found
                    && chosen.get(agent).is_none_or(|other| place(id) < place(other))
                {
                    chosen.set(agent, id);
                }
            }
        }
    }

    fn target(tail: &[u8]) -> Vec<u8> {
        match without_breaks(tail) {
            tail if tail.is_empty() => b"/".to_vec(),
            tail if tail.starts_with(b"//") => normalise(&[b"//", &*tail].concat(), b""),
            tail => normalise(&tail, b""),
        }
    }

    fn empty_rule(access: Access) -> Option<&'static [u8]> {
        Urllib::empty_rule(access)
    }

    fn patterns(value: &[u8], _access: Access, mut add: impl FnMut(&[u8])) {
        let mut pattern = value.to_vec();
        pattern.dedup_by(|next, kept| matches!((kept, next), (b'*', b'*') | (b'$', b'*' | b'$')));
        if !glob::split_anchor(&pattern).0.contains(&b'$') {
            add(&normalise(&pattern, b"*$"));
        }
    }

    fn score(pattern: &[u8], target: &[u8]) -> Option<usize> {
        let (text, anchored) = glob::split_anchor(pattern);
        glob::matches(text, anchored, target).then_some(())?;
        match text.rsplit_once_str("*") {
            _ if anchored => Some(target.len()),
            Some((_, last)) => Some(target.rfind(last)? + last.len()),
            None => Some(text.len()),
        }
    }
}

/// Decodes and quotes what stands between the URL's delimiters and `special` bytes.
fn normalise(text: &[u8], special: &[u8]) -> Vec<u8> {
    let (mut out, mut start, mut in_query) = (Vec::with_capacity(text.len()), 0, false);
    for (at, byte) in text.iter().enumerate() {
        let delimiters: &[u8] = if in_query { b"=&" } else { b"?" };
        if delimiters.contains(byte) || special.contains(byte) {
            out.extend(quote(decode(&text[start..at]), b"/").iter().chain([byte]));
            (start, in_query) = (at + 1, in_query || *byte == b'?');
        }
    }
    out.extend(quote(decode(&text[start..]), b"/").iter());
    out
}

/// An entry's aliases are the values that stand, spelt the same way, in every one of its groups.
struct Aliases<'a> {
    robots: &'a Robots<'a>,
    in_file_order: Vec<Entry<'a>>,
    /// For a set of groups, the first entry that has no group outside it.
    first_within: BTreeMap<Vec<usize>, Option<Entry<'a>>>,
}

impl<'a> Aliases<'a> {
    fn new(robots: &'a Robots<'a>) -> Self {
        let mut in_file_order: Vec<Entry> = robots.names.entries().collect();
        in_file_order.sort_unstable_by_key(|entry| entry.first().line);
        Self { robots, in_file_order, first_within: BTreeMap::new() }
    }

    /// The id of the first entry that has some spelling of `alias` among its aliases.
    fn first_holder(&mut self, alias: Entry) -> Option<usize> {
        let spelling = |line: usize| self.robots.value(&self.robots.lines()[line]);
        let mut uses: Vec<_> = alias.mentions.iter().map(|m| (spelling(m.line), m.group)).collect();
        uses.sort_unstable();
        uses.dedup();
        let holders = uses.chunk_by(|a, b| a.0 == b.0).filter_map(|uses| {
            let groups = uses.iter().map(|&(_, group)| group).collect();
            let known = self.first_within.entry(groups);
            *known.or_insert_with_key(|groups| first_within(&self.in_file_order, groups))
        });
        holders.min_by_key(|entry| entry.first().line).map(|entry| entry.id)
    }
}

fn first_within<'a>(in_file_order: &[Entry<'a>], groups: &[usize]) -> Option<Entry<'a>> {
    let starting_in = |&group: &usize| {
        let first = in_file_order.partition_point(|entry| entry.first().group < group);
        in_file_order[first..].iter().take_while(move |entry| entry.first().group == group)
    };
    let is_within = |e: &&Entry| e.mentions.iter().all(|m| groups.binary_search(&m.group).is_ok());
    groups.iter().flat_map(starting_in).find(is_within).copied()
}
