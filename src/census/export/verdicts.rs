//! The table `verdicts`: what each file means for each crawler.

use anyhow::Result;

use super::schema::Cell::{self, Boolean, Text, Word};
use super::schema::{SITE_KEY, Type};
use super::table::{Schema, Table};
use crate::census::analysis::{CrawlerFacts, CrawlerTable, Questions};
use crate::crawlers::Crawler;
use crate::policy::Reading;
use crate::robots::{Dialect, Scope};

pub const VERDICTS: Schema = Schema {
    name: "verdicts",
    key: &[SITE_KEY],
    cycle: &[("crawler", Type::Text), ("operator", Type::Text), ("purpose", Type::Text)],
    rest: &[
        ("listed", Type::Boolean),
        ("named", Type::Boolean),
        ("meant", Type::Text),
        ("cut_changes", Type::Boolean),
        ("parsers_disagree", Type::Boolean),
        ("google", Type::Text),
        ("urllib", Type::Text),
        ("urllib_new", Type::Text),
        ("protego", Type::Text),
        ("robots_parser", Type::Text),
        ("crawler_commons", Type::Text),
        ("texting_robots", Type::Text),
        ("answer", Type::Text),
        ("meant_reach", Type::Text),
        ("answer_reach", Type::Text),
        ("google_reach", Type::Text),
        ("urllib_reach", Type::Text),
        ("urllib_new_reach", Type::Text),
        ("protego_reach", Type::Text),
        ("robots_parser_reach", Type::Text),
        ("crawler_commons_reach", Type::Text),
        ("texting_robots_reach", Type::Text),
        ("path", Type::Text),
    ],
    varied: &[],
};

/// The cells that every site has for each crawler.
pub fn cycle(questions: &Questions) -> Vec<Vec<Cell<'_>>> {
    fn cells(crawler: &Crawler) -> Vec<Cell<'_>> {
        vec![Text(&crawler.name), Text(&crawler.operator), Text(crawler.purpose.name())]
    }
    questions.crawlers().iter().map(cells).collect()
}

/// Adds one site's rows. Neighbours in the catalogue mostly fare alike, and then share a run.
pub fn push(
    verdicts: &mut impl Table,
    key: &[Cell],
    crawlers: &CrawlerTable,
    questions: &Questions,
) -> Result<()> {
    let path = questions.target.path();
    verdicts.push_kinds(key, crawlers.runs(questions), |facts| cells(facts, path))
}

fn cells(facts: CrawlerFacts, path: &str) -> [Cell<'_>; VERDICTS.rest.len()] {
    let verdict = |reading| Word(facts.access(reading).into());
    let reach = |reading| Word(facts.reach(reading).into());
    let [google, urllib, urllib_new, protego, robots_parser, crawler_commons, texting_robots] =
        Dialect::ALL.map(Reading::Dialect);
    [
        Boolean(facts.is_listed()),
        Boolean(facts.scope(google) == Scope::Named),
        verdict(Reading::Asked),
        Boolean(facts.cut_changes()),
        Boolean(facts.parsers_disagree()),
        verdict(google),
        verdict(urllib),
        verdict(urllib_new),
        verdict(protego),
        verdict(robots_parser),
        verdict(crawler_commons),
        verdict(texting_robots),
        verdict(Reading::Answer),
        reach(Reading::Asked),
        reach(Reading::Answer),
        reach(google),
        reach(urllib),
        reach(urllib_new),
        reach(protego),
        reach(robots_parser),
        reach(crawler_commons),
        reach(texting_robots),
        Text(path),
    ]
}
