//! The page: its form, and the result above it.

use std::borrow::Cow;
use std::cmp::Reverse;

use askama::Template;
use bstr::ByteSlice;
use strum::IntoEnumIterator;

use super::input::{Question, Subject};
use super::listing::Listing;
use super::refusal::Refusal;
use super::site::Fetched;
use super::summary::{Summary, is_not_robots, sentence};
use crate::lint::words::parsers;
use crate::lint::{CrawlerReach, Finding, Fixed, Linter, Purpose, Reach, Review};
use crate::robots::{Dialect, Robots, Scope, Verdict, whole_lines};

/// For findings and for changes: more would only slow the browser down.
const LONGEST_LIST: usize = 200;
/// The catalogue starts with the best known. These are shown even if the file does not name them.
const PROMINENT_CRAWLERS: usize = 4;
const REACHES: [Reach; 4] = [Reach::Allowed, Reach::Partly, Reach::Blocked, Reach::Error];

#[derive(Template)]
#[template(path = "web/page.html")]
struct Page<'a> {
    url: &'a str,
    /// For the text area.
    text: Cow<'a, str>,
    refusal: Option<&'a str>,
    result: Option<Checked<'a>>,
}

struct Checked<'a> {
    summary: Summary,
    fetch: Option<&'a Fetched>,
    listing: Listing,
    findings: Vec<&'a Finding>,
    findings_left_out: usize,
    fix: Option<Fixed>,
    /// Empty if the site's rules are unknown.
    sections: Vec<Section<'a>>,
    question: &'a Question,
    trial: Vec<(Dialect, Verdict)>,
    subject: &'a Subject,
}

/// The crawlers of one purpose, by operator.
struct Section<'a> {
    label: &'static str,
    counts: Vec<(Reach, usize)>,
    first: Vec<CrawlerReach<'a>>,
    rest: Vec<CrawlerReach<'a>>,
}

pub fn form(url: &str, refusal: Option<&Refusal>) -> Result<String, Refusal> {
    let refusal = refusal.map(|refusal| refusal.message.as_str());
    Page { url, text: "".into(), refusal, result: None }.render().map_err(Refusal::our_fault)
}

pub fn result(
    linter: &Linter,
    subject: &Subject,
    url: &str,
    question: &Question,
) -> Result<String, Refusal> {
    let review = subject.review(linter);
    let result = Checked::new(linter, subject, &review, question);
    let text =
        if result.listing.rows.is_empty() { "".into() } else { subject.bytes().to_str_lossy() };
    Page { url, text, refusal: None, result: Some(result) }.render().map_err(Refusal::our_fault)
}

impl<'a> Checked<'a> {
    fn new(
        linter: &Linter,
        subject: &'a Subject,
        review: &'a Review,
        question: &'a Question,
    ) -> Self {
        let fetch = subject.fetched();
        let unknown = fetch.and_then(Fetched::unknown);
        let crawlers = if unknown.is_some() { Vec::new() } else { review.crawlers() };
        let summary = match unknown {
            Some(meaning) => Summary::unknown(&meaning.message),
            None => Summary::of(review, &crawlers, fetch),
        };
        let mut findings: Vec<&Finding> = review.findings.iter().collect();
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings.truncate(LONGEST_LIST);

        let text = whole_lines(subject.bytes(), subject.is_truncated());
        let trial = if unknown.is_some() { Vec::new() } else { trial(text, question) };
        let tried = trial.iter().flat_map(|(_, verdict)| [verdict.agent_line, verdict.rule_line]);
        let cited = crawlers.iter().map(CrawlerReach::line).chain(tried).flatten();
        // Showing whatever a redirect leads to would make this a proxy for any page.
        let is_other_page =
            fetch.is_some() && review.agents.is_empty() && is_not_robots(&review.findings);
        let listing =
            if is_other_page { Listing::default() } else { Listing::new(text, &findings, cited) };

        // A fix of only the start of a file would lose the rest.
        let may_fix = review.findings.iter().any(Finding::has_fix) && !subject.is_truncated();
        let fix = may_fix.then(|| linter.fix(text));
        Self {
            summary,
            fetch,
            listing,
            findings_left_out: review.findings.len() - findings.len(),
            findings,
            fix: fix.filter(|fix| !fix.applied.is_empty() || !fix.refused.is_empty()),
            sections: Purpose::iter()
                .filter_map(|purpose| Section::of(purpose, &crawlers))
                .collect(),
            question,
            trial,
            subject,
        }
    }

    fn shows(&self, line: &usize) -> bool {
        self.listing.shows(*line)
    }
}

fn trial(text: &[u8], Question { agent, path }: &Question) -> Vec<(Dialect, Verdict)> {
    let is_whole = path.starts_with('/') || path.contains("://");
    let url = if is_whole { path.clone() } else { format!("/{path}") };
    let dialects = Dialect::ALL.into_iter().filter(|_| !agent.is_empty());
    dialects.map(|dialect| (dialect, Robots::parse(text, dialect).verdict(agent, &url))).collect()
}

impl<'a> Section<'a> {
    fn of(purpose: Purpose, crawlers: &[CrawlerReach<'a>]) -> Option<Self> {
        let rows = || crawlers.iter().filter(|row| row.crawler.purpose == purpose);
        let count = |reach| (reach, rows().filter(|row| row.reach() == reach).count());
        let counts = REACHES.map(count).into_iter().filter(|&(_, count)| count > 0).collect();
        let (mut first, mut rest) = (Vec::new(), Vec::new());
        for (place, row) in rows().enumerate() {
            let is_named = row.homes.iter().any(|home| home.scope == Scope::Named);
            if place < PROMINENT_CRAWLERS || is_named { &mut first } else { &mut rest }
                .push(row.clone());
        }
        (!first.is_empty()).then(|| Self { label: purpose.label(), counts, first, rest })
    }
}

/// Each answer other than the row's, with the parsers that give it.
fn dissent(row: &CrawlerReach) -> Vec<(Reach, String)> {
    let camp = |reach| {
        let camp = row.dissent().filter(|&(_, other)| other == reach).map(|(dialect, _)| dialect);
        let camp: Vec<Dialect> = camp.collect();
        (!camp.is_empty()).then(|| (reach, parsers(&camp)))
    };
    REACHES.into_iter().filter_map(camp).collect()
}
