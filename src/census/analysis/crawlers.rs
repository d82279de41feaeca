//! What one file says to each crawler, in every reading.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Questions;
use crate::crawlers::Crawler;
use crate::policy::{Policy, Reach, Reading, Table};
use crate::robots::{Access, Dialect, Scope};

/// As asked, as answered, and then each dialect in the order of [`Dialect::ALL`].
pub const READINGS: [Reading; 2 + Dialect::ALL.len()] = {
    let mut readings = [Reading::Asked; 2 + Dialect::ALL.len()];
    readings[1] = Reading::Answer;
    let mut place = 2;
    while place < readings.len() {
        readings[place] = Reading::Dialect(Dialect::ALL[place - 2]);
        place += 1;
    }
    readings
};

const GOOGLE: Reading = Reading::Dialect(Dialect::Google);

/// Each reading takes three bits for the reach, two for the verdict and two for the scope.
const READING_BITS: usize = 7;
const REACH_MASK: u64 = 0b111;
const ACCESS_SHIFT: usize = 3;
const SCOPE_SHIFT: usize = 5;
const LET_IN: u64 = 1 << (READING_BITS * READINGS.len());

/// What one file means for one crawler, packed so that it is cheap to compare and to count.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct CrawlerFacts(u64);

impl From<CrawlerFacts> for u64 {
    fn from(facts: CrawlerFacts) -> Self {
        facts.0
    }
}

/// The place of a reading in [`READINGS`].
pub fn reading_place(reading: Reading) -> usize {
    match reading {
        Reading::Asked => 0,
        Reading::Answer => 1,
        Reading::Dialect(dialect) => 2 + dialect as usize,
    }
}

fn shift(reading: Reading) -> usize {
    READING_BITS * reading_place(reading)
}

impl CrawlerFacts {
    pub fn reach(self, reading: Reading) -> Reach {
        match self.0 >> shift(reading) & REACH_MASK {
            0 => Reach::Open,
            1 => Reach::OpenExcept,
            2 => Reach::ClosedExcept,
            3 => Reach::Closed,
            4 => Reach::Error,
            _ => Reach::Unknown,
        }
    }

    /// The verdict on the path of the [`Questions`].
    pub fn access(self, reading: Reading) -> Access {
        match self.0 >> (shift(reading) + ACCESS_SHIFT) & 0b11 {
            0 => Access::Allow,
            1 => Access::Deny,
            _ => Access::Error,
        }
    }

    pub fn scope(self, reading: Reading) -> Scope {
        match self.0 >> (shift(reading) + SCOPE_SHIFT) & 0b11 {
            _ if self.access(reading) == Access::Error => Scope::Unlisted,
            0 => Scope::Named,
            1 => Scope::CatchAll,
            _ => Scope::Unlisted,
        }
    }

    /// Whether a User-agent line was written for this crawler.
    pub fn is_listed(self) -> bool {
        self.scope(Reading::Asked) == Scope::Named
    }

    /// Its own group lets it in on purpose: the group denies nothing, or allows the whole site
    /// with an Allow line, or opens a site that is closed to `*`.
    pub fn is_let_in(self) -> bool {
        self.0 & LET_IN != 0
    }

    /// Listed, and denied the path as asked.
    pub fn is_meant_blocked(self) -> bool {
        self.is_listed() && self.access(Reading::Asked) == Access::Deny
    }

    /// Listed in order to be blocked, and allowed all the same.
    pub fn is_missed(self, reading: Reading) -> bool {
        self.is_meant_blocked() && self.access(reading) == Access::Allow
    }

    pub fn cut_changes(self) -> bool {
        self.access(GOOGLE) != self.access(Reading::Asked)
    }

    pub fn parsers_disagree(self) -> bool {
        Dialect::ALL.into_iter().any(|dialect| self.differs_from_google(dialect))
    }

    pub fn differs_from_google(self, dialect: Dialect) -> bool {
        self.access(Reading::Dialect(dialect)) != self.access(GOOGLE)
    }

    /// Only each reading's reach and verdict.
    pub(super) fn comparable(self) -> Self {
        let one = REACH_MASK | 0b11 << ACCESS_SHIFT;
        Self(self.0 & (0..READINGS.len()).map(|place| one << (READING_BITS * place)).sum::<u64>())
    }

    /// In each reading, the reach and the verdict that `pick` takes of the two.
    #[inline]
    pub(super) fn combine(self, other: Self, pick: impl Fn(u64, u64) -> u64) -> Self {
        let field = |mask: u64| pick(self.0 & mask, other.0 & mask);
        let shifts = (0..READINGS.len()).map(|place| READING_BITS * place);
        Self(shifts.map(|at| field(REACH_MASK << at) | field(0b11 << (at + ACCESS_SHIFT))).sum())
    }
}

