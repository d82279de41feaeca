//! How much of a site each known crawler may fetch.

use bstr::ByteSlice;
use serde::Serialize;
use serde::ser::{SerializeMap, SerializeStruct};
use strum::{Display, IntoStaticStr};

use super::readings::{PerDialect, Readings};
use super::{Catalogue, Crawler, Linter};
use crate::robots::{Access, Dialect, Key, Robots, Scope, Target, Verdict, token};

/// How many rules are tried for one that makes an exception, before we assume that one does.
const MAX_PROBES: usize = 8;
/// Stands for the pages that no rule singles out.
const ANY_PAGE: &str = "/~/page";

/// How much of a site a crawler may fetch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Reach {
    /// All of it.
    Allowed,
    /// Some paths and not others.
    Partly,
    /// None of it.
    Blocked,
    /// The parser throws.
    Error,
}

impl Reach {
    fn everywhere(access: Access) -> Self {
        match access {
            Access::Allow => Self::Allowed,
            Access::Deny => Self::Blocked,
            Access::Error => Self::Error,
        }
    }
}

/// One row of the crawler table. It serialises as `{"name", "operator", "purpose", "access",
/// "home", "line", "disagree": {dialect: access}}`.
#[derive(Debug, Clone)]
pub struct CrawlerReach<'a> {
    /// Who.
    pub crawler: &'a Crawler,
    /// The dialect that speaks for the row: Google's, the reference for RFC 9309. A crawler whose
    /// name that parser cannot match must use another, so its row takes the commonest answer.
    pub dialect: Dialect,
    /// How far it gets under each dialect.
    pub reaches: PerDialect<Reach>,
    /// Its verdict on `/` under each dialect.
    pub homes: PerDialect<Verdict>,
}

impl CrawlerReach<'_> {
    /// The row's answer.
    pub fn reach(&self) -> Reach {
        self.reaches[self.dialect as usize]
    }

    /// The row's verdict on `/`.
    pub fn home(&self) -> Verdict {
        self.homes[self.dialect as usize]
    }

    /// The line that decides `/`, or else the one that starts the crawler's group.
    pub fn line(&self) -> Option<usize> {
        self.home().rule_line.or(self.home().agent_line)
    }

    /// The dialects whose answer is not the row's.
    pub fn dissent(&self) -> impl Iterator<Item = (Dialect, Reach)> {
        Dialect::ALL.into_iter().zip(self.reaches).filter(|&(_, reach)| reach != self.reach())
    }
}

impl Serialize for CrawlerReach<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Dissent<'a>(&'a CrawlerReach<'a>);
        impl Serialize for Dissent<'_> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut map = serializer.serialize_map(None)?;
                self.0.dissent().try_for_each(|(key, value)| map.serialize_entry(&key, &value))?;
                map.end()
            }
        }
        let mut row = serializer.serialize_struct("CrawlerReach", 7)?;
        row.serialize_field("name", &self.crawler.name)?;
        row.serialize_field("operator", &self.crawler.operator)?;
        row.serialize_field("purpose", &self.crawler.purpose)?;
        row.serialize_field("access", &self.reach())?;
        row.serialize_field("home", &self.home().access)?;
        row.serialize_field("line", &self.line())?;
        row.serialize_field("disagree", &Dissent(self))?;
        row.end()
    }
}

pub(super) fn table<'a>(
    readings: &Readings,
    catalogue: &'a Catalogue,
    wanted: impl Fn(&Crawler) -> bool,
) -> Vec<CrawlerReach<'a>> {
    // Most crawlers are not named, and all of those fare alike.
    let mut unnamed: PerDialect<Option<(Verdict, Reach)>> = Default::default();
    let mut rows = Vec::new();
    for (place, crawler) in catalogue.crawlers().iter().enumerate().filter(|(_, one)| wanted(one)) {
        let homes = readings.home(place);
        let reaches = Dialect::ALL.map(|dialect| {
            let home = homes[dialect as usize];
            let work_out = || reach(readings.robots(dialect), &crawler.name, home.access);
            match &mut unnamed[dialect as usize] {
                _ if home.scope == Scope::Named => work_out(),
                Some((verdict, reach)) if *verdict == home => *reach,
                slot => slot.insert((home, work_out())).1,
            }
        });
        rows.push(CrawlerReach { crawler, dialect: spokesman(crawler, &reaches), reaches, homes });
    }
    rows
}

pub(super) fn table_at<'a>(
    readings: &Readings,
    linter: &'a Linter,
    url: &str,
) -> Vec<CrawlerReach<'a>> {
    let target = Target::new(url);
    let verdicts =
        Dialect::ALL.map(|dialect| readings.robots(dialect).verdicts(&linter.known, &target));
    let row = |(place, crawler): (usize, &'a Crawler)| {
        let homes = verdicts.each_ref().map(|verdicts| verdicts[place]);
        let reaches = homes.map(|verdict| Reach::everywhere(verdict.access));
        CrawlerReach { crawler, dialect: spokesman(crawler, &reaches), reaches, homes }
    };
    linter.catalogue().crawlers().iter().enumerate().map(row).collect()
}

fn spokesman(crawler: &Crawler, reaches: &PerDialect<Reach>) -> Dialect {
    if token(crawler.name.as_bytes()).len() == crawler.name.len() {
        return Dialect::Google;
    }
    let votes = |dialect: &Dialect| {
        reaches.iter().filter(|&&one| one == reaches[*dialect as usize]).count()
    };
    Dialect::ALL.into_iter().rev().max_by_key(votes).unwrap_or(Dialect::Google)
}

/// Looks for a path that is treated unlike `/`, among those that the crawler's rules spell out.
fn reach(robots: &Robots, agent: &str, home: Access) -> Reach {
    let opposite = match home {
        Access::Allow => Key::Disallow,
        Access::Deny => Key::Allow,
        Access::Error => return Reach::Error,
    };
    let differs = |path: &str| robots.verdict(agent, path).access != home;
    let (mut probes, mut is_plain) = (0, true);
    for rule in robots.rules(agent) {
        let pattern = robots.value(rule);
        is_plain &= pattern == b"/";
        if rule.key == opposite && matches!(pattern, [b'/' | b'*', ..]) && pattern != b"/robots.txt"
        {
            probes += 1;
            if probes > MAX_PROBES || differs(&example(pattern)) {
                return Reach::Partly;
            }
        }
    }
    if !is_plain && differs(ANY_PAGE) { Reach::Partly } else { Reach::everywhere(home) }
}

/// A path that `pattern` matches.
fn example(pattern: &[u8]) -> String {
    let path = pattern.strip_suffix(b"$").unwrap_or(pattern).to_str_lossy().replace('*', "x");
    let path = percent_encoding::utf8_percent_encode(&path, percent_encoding::CONTROLS);
    format!("{}{path}", if pattern.starts_with(b"/") { "" } else { "/" })
}
