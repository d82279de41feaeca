//! The sentences under an overview: what operators document, and where parsers differ.

use std::collections::HashMap;
use std::fmt::Display;

use super::lead::{ANYBODY, lead_names};
use super::quote::shown_name;
use super::readings::Readings;
use super::standing::{MAY_IGNORE, control_remark, retired_remark};
use crate::lint::words::some_of;
use crate::policy::{Reach, Table, Treatment};
use crate::robots::{Access, Dialect, Scope};

/// A reach, and the parsers that give it.
type View = (Reach, Vec<Dialect>);

/// `unknown` holds [`ANYBODY`], and the file's names that `known` lacks.
pub(super) fn notes<'p>(known: &Readings<'p>, unknown: &Readings<'p>) -> Vec<String> {
    let table = &known.answer;
    let is_out = |treatment: &Treatment| treatment.rules.reach().is_mostly_closed();
    let lead: Vec<_> = lead_names().into_iter().filter_map(|name| table.named(name)).collect();
    let mut notes = Vec::from_iter(missed([known, unknown]));
    for treatment in lead.iter().filter(|one| one.crawler.control_only && is_out(one)) {
        notes.push(format!("{} {}.", treatment.crawler.name, control_remark(treatment.crawler)));
    }
    for old in table.iter().filter(|one| one.crawler.retired && one.scope == Scope::Named) {
        let gets_in = table.named(&old.crawler.successor).is_some_and(|new| !is_out(&new));
        if let Some(remark) = retired_remark(old.crawler).filter(|_| gets_in && is_out(&old)) {
            notes.push(format!("{} {remark}, which gets in.", old.crawler.name));
        }
    }
    let anybody = unknown.answer.named(ANYBODY).map(|anybody| anybody.rules.reach());
    let unlike_anybody =
        |one: &Treatment| !one.crawler.retired && Some(one.rules.reach()) != anybody;
    let mut followers: Vec<(&str, Vec<&str>)> = Vec::new();
    for one in table.iter().filter(|one| one.fallback.is_some() && unlike_anybody(one)) {
        let followed = one.fallback.unwrap_or_default();
        match followers.iter_mut().find(|(name, _)| *name == followed) {
            Some((_, names)) => names.push(&one.crawler.name),
            None => followers.push((followed, vec![&one.crawler.name])),
        }
    }
    for (followed, names) in followers {
        notes.push(format!("The group for {followed} also binds {}.", some_of(names)));
    }
    let exempt = table.iter().filter(|one| one.crawler.ignores_star && one.scope != Scope::Named);
    let exempt: Vec<_> = exempt.filter(unlike_anybody).map(|one| &one.crawler.name).collect();
    if !exempt.is_empty() && anybody.is_some_and(Reach::is_mostly_closed) {
        notes.push(format!("`User-agent: *` does not bind {}.", some_of(exempt)));
    }
    // Where they are kept out, their own line says so.
    let free = lead.iter().filter(|one| one.crawler.may_ignore);
    let free: Vec<_> = free.filter(|one| one.rules.reach() == Reach::OpenExcept).collect();
    if !free.is_empty() {
        notes.push(format!("{} {MAY_IGNORE}.", some_of(free.iter().map(|one| &one.crawler.name))));
    }
    notes
}

/// Names the crawlers that get in although a line was written to keep them out.
fn missed(readings: [&Readings; 2]) -> Option<String> {
    let asked = readings.map(Readings::asked);
    let is_out = |one: &Treatment| one.rules.ordinary().access == Access::Deny;
    let is_missed = |(asked, answer): &(Treatment, Treatment)| {
        let is_unnamed = answer.scope != Scope::Named || answer.fallback.is_some();
        asked.scope == Scope::Named
            && is_unnamed
            && !asked.crawler.retired
            && is_out(asked)
            && !is_out(answer)
    };
    let answers = readings.iter().flat_map(|readings| readings.answer.iter());
    let missed = asked.iter().flat_map(Table::iter).zip(answers).filter(is_missed);
    let names: Vec<_> = missed.map(|(one, _)| shown_name(&one.crawler.name)).collect();
    (!names.is_empty()).then(|| {
        format!(
            "The lines meant to keep out {} do not work; `robocensus lint` says why.",
            some_of(names)
        )
    })
}

pub(super) fn dissent(readings: &Readings) -> Vec<String> {
    let (lead, catalogue) = (lead_names(), readings.audience().catalogue());
    let mut found: Vec<(View, Vec<&str>)> = Vec::new();
    let mut reaches = HashMap::new();
    for (place, treatment) in readings.answer.iter().enumerate() {
        let crawler = treatment.crawler;
        let is_known = !crawler.retired && catalogue.get(crawler.name.as_bytes()).is_some();
        // Some parsers take `SemrushBot` to name SemrushBot-BA too, which few owners would mind.
        let is_wanted = readings.has_chosen()
            || treatment.scope == Scope::Named
            || lead.contains(&crawler.name.as_str());
        if !is_known || !is_wanted || !readings.heeds_parsers(crawler) {
            continue;
        }
        let own = treatment.rules.reach();
        let mut views: Vec<View> = Vec::new();
        for dialect in readings.dialects() {
            let Some(theirs) = readings.parser(dialect).get(place) else { continue };
            let reach =
                *reaches.entry((dialect, theirs.set)).or_insert_with(|| theirs.rules.reach());
            let is_decided = |reach| !matches!(reach, Reach::Unknown | Reach::Error);
            let differs = match readings.has_chosen() {
                true => reach != own,
                false => is_decided(reach) && reach.is_mostly_closed() != own.is_mostly_closed(),
            };
            let can_run_it = || reach == Reach::Error || readings.refusal(place, dialect).is_none();
            if differs && is_decided(own) && can_run_it() {
                match views.iter_mut().find(|(other, _)| *other == reach) {
                    Some((_, dialects)) => dialects.push(dialect),
                    None => views.push((reach, vec![dialect])),
                }
            }
        }
        for view in views {
            match found.iter_mut().find(|(other, _)| *other == view) {
                Some((_, names)) => names.push(&crawler.name),
                None => found.push((view, vec![&crawler.name])),
            }
        }
    }
    let sentence = |((reach, dialects), names): (View, Vec<&str>)| {
        let name = |dialect: &Dialect| {
            if *dialect == Dialect::Google { "Google's" } else { dialect.name() }
        };
        let parsers = either(&dialects.iter().map(name).collect::<Vec<_>>(), usize::MAX);
        let outcome = match reach {
            Reach::Open => "may fetch everything",
            Reach::OpenExcept => "may fetch most pages",
            Reach::ClosedExcept => "is blocked from most pages",
            Reach::Closed => "is blocked everywhere",
            Reach::Error => "cannot read the file",
            Reach::Unknown => "may get another answer",
        };
        format!(
            "Parsers read this file differently. If {} uses {parsers}, it {outcome}.",
            either(&names, 3)
        )
    };
    found.into_iter().map(sentence).collect()
}

/// "a, b or c", or with more than `most` items "a, b or one of 7 more".
pub(super) fn either(items: &[impl Display], most: usize) -> String {
    let mut named: Vec<_> = items.iter().take(most).map(ToString::to_string).collect();
    let last = match items.len() - named.len() {
        0 => named.pop().unwrap_or_default(),
        1 => items[most].to_string(),
        more => format!("one of {more} more"),
    };
    if named.is_empty() { last } else { format!("{} or {last}", named.join(", ")) }
}
