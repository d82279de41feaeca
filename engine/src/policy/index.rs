//! A crawler's patterns, sorted by how they begin, so that few need to be tried for a path.

use std::cmp::Reverse;
use std::ops::Range;

use crate::robots::{Access, Applied, Dialect, Hit, SortKey};

/// What a look-up, and one try of a pattern, cost beyond their bytes.
const STEPS_TO_FIND: usize = 60;
const STEPS_TO_TRY: usize = 20;

pub(super) struct Index {
    dialect: Dialect,
    text: Vec<u8>,
    /// By start, and then in file order.
    patterns: Vec<Pattern>,
    /// Each pattern's [`letter_pairs`] after its start, kept apart so that a pass over them is quick.
    pairs: Vec<u128>,
    has_pairs: bool,
    starts: Vec<Start>,
}

#[derive(Clone)]
pub(super) struct Pattern {
    span: Range<usize>,
    /// How many bytes come before the first `*` or `$`.
    start_length: usize,
    pub access: Access,
    /// The number of its line.
    pub line: usize,
}

/// The patterns that begin alike.
struct Start {
    span: Range<usize>,
    patterns: Range<usize>,
    /// The longest other start with which this one begins.
    parent: Option<usize>,
}

impl Index {
    pub fn of(applied: &Applied) -> Self {
        let (mut text, mut patterns) = (Vec::new(), Vec::with_capacity(applied.line_count()));
        let mut add = |pattern: &[u8], access, line| {
            let span = text.len()..text.len() + pattern.len();
            patterns.push(Pattern { span, start_length: start_of(pattern).len(), access, line });
            text.extend_from_slice(pattern);
        };
        if let Some(hit) = applied.overruling {
            add(b"", hit.access, hit.number);
        } else {
            for rule in applied.lines().filter(|line| line.key.is_rule()) {
                applied.patterns(rule, |pattern, access| add(pattern, access, rule.number));
            }
        }
        let span =
            |pattern: &Pattern| pattern.span.start..pattern.span.start + pattern.start_length;
        patterns.sort_by_key(|pattern| SortKey::of(&text[span(pattern)]));
        let mut starts: Vec<Start> = Vec::with_capacity(patterns.len());
        for alike in patterns.chunk_by(|a, b| text[span(a)] == text[span(b)]) {
            let first = starts.last().map_or(0, |last| last.patterns.end);
            let span = span(&alike[0]);
            let parent = longest_within(&starts, &text, starts.len(), &text[span.clone()]);
            starts.push(Start { span, patterns: first..first + alike.len(), parent });
        }
        let rest = |pattern: &Pattern| &text[span(pattern).end..pattern.span.end];
        let pairs: Vec<_> = patterns.iter().map(|pattern| letter_pairs(rest(pattern))).collect();
        let has_pairs = pairs.iter().any(|&pairs| pairs != 0);
        Self { dialect: applied.robots.dialect(), text, patterns, pairs, has_pairs, starts }
    }

    pub fn text(&self, pattern: &Pattern) -> &[u8] {
        &self.text[pattern.span.clone()]
    }

    pub fn in_file_order(&self) -> Vec<&Pattern> {
        let mut patterns: Vec<_> = self.patterns.iter().collect();
        patterns.sort_unstable_by_key(|pattern| pattern.span.start);
        patterns
    }

    /// The rule that decides `path` among those on the lines that count, and the steps taken.
    pub fn winner(&self, path: &[u8], counts: impl Fn(usize) -> bool) -> (Option<Hit>, usize) {
        let (score, first_wins) = (self.dialect.scorer(), self.dialect.first_wins());
        let rank = |hit: &Hit| {
            let strength = (!first_wins).then_some((hit.score, hit.access == Access::Allow));
            (strength, Reverse(hit.number))
        };
        let missing = if self.has_pairs { !letter_pairs(path) } else { 0 };
        let (mut best, mut steps) = (None::<Hit>, STEPS_TO_FIND + path.len());
        for places in self.starts_within(path) {
            steps += places.len();
            let mut pairs = self.pairs[places.clone()].iter();
            while pairs.any(|pairs| pairs & missing == 0) {
                let pattern = &self.patterns[places.end - pairs.len() - 1];
                if !counts(pattern.line) {
                    continue;
                }
                steps += STEPS_TO_TRY + 4 * pattern.span.len() + path.len();
                if let Some(score) = score(self.text(pattern), path) {
                    let hit = Hit { score, access: pattern.access, number: pattern.line };
                    best = best.filter(|best| rank(best) >= rank(&hit)).or(Some(hit));
                }
            }
        }
        (best, steps)
    }

    /// The patterns that may match some path that `pattern` matches.
    pub fn overlapping(&self, pattern: &[u8]) -> impl Iterator<Item = &Pattern> {
        let start = start_of(pattern);
        let longer = self.starts[self.starts_up_to(start)..].iter();
        let longer = longer.take_while(move |other| self.start_text(other).starts_with(start));
        let places = self.starts_within(start).chain(longer.map(|other| other.patterns.clone()));
        places.flat_map(|places| &self.patterns[places])
    }

    fn start_text(&self, start: &Start) -> &[u8] {
        &self.text[start.span.clone()]
    }

    /// How many starts sort no later than `path`.
    fn starts_up_to(&self, path: &[u8]) -> usize {
        let key = SortKey::of(path);
        self.starts.partition_point(|start| SortKey::of(self.start_text(start)) <= key)
    }

    /// The patterns of each start with which `path` begins.
    fn starts_within(&self, path: &[u8]) -> impl Iterator<Item = Range<usize>> + use<'_> {
        let longest = longest_within(&self.starts, &self.text, self.starts_up_to(path), path);
        let places = std::iter::successors(longest, |&place| self.starts[place].parent);
        places.map(|place| self.starts[place].patterns.clone())
    }
}

/// The longest start with which `path` begins, given how many starts sort no later than `path`.
fn longest_within(starts: &[Start], text: &[u8], earlier: usize, path: &[u8]) -> Option<usize> {
    let mut places = std::iter::successors(earlier.checked_sub(1), |&place| starts[place].parent);
    places.find(|&place| path.starts_with(&text[starts[place].span.clone()]))
}

/// What every path that `pattern` matches begins with.
pub(super) fn start_of(pattern: &[u8]) -> &[u8] {
    &pattern[..memchr::memchr2(b'*', b'$', pattern).unwrap_or(pattern.len())]
}

/// A bit for each pair of neighbouring bytes. A path has the bits of every pattern that matches it.
fn letter_pairs(text: &[u8]) -> u128 {
    let is_letter = |byte: u8| byte != b'*' && byte != b'$';
    text.array_windows().fold(0, |bits, &[first, second]| {
        let pair = first.wrapping_mul(37).wrapping_add(second);
        bits | u128::from(is_letter(first) & is_letter(second)) << (pair % 128)
    })
}