/// What one file means for every crawler of some [`Questions`]. Most crawlers are treated alike,
/// so only the others are kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CrawlerTable {
    /// For a crawler that the file does not name.
    pub unnamed: CrawlerFacts,
    /// The places that differ from that, in order. Those past the last crawler's belong to
    /// [`Questions::sets`].
    pub others: Arc<[(u32, CrawlerFacts)]>,
    /// A cut changes the verdict for some name of the file, whether we know the name or not.
    pub cut_changes_own_name: bool,
}

impl CrawlerTable {
    pub(super) fn of(policy: &Policy, questions: &Questions) -> Self {
        let mut rows = vec![0; policy.audience().crawlers().len()];
        let tables = READINGS.map(|reading| policy.table(reading));
        // Most groups say the same as another, and several readings use Google's parser.
        let mut known: [Vec<(_, u64)>; Dialect::ALL.len()] = Default::default();
        let mut codes = Vec::new();
        // The readings share a budget for their searches, so the two that matter most go first.
        for (place, table) in tables.iter().enumerate() {
            codes.clear();
            for rules in table.sets() {
                let (known, identity) = (&mut known[rules.dialect() as usize], rules.identity());
                let found = known.iter().find(|(other, _)| *other == identity);
                let code = found.map(|&(_, code)| code).unwrap_or_else(|| {
                    let access = rules.decide(&questions.target).access;
                    let code = rules.reach() as u64 | (access as u64) << ACCESS_SHIFT;
                    known.push_mut((identity, code)).1
                });
                codes.push(code);
            }
            let mut before = 0;
            for (places, set, scope) in table.runs() {
                let bits = (codes[set] | (scope as u64) << SCOPE_SHIFT) << (READING_BITS * place);
                rows[places.start] ^= bits ^ std::mem::replace(&mut before, bits);
            }
        }
        // So far each row holds only the bits in which it differs from the one before.
        rows.iter_mut().fold(0, |before, row| {
            *row ^= before;
            *row
        });
        mark_let_in(&tables[reading_place(Reading::Asked)], &mut rows);
        let unnamed = CrawlerFacts(rows.pop().unwrap_or_default());
        let others = (0..).zip(rows).filter(|&(_, row)| row != unnamed.0);
        let mut others: Vec<_> = others.map(|(place, row)| (place, CrawlerFacts(row))).collect();
        others.extend(questions.sets.rows(unnamed, &others));
        let cut_changes_own_name = policy.cut_changes_a_verdict(&questions.target);
        Self { unnamed, others: others.into(), cut_changes_own_name }
    }

    /// The facts of the crawler, or the set of crawlers, at this place.
    pub fn get(&self, place: usize) -> CrawlerFacts {
        let found = self.others.binary_search_by_key(&place, |&(at, _)| at as usize);
        found.map_or(self.unnamed, |at| self.others[at].1)
    }

    /// The facts of each place in turn, without end: zip it with [`Questions::crawlers`].
    pub fn iter(&self) -> impl Iterator<Item = CrawlerFacts> {
        let mut others = self.others.iter().peekable();
        (0..).map(move |place| {
            others.next_if(|(at, _)| *at == place).map_or(self.unnamed, |&(_, facts)| facts)
        })
    }

    /// The facts of the crawlers in turn, each with how many in succession have them.
    pub fn runs(&self, questions: &Questions) -> impl Iterator<Item = (CrawlerFacts, usize)> {
        let (crawlers, mut place) = (questions.crawlers().len(), 0);
        let mut others = self.own(questions).map(|(at, _, facts)| (at, facts)).peekable();
        std::iter::from_fn(move || {
            let (start, next_own) = (place, others.peek().copied());
            let facts = match next_own {
                Some((at, facts)) if at == place => {
                    while others.next_if_eq(&(place, facts)).is_some() {
                        place += 1;
                    }
                    facts
                }
                _ => {
                    place = next_own.map_or(crawlers, |(at, _)| at);
                    self.unnamed
                }
            };
            (place > start).then_some((facts, place - start))
        })
    }

    /// The crawlers that are not treated as an unnamed one is, each with its place.
    pub fn own<'q>(
        &self,
        questions: &'q Questions,
    ) -> impl Iterator<Item = (usize, &'q Crawler, CrawlerFacts)> {
        let (crawlers, others) = (questions.crawlers(), self.others.iter());
        others.map_while(|&(at, facts)| Some((at as usize, crawlers.get(at as usize)?, facts)))
    }

    /// Roughly the memory that this holds, beyond its own size.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.others)
    }
}

