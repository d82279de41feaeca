//! Every known crawler, in a table for each purpose.

use std::collections::HashMap;
use std::rc::Rc;

use askama::Template;
use foldhash::fast::RandomState;
use strum::IntoEnumIterator;

use super::words::gist_and_detail;
use crate::checker::answer::{Readings, Standing};
use crate::crawlers::{Crawler, Purpose};
use crate::policy::{Audience, Policy, Treatment};

#[derive(Template)]
#[template(path = "web/crawlers.html")]
pub struct Crawlers<'a> {
    tables: Vec<PurposeTable<'a>>,
}

struct PurposeTable<'a> {
    purpose: Purpose,
    rows: Vec<(&'a Crawler, Rc<Answer>)>,
}

/// Most crawlers get the same answer from the same line, so it is worded once for all of them.
struct Answer {
    standing: Standing,
    html: String,
}

#[derive(Template)]
#[template(
    source = r#"{% import "web/macros.html" as m %}{{ m::standing_cells(standing, standing.evidence()) }}"#,
    ext = "html"
)]
struct Cells<'a> {
    standing: &'a Standing,
}

impl<'a> Crawlers<'a> {
    pub fn of(policy: &Policy, audience: &'a Audience) -> Self {
        let (readings, mut answers) =
            (Readings::new(policy, audience, &[]), HashMap::with_hasher(RandomState::default()));
        let mut answer = |its: Treatment| {
            let key = (its.set, its.crawler.may_ignore, its.scope, its.agent_lines().next());
            Rc::clone(answers.entry(key).or_insert_with(|| {
                let standing = Standing::of(&readings, &its);
                Rc::new(Answer { html: Cells { standing: &standing }.to_string(), standing })
            }))
        };
        let table = |purpose| {
            let all = audience.crawlers().iter().zip(readings.answer.iter());
            let rows = all.filter(|(crawler, _)| crawler.purpose == purpose && !crawler.retired);
            let rows: Vec<_> = rows.map(|(crawler, its)| (crawler, answer(its))).collect();
            (!rows.is_empty()).then_some(PurposeTable { purpose, rows })
        };
        Self { tables: Purpose::iter().filter_map(table).collect() }
    }

    pub fn cited_lines(&self) -> impl Iterator<Item = usize> {
        let rows = self.tables.iter().flat_map(|table| &table.rows);
        rows.filter_map(|(_, answer)| answer.standing.line)
    }
}

impl PurposeTable<'_> {
    fn kept_out(&self) -> usize {
        self.rows.iter().filter(|(_, answer)| answer.standing.reach.is_mostly_closed()).count()
    }
}
