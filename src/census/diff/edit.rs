//! What an owner did to a file: to its values, and to its policy for AI crawlers.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::access::ReachChange;
use super::change::{Change, Kind};
use crate::census::analysis::{CrawlerFacts, CrawlerTable, Questions};
use crate::crawlers::{Catalogue, Crawler};
use crate::evidence::capture::Extent;
use crate::evidence::sites::BodyFacts;
use crate::policy::{Cut, Reading, Reason, meant_names, swallowed_directive};
use crate::robots::{Access, Dialect, Robots};

#[derive(Default)]
pub struct File {
    pub facts: BodyFacts,
    pub text: Vec<u8>,
    crawlers: OnceCell<CrawlerTable>,
}

#[derive(Default)]
pub struct Edit {
    pub changes: Vec<Change>,
    pub reach: Vec<ReachChange>,
    /// The values that only the newer file has, and that only the older has, whatever their case.
    pub gained: Vec<Vec<u8>>,
    pub lost: Vec<Vec<u8>>,
}

impl File {
    pub fn new(mut body: Vec<u8>, extent: Extent) -> Self {
        let facts = BodyFacts::of(&body, extent);
        body.truncate(BodyFacts::text(&body, extent).len());
        Self { facts, text: body, crawlers: OnceCell::new() }
    }

    pub fn crawlers(&self, questions: &Questions) -> &CrawlerTable {
        self.crawlers.get_or_init(|| questions.crawler_table(&questions.policy(&self.text)))
    }

    /// In byte order.
    pub fn values(&self) -> Vec<&[u8]> {
        self.facts.distinct_values(|_| true)
    }

    /// Google's parser finds the same keys and values in both, in the same order.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|file| Robots::parse(&file.text, Dialect::Google));
        a.lines().len() == b.lines().len()
            && a.lines().iter().zip(b.lines()).all(|(x, y)| {
                a.key_text(x).eq_ignore_ascii_case(b.key_text(y)) && a.value(x) == b.value(y)
            })
    }
}

pub fn between(old: &File, new: &File, questions: &Questions) -> Edit {
    let [before, after] = [old, new].map(|file| Values::of(file, questions.catalogue()));
    let is_illegal = |value: &[u8]| Cut::of(value).class.is_illegal();
    let mut changes = Vec::new();
    for &value in &before.all {
        // Adding the legal name beside an illegal one mends the line, and deleting it breaks it.
        let mended = after.sound_form(value, after.has(value).then_some(&before));
        changes.extend(match mended {
            Some(sound) => Some(Change::new(Kind::Fixed, value, sound)),
            None if after.has(value) => {
                let lost = before.sound_form(value, Some(&after));
                lost.map(|sound| Change::new(Kind::Broke, sound, value))
            }
            None if is_illegal(value) => Some(Change::new(Kind::IllegalRemoved, value, "")),
            None => Some(Change::new(Kind::ValueRemoved, value, "")),
        });
    }
    for &value in after.all.iter().filter(|value| !before.has(value)) {
        changes.push(match before.sound_form(value, Some(&after)) {
            Some(sound) => Change::new(Kind::Broke, sound, value),
            None if is_illegal(value) => Change::new(Kind::IllegalAdded, "", value),
            None => Change::new(Kind::ValueAdded, "", value),
        });
    }
    let (old, new) = (old.crawlers(questions), new.crawlers(questions));
    changes
        .extend(questions.crawlers().iter().zip(old.iter().zip(new.iter())).filter_map(ai_policy));
    let (gained, lost) = (after.not_in(&before), before.not_in(&after));
    Edit { changes, reach: ReachChange::all(old, new, questions), gained, lost }
}

/// A policy is what the owner meant, whether or not a parser would see it.
fn ai_policy((crawler, (was, is)): (&Crawler, (CrawlerFacts, CrawlerFacts))) -> Option<Change> {
    let change = match [was, is].map(|facts| facts.access(Reading::Asked)) {
        _ if !crawler.purpose.is_ai() => return None,
        [Access::Allow, Access::Deny] => Change::new(Kind::AiBlocked, "allow", "deny"),
        [Access::Deny, Access::Allow] => Change::new(Kind::AiAllowed, "deny", "allow"),
        _ => return None,
    };
    Some(Change { crawler: crawler.name.clone(), ..change })
}

/// The values of one file.
struct Values<'a> {
    all: Vec<&'a [u8]>,
    /// By spelling: the legal values, and those with no directive on their line.
    legal: HashMap<Vec<u8>, &'a [u8]>,
    alone: HashMap<Vec<u8>, &'a [u8]>,
    catalogue: &'a Catalogue,
}

impl<'a> Values<'a> {
    fn of(file: &'a File, catalogue: &'a Catalogue) -> Self {
        let all = file.values();
        let spelt = |wanted: fn(&[u8]) -> bool| {
            all.iter()
                .filter(|value| wanted(value))
                .map(|&value| (spelling(value), value))
                .collect()
        };
        let legal = spelt(|value| value == b"*" || Cut::of(value).reason == Reason::Legal);
        let alone = spelt(|value| swallowed_directive(value).is_none());
        Self { all, legal, alone, catalogue }
    }

    fn has(&self, value: &[u8]) -> bool {
        self.all.binary_search(&value).is_ok()
    }

    /// The values that `other` lacks in any case, each once.
    fn not_in(&self, other: &Self) -> Vec<Vec<u8>> {
        let mut seen: HashSet<_> =
            other.all.iter().map(|value| value.to_ascii_lowercase()).collect();
        let new = self.all.iter().filter(|value| seen.insert(value.to_ascii_lowercase()));
        new.map(|value| value.to_vec()).collect()
    }

    /// A value here that names, without its fault, a crawler that the faulty `value` was written
    /// for. One that the file `unless` has too does not count.
    fn sound_form(&self, value: &[u8], unless: Option<&Self>) -> Option<&'a [u8]> {
        let is_glued = swallowed_directive(value).is_some();
        if !is_glued && !Cut::of(value).class.is_illegal() {
            return None;
        }
        let find = |file: &Self, name: &[u8]| {
            if is_glued { file.alone.get(name) } else { file.legal.get(name) }.copied()
        };
        let names = meant_names(value, self.catalogue);
        let mut names = names.iter().map(|name| spelling(name.as_bytes()));
        names.find_map(|name| {
            find(self, &name).filter(|_| unless.is_none_or(|other| find(other, &name).is_none()))
        })
    }
}

/// What `Googlebot News` and `googlebot-news` have in common.
fn spelling(name: &[u8]) -> Vec<u8> {
    let letters = name.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    if name == b"*" { name.to_vec() } else { letters.map(u8::to_ascii_lowercase).collect() }
}