fn mark_let_in(asked: &Table, rows: &mut [u64]) {
    let reach = |row: u64| CrawlerFacts(row).reach(Reading::Asked);
    let is_closed_to_others = rows.last().is_some_and(|&row| reach(row).is_mostly_closed());
    let mut has_allow = vec![None; asked.sets().len()];
    for (places, set, _) in asked.runs().filter(|(.., scope)| *scope == Scope::Named) {
        let is_let_in = match reach(rows[places.start]) {
            Reach::Open => true,
            Reach::OpenExcept if is_closed_to_others => true,
            Reach::OpenExcept => {
                *has_allow[set].get_or_insert_with(|| asked.sets()[set].ordinary().line.is_some())
            }
            _ => false,
        };
        rows[places].iter_mut().for_each(|row| *row |= if is_let_in { LET_IN } else { 0 });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::robots::Target;

    fn facts(text: &str, name: &str) -> CrawlerFacts {
        let questions = Questions::new(None, &[name.to_owned()], Target::new("/"));
        CrawlerTable::of(&questions.policy(text.as_bytes()), &questions).get(0)
    }

    fn missed_under(facts: CrawlerFacts) -> Vec<&'static str> {
        Dialect::ALL
            .into_iter()
            .filter(|&d| facts.is_missed(Reading::Dialect(d)))
            .map(Dialect::name)
            .collect()
    }

    #[test]
    fn packing_loses_nothing() {
        let text = b"User-agent: *\nDisallow: /a\nUser-agent: GPTBot CCBot\nDisallow: /\n\
                     User-agent: Googlebot\nDisallow: /\nAllow: /b\nUser-agent: AI2Bot\nAllow: /\n";
        let questions = Questions::default();
        let policy = questions.policy(text);
        let packed = CrawlerTable::of(&policy, &questions);
        for reading in READINGS {
            let table = policy.table(reading);
            for (row, facts) in table.iter().zip(packed.iter()).take(questions.crawlers().len()) {
                assert_eq!(
                    (facts.reach(reading), facts.scope(reading), facts.access(reading)),
                    (row.rules.reach(), row.scope, row.verdict(&questions.target).access)
                );
            }
        }
    }

    #[test]
    fn runs_and_remembered_tables_say_what_the_rows_do() {
        let questions = Questions::default();
        for (n, end) in ["", "Disallow: /a", "Disallow: /a"].into_iter().enumerate() {
            let names = questions.crawlers().iter().step_by(2).chain(questions.crawlers().last());
            let names: String = names.map(|one| format!("User-agent: {}\n", one.name)).collect();
            let text = format!("# {n}\n{names}Disallow: /\nUser-agent: *\n{end}");
            let table = questions.crawler_table(&questions.policy(text.as_bytes()));
            assert_eq!(table, CrawlerTable::of(&questions.policy(text.as_bytes()), &questions));
            let runs = table.runs(&questions).flat_map(|(facts, count)| vec![facts; count]);
            assert!(runs.eq(table.iter().take(questions.crawlers().len())));
        }
    }

    #[test]
    fn a_digit_in_the_name_defeats_only_google() {
        let facts = facts("User-agent: AI2Bot\nDisallow: /\n", "AI2Bot");
        assert!(facts.cut_changes() && facts.parsers_disagree());
        assert_eq!(missed_under(facts), ["google"]);
    }

    #[test]
    fn a_version_defeats_the_parsers_that_do_not_cut() {
        let facts = facts("User-agent: CCBot/2.0\nDisallow: /\n", "CCBot");
        assert!(!facts.cut_changes());
        assert_eq!(missed_under(facts), ["urllib", "urllib-new", "protego", "texting-robots"]);
    }

    #[test]
    fn only_a_group_of_its_own_lets_a_crawler_in_on_purpose() {
        for (text, is_let_in) in [
            ("User-agent: *\nAllow: /\n", false),
            ("User-agent: GPTBot\nDisallow: /a\n", false),
            ("User-agent: GPTBot\nDisallow:\n", true),
            ("User-agent: GPTBot\nAllow: /\nDisallow: /a\n", true),
            ("User-agent: GPTBot\nDisallow: /a\nUser-agent: *\nDisallow: /\n", true),
        ] {
            assert_eq!(facts(text, "GPTBot").is_let_in(), is_let_in, "{text}");
        }
    }
}
