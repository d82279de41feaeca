//! The commonest kinds of idle rule under Google's matching, found without a search for most files.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use super::index::start_of;
use super::rules::{Decision, Rules};
use super::search::IdleRule;
use crate::robots::{Access, Dialect, Key, Line, SortKey};

/// How many bytes a pattern may spend on `*` and `$` and still be tried against a shorter one.
const MOST_WILDCARDS: usize = 4;
/// With more Allow rules to tell from a covered rule, a search is quicker.
const MOST_BETWEEN: usize = 64;
/// Bytes compared in search of overridden rules, which is far more than real files need.
const MOST_COMPARED: usize = 5_000_000;

impl<'p> Rules<'p> {
    /// The idle rules whose paths all go to a rule with the opposite verdict.
    pub(crate) fn overridden_rules(&self) -> Vec<IdleRule> {
        if [Key::Allow, Key::Disallow].iter().any(|&key| self.written(key).next().is_none()) {
            return Vec::new();
        }
        let mut suspects = HashSet::with_hasher(RandomState::default());
        self.add_outranked(Key::Disallow, Key::Allow, &mut suspects);
        self.add_outranked(Key::Allow, Key::Disallow, &mut suspects);
        // A Disallow with the very pattern of an Allow never wins, so it needs no search.
        let (mut tied, mut allowed) = (Vec::new(), HashMap::with_hasher(RandomState::default()));
        let allows = self.written(Key::Allow).take_while(|_| !suspects.is_empty());
        allowed.extend(allows.map(|(line, pattern)| (pattern, line.number)));
        suspects.retain(|&line| {
            let by = self.pattern_on(line).and_then(|pattern| allowed.get(pattern));
            let is_denying = self.robots().line(line).is_some_and(|rule| rule.key == Key::Disallow);
            let Some(&by) = by.filter(|_| is_denying) else { return true };
            tied.push(IdleRule {
                line,
                instead: Decision { access: Access::Allow, line: Some(by) },
            });
            false
        });
        let is_overridden = |idle: &IdleRule| {
            let allows = self.robots().line(idle.line).is_some_and(|line| line.key == Key::Allow);
            idle.instead.line.is_some() && allows != (idle.instead.access == Access::Allow)
        };
        self.idle_suspects(suspects).into_iter().filter(is_overridden).chain(tied).collect()
    }

    /// The idle Disallow rules that begin with another, as `/a/b` does with `/a/`.
    pub(crate) fn covered_rules(&self) -> impl Iterator<Item = IdleRule> {
        let mut denied: Vec<_> = self
            .written(Key::Disallow)
            .map(|(line, pattern)| (SortKey::of(pattern), line))
            .collect();
        denied.sort_by_key(|&(pattern, _)| pattern);
        let (mut cover, mut covered) = (None::<(&Line, &[u8], &[u8])>, Vec::new());
        for (SortKey { text: pattern, .. }, line) in denied {
            match cover {
                Some((by, whole, start)) if pattern.starts_with(start) => {
                    covered.push((line.number, by.number, [whole, pattern]));
                }
                _ if pattern.starts_with(b"/") && !pattern.ends_with(b"$") => {
                    cover = Some((line, pattern, stem(pattern)));
                }
                _ => {}
            }
        }
        // Only an Allow that outranks the cover, and not the covered rule, can make that one count.
        let mut allowed = Vec::new();
        for (line, _) in self.written(Key::Allow).take_while(|_| !covered.is_empty()) {
            self.applied.patterns(line, |pattern, _| allowed.push(pattern.to_vec()));
        }
        allowed.sort_unstable_by_key(Vec::len);
        let (certain, doubtful): (Vec<_>, Vec<_>) =
            covered.into_iter().partition(|(.., written)| {
                let [cover, pattern] = written.map(|value| Dialect::Google.pattern(value));
                let [from, to] = [&cover, &pattern]
                    .map(|least| allowed.partition_point(|other| other.len() < least.len()));
                let is_apart = |other: &Vec<u8>| {
                    start_of(&pattern).iter().zip(start_of(other)).any(|(a, b)| a != b)
                };
                let between = allowed.get(from..to).unwrap_or_default();
                pattern.starts_with(stem(&cover))
                    && between.len() <= MOST_BETWEEN
                    && between.iter().all(is_apart)
            });
        let certain = certain.into_iter().map(|(line, by, ..)| IdleRule {
            line,
            instead: Decision { access: Access::Deny, line: Some(by) },
        });
        let doubtful = std::iter::once(doubtful).flat_map(|doubtful| {
            self.idle_suspects(doubtful.into_iter().map(|(line, ..)| line).collect())
        });
        certain.chain(doubtful.filter(|idle| idle.instead.access == Access::Deny))
    }

    fn written(&self, key: Key) -> impl Iterator<Item = (&'p Line, &'p [u8])> {
        let lines = self.lines().filter(move |line| line.key == key && !line.value_span.is_empty());
        lines.map(|line| (line, self.robots().value(line)))
    }

    fn idle_suspects(&self, suspects: HashSet<usize, RandomState>) -> Vec<IdleRule> {
        if suspects.is_empty() {
            return Vec::new();
        }
        self.idle_among(|line| suspects.contains(&line)).map_while(Result::ok).collect()
    }

    /// Adds the `losing` rules whose text a `winning` one of at least the same length matches.
    fn add_outranked(&self, losing: Key, winning: Key, lines: &mut HashSet<usize, RandomState>) {
        let (mut by_stem, mut wild) = (HashMap::with_hasher(RandomState::default()), Vec::new());
        for (_, pattern) in self.written(winning) {
            let stem = stem(pattern);
            match stem.iter().position(|&byte| byte == b'*' || byte == b'$') {
                Some(start) => wild.push((pattern, &pattern[..start])),
                None => {
                    let longest = by_stem.entry(stem).or_insert(0);
                    *longest = pattern.len().max(*longest);
                }
            }
        }
        wild.sort_unstable_by_key(|(pattern, _)| pattern.len());
        let (matches, mut compared) = (Dialect::Google.scorer(), 0);
        for (line, pattern) in self.written(losing) {
            let needed = pattern.len() + usize::from(losing == Key::Allow);
            let path = pattern.strip_suffix(b"$").unwrap_or(pattern);
            let longer = wild[wild.partition_point(|(other, _)| other.len() < needed)..].iter();
            let mut near = longer.take_while(|(other, _)| {
                compared += other.len();
                other.len() <= needed + MOST_WILDCARDS && compared < MOST_COMPARED
            });
            if by_stem.get(stem(path)).is_some_and(|&length| length >= needed)
                || near
                    .any(|(other, start)| path.starts_with(start) && matches(other, path).is_some())
            {
                lines.insert(line.number);
            }
        }
    }
}

/// A pattern without its final stars, which match nothing more. Every path begins with `/`.
fn stem(mut pattern: &[u8]) -> &[u8] {
    while let [rest @ .., b'*'] = pattern {
        pattern = rest;
    }
    if pattern.is_empty() { b"/" } else { pattern }
}
