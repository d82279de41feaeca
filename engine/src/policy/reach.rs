//! How much of a site a crawler may fetch.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Serialize;
use strum::{Display, EnumIter, IntoStaticStr};

use super::budget::Undecided;
use super::paths::{ANYTHING, EVERY_PATH, can_be_sent, find_shared};
use super::rules::{Decision, Rules};
use crate::robots::{Access, Key, Line, Prepared, is_taken_as_written};

/// A path that no rule singles out.
static ORDINARY: LazyLock<Prepared> = LazyLock::new(|| Prepared::of(vec![b'/', ANYTHING]));
/// Nearly always the first rule shows an exception, which spares building the index.
const TRIES_WITHOUT_INDEX: usize = 4;
const STEPS_TO_SCAN_A_LINE: usize = 8;

/// How much of a site a crawler may fetch.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Display,
    EnumIter,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reach {
    /// No path is denied.
    Open,
    /// A path that no rule singles out is allowed, and some are denied.
    OpenExcept,
    /// A path that no rule singles out is denied, and some are allowed.
    ClosedExcept,
    /// No path is allowed: what papers call "fully blocked".
    Closed,
    /// The parser throws.
    Error,
    /// The search ran past its budget.
    Unknown,
}

impl Reach {
    /// Whether a path that no rule singles out is denied.
    pub fn is_mostly_closed(self) -> bool {
        matches!(self, Self::ClosedExcept | Self::Closed)
    }
}

/// A rule that closes part of an open site, or opens part of a closed one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exception<'p> {
    /// The number of its line.
    pub line: usize,
    /// Its value, as written.
    pub pattern: &'p [u8],
}

impl<'p> Rules<'p> {
    /// What the rules say about a path that none of them singles out.
    pub fn ordinary(&self) -> Decision {
        Decision::by(self.applied.scan(&ORDINARY, |_| true))
    }

    /// How much of the site the rules leave open.
    pub fn reach(&self) -> Reach {
        *self.reach.get_or_init(|| {
            let ordinary = self.ordinary();
            let exception = match self.plain_exception(ordinary) {
                Some(line) => Ok(Some(line)),
                None => self.exception_lines(ordinary).next().transpose(),
            };
            match (ordinary.access, exception) {
                (Access::Error, _) => Reach::Error,
                (_, Err(Undecided)) => Reach::Unknown,
                (Access::Allow, Ok(None)) => Reach::Open,
                (Access::Allow, Ok(Some(_))) => Reach::OpenExcept,
                (Access::Deny, Ok(Some(_))) => Reach::ClosedExcept,
                (Access::Deny, Ok(None)) => Reach::Closed,
            }
        })
    }

    /// The rules that stand behind "except" in [`Self::reach`], each once, worked out as they
    /// are taken. A rule that another overrides everywhere is not among them.
    pub fn exceptions(&self) -> impl Iterator<Item = Exception<'p>> {
        let mut seen = HashSet::new();
        let lines = self.exception_lines(self.ordinary()).map_while(Result::ok);
        let found =
            lines.filter_map(|line| Some(Exception { line, pattern: self.pattern_on(line)? }));
        found.filter(move |exception| seen.insert(exception.pattern))
    }

    /// An exception that needs no search, as nearly all open sites have: an early Disallow for a
    /// plain path, which no Allow or empty Disallow can match.
    fn plain_exception(&self, ordinary: Decision) -> Option<usize> {
        if ordinary.access != Access::Allow || self.applied.overruling.is_some() {
            return None;
        }
        let value = |line: &Line| self.robots().value(line);
        let denying = self.lines().filter(|line| line.key == Key::Disallow);
        let rule =
            denying.take(TRIES_WITHOUT_INDEX).find(|line| is_taken_as_written(value(line)))?;
        self.budget.spend(self.applied.line_count() * STEPS_TO_SCAN_A_LINE).ok()?;
        let mut others = self.lines().filter(|line| line.key.is_rule() && !opposes(line, ordinary));
        let path = LazyCell::new(|| Prepared::of([value(rule), &[ANYTHING]].concat()));
        others.all(|other| !path.may_match(value(other))).then_some(rule.number)
    }

    fn exception_lines(
        &self,
        ordinary: Decision,
    ) -> impl Iterator<Item = Result<usize, Undecided>> {
        let rules = self.lines().take_while(|_| self.applied.overruling.is_none());
        let tried = rules.filter(move |line| opposes(line, ordinary)).enumerate();
        tried.filter_map(move |(tries, rule)| self.exception(rule, ordinary, tries).transpose())
    }

    /// The line that treats the most general path of `rule` unlike an ordinary one, if any does.
    fn exception(
        &self,
        rule: &Line,
        ordinary: Decision,
        tries: usize,
    ) -> Result<Option<usize>, Undecided> {
        let decide = |path: &[u8]| {
            if tries >= TRIES_WITHOUT_INDEX {
                return self.judge(path, |_| true);
            }
            self.budget.spend(self.applied.line_count() * STEPS_TO_SCAN_A_LINE)?;
            // Only a rule on the other side can keep this one from being an exception.
            let counts = |line: &Line| line.number == rule.number || !opposes(line, ordinary);
            Ok(Decision::by(self.applied.scan(&Prepared::of(path.to_vec()), counts)))
        };
        let mut found = Ok(None);
        self.applied.patterns(rule, |pattern, _| {
            if found == Ok(None) && can_be_sent(pattern) {
                found = find_shared([pattern, EVERY_PATH], self.budget, |path| {
                    let decision = decide(path)?;
                    Ok(decision.line.filter(|_| decision.access != ordinary.access))
                });
            }
        });
        found
    }
}

/// Whether a line may treat some path unlike an ordinary one. An empty Disallow allows, for some
/// parsers.
fn opposes(line: &Line, ordinary: Decision) -> bool {
    match (line.key, line.value_span.is_empty()) {
        (Key::Disallow, false) => ordinary.access == Access::Allow,
        (Key::Allow, _) | (Key::Disallow, true) => ordinary.access == Access::Deny,
        _ => false,
    }
}
