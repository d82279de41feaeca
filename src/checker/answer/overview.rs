//! The first screen: the crawlers that people ask about, and then who else is treated specially.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;
use serde::Serialize;

use super::lead::{ANYBODY, LEAD, lead_names};
use super::notes::{dissent, notes};
use super::quote::shown_name;
use super::readings::Readings;
use super::standing::{Standing, Tone};
use super::usage;
use crate::policy::{Policy, Reach};
use crate::robots::{Dialect, Scope};

/// Who gets in.
#[derive(Debug, Clone, Serialize)]
pub struct Overview {
    /// In the order of [`LEAD`]. The uses of a product that get the same answer share a line.
    pub lead: Vec<LeadLine>,
    /// The other crawlers, known or named in the file, whose answer is not that of `rest`. Those
    /// that are kept out come first. Retired names are left out.
    pub others: Vec<Others>,
    /// Every other crawler. Its names are those of the known or named ones among them.
    pub rest: Others,
    /// Sentences on what operators document, where it bears on these answers.
    pub notes: Vec<String>,
    /// Sentences on parsers that would let in a crawler that is kept out, or the reverse.
    pub dissent: Vec<String>,
    /// The usage preferences, each with the number of its line.
    pub usage: Vec<(usize, String)>,
}

#[derive(Debug, Clone, Serialize)]
pub struct LeadLine {
    pub product: &'static str,
    /// "training", "search" or "user fetches". Empty for a search engine.
    pub uses: Vec<&'static str>,
    pub names: Vec<&'static str>,
    /// That of the first name.
    pub standing: Standing,
    /// Such as "line 4 (*)" or "lines 2, 5".
    pub evidence: String,
}

/// Crawlers that get the same answer. One of each operator that has no lead line comes first.
#[derive(Debug, Clone, Serialize)]
pub struct Others {
    pub names: Vec<String>,
    /// That of the first name.
    pub standing: Standing,
}

impl Overview {
    /// The audience of `policy` is its whole catalogue. See [`Readings::new`] for `chosen`.
    pub fn of(policy: &Policy, chosen: &[Dialect]) -> Self {
        // The known crawlers are kept apart, since each parser has prepared their names already.
        let catalogue = policy.audience().catalogue();
        let is_unknown =
            |name: &Cow<str>| !name.is_empty() && catalogue.get(name.as_bytes()).is_none();
        let names = policy.audience().only([ANYBODY]).and(policy.meant_names().filter(is_unknown));
        // Both search the rules for `*`, so each needs a policy with a budget of its own.
        let second = Policy::new(policy.text(), policy.audience());
        let known = Readings::new(policy, policy.audience(), chosen);
        let unknown = Readings::new(&second, &names, chosen);
        let lead: Vec<_> = LEAD.iter().flat_map(|product| lead_lines(&known, product)).collect();
        let (others, rest) = others(&known, &unknown);
        let (notes, dissent) = (notes(&known, &unknown), dissent(&known));
        Self { lead, others, rest, notes, dissent, usage: usage::of_file(policy) }
    }

    /// Whether Google Search may not fetch an ordinary page.
    pub fn shuts_out_google(&self) -> bool {
        let google = self.lead.iter().find(|line| line.product == LEAD[0].0);
        google.is_some_and(|line| line.standing.reach.is_mostly_closed())
    }
}

fn lead_lines(
    readings: &Readings,
    &(product, uses): &(&'static str, &[(&'static str, &'static str)]),
) -> Vec<LeadLine> {
    let mut lines: Vec<(LeadLine, Vec<usize>)> = Vec::new();
    for &(purpose, name) in uses {
        let Some(treatment) = readings.answer.named(name) else { continue };
        let standing = Standing::of(readings, &treatment);
        let number = standing.line;
        let same = lines.iter().position(|(line, _)| line.standing.key() == standing.key());
        let place = same.unwrap_or_else(|| {
            let (uses, names, evidence) = (Vec::new(), Vec::new(), standing.evidence());
            lines.push((LeadLine { product, uses, names, standing, evidence }, Vec::new()));
            lines.len() - 1
        });
        let (line, numbers) = &mut lines[place];
        line.uses.extend((!purpose.is_empty()).then_some(purpose));
        line.names.push(name);
        numbers.extend(number.filter(|number| !numbers.contains(number)));
        if numbers.len() > 1 {
            let numbers: Vec<_> = numbers.iter().map(usize::to_string).collect();
            line.evidence = format!("lines {}", numbers.join(", "));
        }
    }
    lines.into_iter().map(|(line, _)| line).collect()
}

/// `unknown` holds [`ANYBODY`], and then the file's names that `known` lacks.
fn others<'p>(known: &Readings<'p>, unknown: &Readings<'p>) -> (Vec<Others>, Others) {
    let (lead, catalogue) = (lead_names(), known.audience().catalogue());
    let (mut groups, mut by_answer, mut by_set) =
        (Vec::new(), HashMap::new(), HashMap::with_hasher(RandomState::default()));
    let anybody = unknown.answer.named(ANYBODY);
    let has_catch_all = anybody.is_some_and(|anybody| anybody.rules.reach() != Reach::Open);
    // A line that began with three more of Google's names would read as if Google were meant.
    let lead_operators = lead.iter().filter_map(|name| catalogue.get(name.as_bytes()));
    let mut operators: HashSet<_> = lead_operators.map(|crawler| &crawler.operator).collect();
    let (first, later): (Vec<_>, Vec<_>) = known.answer.iter().partition(|one| {
        !one.crawler.operator.is_empty() && operators.insert(&one.crawler.operator)
    });
    let mut unknowns = unknown.answer.iter().map(|one| (false, one));
    let knowns = first.into_iter().chain(later).map(|one| (true, one));
    for (is_known, treatment) in unknowns.next().into_iter().chain(knowns).chain(unknowns) {
        let crawler = treatment.crawler;
        if crawler.retired || is_known && lead.contains(&crawler.name.as_str()) {
            continue;
        }
        let place =
            *by_set.entry((is_known, treatment.set, crawler.may_ignore)).or_insert_with(|| {
                let standing = Standing::of(if is_known { known } else { unknown }, &treatment);
                // Crawlers that ignore `*` are open on every site, which must not hide those named so.
                let is_unlisted = standing.scope == Scope::Unlisted && crawler.ignores_star;
                *by_answer.entry((standing.key(), is_unlisted && has_catch_all)).or_insert_with(
                    || {
                        groups.push(Others { names: Vec::new(), standing });
                        groups.len() - 1
                    },
                )
            });
        groups[place].names.extend((crawler.name != ANYBODY).then(|| shown_name(&crawler.name)));
    }
    // `ANYBODY` is in the audience, and came first.
    let rest = groups.remove(0);
    groups.sort_by_key(|group| match (group.standing.tone, group.standing.reach) {
        (Tone::Closed, _) => 0,
        (Tone::Limited, _) => 1,
        (Tone::Asked, _) => 2,
        (Tone::Unknown, _) => 3,
        (Tone::Open, Reach::Open) => 4,
        (Tone::Open, _) => 5,
    });
    (groups, rest)
}
