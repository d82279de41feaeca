//! What matters about a file, in a headline and a sentence or two.

use std::collections::BTreeSet;

use super::site::Fetched;
use crate::lint::words::{clipped, count, list, some_of};
use crate::lint::{Agent, Class, CrawlerReach, Finding, Reach, Review, Severity};

const QUOTED_NAME: usize = 40;
const NAMED_LINES: usize = 4;

pub struct Summary {
    /// The gravest finding, if any.
    pub severity: Option<Severity>,
    pub headline: String,
    pub sentences: Vec<String>,
}

impl Summary {
    /// For a fetch that left the site's rules unknown.
    pub fn unknown(cause: &str) -> Self {
        let headline = "The site’s robots.txt could not be read".to_owned();
        Self { severity: Some(Severity::Error), headline, sentences: vec![sentence(cause)] }
    }

    pub fn of(review: &Review, crawlers: &[CrawlerReach], fetched: Option<&Fetched>) -> Self {
        let worst = review.findings.iter().rev().max_by_key(|finding| finding.severity);
        let severity = worst.map(|finding| finding.severity);
        let grave = review.findings.iter().filter(|finding| Some(finding.severity) == severity);
        let lines: BTreeSet<usize> =
            grave.filter(|finding| finding.span.is_some()).map(|finding| finding.line).collect();
        let headline = match severity {
            _ if fetched.is_some_and(|fetched| fetched.missing.is_some()) => {
                "The site has no robots.txt".to_owned()
            }
            _ if is_not_robots(&review.findings) => "This is not a robots.txt".to_owned(),
            None | Some(Severity::Note) => "No problems found".to_owned(),
            Some(_) if lines.is_empty() => "The file needs attention".to_owned(),
            Some(Severity::Error) if lines.len() == 1 => {
                format!("Line {} does not do what it says", list(&lines, 1))
            }
            Some(Severity::Error) => {
                format!("Lines {} do not do what they say", list(&lines, NAMED_LINES))
            }
            Some(Severity::Warning) => {
                let noun = if lines.len() == 1 { "Line" } else { "Lines" };
                format!("{noun} {} may not work as meant", list(&lines, NAMED_LINES))
            }
        };
        let worst = worst.filter(|finding| finding.severity > Severity::Note);
        let cuts = cut_names(&review.agents, &lines);
        let problem = cuts.or_else(|| worst.map(|finding| sentence(&finding.message)));
        Self {
            severity,
            headline,
            sentences: problem.into_iter().chain([reach(crawlers)]).collect(),
        }
    }
}

pub fn is_not_robots(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.rule == "not-robots")
}

/// A message of the linter's with a capital and a full stop.
pub fn sentence(message: &str) -> String {
    let mut sentence = message.to_owned();
    // A parser's name keeps its case.
    let first_word = message.split([' ', ',', '\'']).next().unwrap_or_default();
    if first_word.parse::<crate::robots::Dialect>().is_err()
        && let Some(first) = sentence.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '?']) {
        sentence.push('.');
    }
    sentence
}

fn cut_names(agents: &[Agent], lines: &BTreeSet<usize>) -> Option<String> {
    let is_cut = |agent: &&Agent| {
        matches!(agent.class, Class::InName | Class::Empty)
            && !agent.value.is_empty()
            && lines.contains(&agent.line)
    };
    let reading = |agent: &Agent| {
        let [value, token] =
            [&agent.value, &agent.token].map(|t| clipped(t.as_bytes(), QUOTED_NAME));
        if token.is_empty() {
            format!("`{value}` as nothing")
        } else {
            format!("`{value}` as `{token}`")
        }
    };
    let readings = some_of(agents.iter().filter(is_cut).map(reading));
    (!readings.is_empty())
        .then(|| format!("Google’s parser cuts names short: it reads {readings}."))
}

fn reach(crawlers: &[CrawlerReach]) -> String {
    let is_blocked = |row: &&CrawlerReach| matches!(row.reach(), Reach::Blocked | Reach::Error);
    let (blocked, open): (Vec<_>, Vec<_>) = crawlers.iter().partition(is_blocked);
    let names = |rows: &[&CrawlerReach]| some_of(rows.iter().map(|row| &row.crawler.name));
    let known = format!("{} known crawlers that feed AI answers", crawlers.len());
    let partly = open.iter().filter(|row| row.reach() == Reach::Partly).count();
    let extent = match partly {
        0 => String::new(),
        _ if partly == open.len() => "parts of ".to_owned(),
        _ => "all or parts of ".to_owned(),
    };
    let mut text = match (blocked.len(), open.len()) {
        (0, _) => format!("All {known} can reach {extent}the site."),
        (_, 0) => format!("All {known} are blocked."),
        (shut, through) if through < shut => {
            format!("Of {known}, only {} can reach {extent}the site.", names(&open))
        }
        (shut, through) => format!(
            "Of {known}, {through} can reach {extent}the site; {} {} blocked.",
            names(&blocked),
            if shut == 1 { "is" } else { "are" }
        ),
    };
    let disputed = crawlers.iter().filter(|row| row.dissent().next().is_some()).count();
    if disputed > 0 {
        text += &format!(" Parsers disagree about {}.", count(disputed, "crawler"));
    }
    text
}
