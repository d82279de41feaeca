//! The dataset's tables, filled in one pass over a store.

use std::collections::HashSet;
use std::iter::once;

use anyhow::Result;

use super::rules::{Directive, RULES};
use super::schema::Cell::{self, Binary, Decimal, Hash, Integer, Null, Text, Word};
use super::schema::{self, AGENT, SITE, SITE_KEY, Type};
use super::table::{Run, Schema, Table};
use super::verdicts::{self, VERDICTS};
use crate::census::analysis::{CrawlerTable, Questions};
use crate::census::groups::Groups;
use crate::evidence::capture::Extent;
use crate::evidence::sites::{BodyFacts, Outcome, SiteRow, site_row};
use crate::evidence::store::{BodyRef, Footprint, Order, Store};
use crate::lint::Headline;
use crate::support::atomic::AtomicFile;

pub const ALL: [Schema; 7] = [SITES, AGENTS, VERDICTS, RULES, FINDINGS, GROUPS, BODIES];

const SITES: Schema = Schema {
    name: "sites",
    key: &[SITE_KEY, SITE],
    cycle: &[],
    rest: &[("registrable_domain", Type::Text), ("tld", Type::Text)],
    varied: &["final_url"],
};

const AGENTS: Schema =
    Schema { name: "agents", key: &[SITE_KEY], cycle: &[], rest: AGENT, varied: &[] };

const FINDINGS: Schema = Schema {
    name: "findings",
    key: &[SITE_KEY],
    cycle: &[],
    rest: &[
        ("line", Type::Integer),
        ("rule", Type::Text),
        ("severity", Type::Text),
        ("message", Type::Text),
    ],
    varied: &[],
};

const GROUPS: Schema = Schema {
    name: "groups",
    key: &[SITE_KEY],
    cycle: &[],
    rest: &[("heading", Type::Text), ("category", Type::Text), ("weight", Type::Decimal)],
    varied: &[],
};

const BODIES: Schema = Schema {
    name: "bodies",
    key: &[],
    cycle: &[],
    rest: &[
        ("body_sha256", Type::Text),
        ("bytes", Type::Integer),
        ("text", Type::Text),
        ("raw", Type::Binary),
    ],
    varied: &["text", "raw"],
};

/// What the tables say about one body.
struct Contents {
    /// Empty if no table quotes from it.
    body: Vec<u8>,
    facts: BodyFacts,
    meaning: Option<Meaning>,
}

struct Meaning {
    crawlers: CrawlerTable,
    directives: Vec<Directive>,
    findings: Vec<Headline>,
}

impl Contents {
    fn of(body: Vec<u8>, extent: Extent, questions: &Questions, wants_body: bool) -> Self {
        let facts = BodyFacts::of(&body, extent);
        let meaning = (questions.effects && facts.is_file()).then(|| {
            let policy = questions.policy(BodyFacts::text(&body, extent));
            Meaning {
                crawlers: questions.crawler_table(&policy),
                directives: Directive::all_of(&policy),
                findings: questions.linter().headlines(&policy, &body, extent == Extent::Truncated),
            }
        });
        let body = if wants_body || meaning.is_some() { body } else { Vec::new() };
        Self { body, facts, meaning }
    }
}

impl Footprint for Contents {
    fn footprint(&self) -> usize {
        let finding = |one: &Headline| size_of_val(one) + one.message.len();
        let meaning = self.meaning.as_ref().map_or(0, |meaning| {
            meaning.crawlers.bytes()
                + size_of_val(&*meaning.directives)
                + meaning.findings.iter().map(finding).sum::<usize>()
        });
        size_of::<Self>() + self.body.len() + self.facts.bytes() + meaning
    }
}

/// Writes the tables of `store`, each to the file that `create` gives for its name. No file
/// appears until all are written.
pub fn write<T: Table>(
    store: &Store,
    questions: &Questions,
    wants_bodies: bool,
    mut create: impl FnMut(&str) -> Result<AtomicFile>,
) -> Result<()> {
    let manifest = serde_json::to_string(&store.manifest()?)?;
    let mut open = |schema: Schema, cycle: &[Vec<Cell>]| {
        T::create(create(schema.name)?, schema, cycle, &manifest)
    };
    let (mut sites, mut agents) = (open(SITES, &[])?, open(AGENTS, &[])?);
    let mut census = None;
    if questions.effects {
        let verdicts = open(VERDICTS, &verdicts::cycle(questions))?;
        census = Some([verdicts, open(RULES, &[])?, open(FINDINGS, &[])?]);
    }
    let mut groups = questions.groups.is_some().then(|| open(GROUPS, &[])).transpose()?;
    let mut bodies = wants_bodies.then(|| open(BODIES, &[])).transpose()?;
    let mut bodies_written = HashSet::new();
    let analyse = |body, extent| Contents::of(body, extent, questions, wants_bodies);
    store.walk(Order::Rank, analyse, |record, contents| {
        let row = site_row(record, contents.map(|contents| &contents.facts));
        let key = schema::site_key(&row);
        push_site(&mut sites, &row)?;
        agents.push(&key, row.agents().map(|agent| (schema::agent(agent), 1)))?;
        if let (Some(table), Some(groups)) = (&mut groups, &questions.groups) {
            push_groups(table, &row, groups)?;
        }
        let Some(Contents { body, meaning, .. }) = contents else { return Ok(()) };
        if let (Some([verdicts, rules, findings]), Some(meaning), Outcome::Ok) =
            (&mut census, meaning, row.outcome)
        {
            verdicts::push(verdicts, &key, &meaning.crawlers, questions)?;
            rules.push(&key, meaning.directives.iter().map(|directive| directive.row(body)))?;
            findings.push(&key, meaning.findings.iter().map(finding_row))?;
        }
        if let (Some(table), Some(stored)) = (&mut bodies, row.body.and(record.body))
            && bodies_written.insert(stored.id)
        {
            push_body(table, stored, body)?;
        }
        Ok(())
    })?;
    let tables = [sites, agents].into_iter().chain(census.into_iter().flatten());
    let tables = tables.chain(groups).chain(bodies);
    tables.map(T::finish).collect::<Result<Vec<_>>>()?.into_iter().try_for_each(AtomicFile::commit)
}

fn push_site(table: &mut impl Table, row: &SiteRow) -> Result<()> {
    let key = [&schema::site_key(row)[..], &schema::site(row, Null)].concat();
    let host = &row.site.host;
    table.push(&key, once(([Text(host.registrable()), host.tld().map_or(Null, Text)], 1)))
}

fn push_groups(table: &mut impl Table, row: &SiteRow, groups: &Groups) -> Result<()> {
    let membership = groups.of(&row.site.host);
    let weight = membership.weight.map_or(Null, Decimal);
    let categories = membership.categories.iter().map(|&place| &groups.categories[place]);
    let rows = categories.map(|one| [Text(&one.column), Text(&one.name), weight]);
    let only_weight = membership.categories.is_empty().then_some([Null, Null, weight]);
    table.push(&schema::site_key(row), rows.chain(only_weight).map(|cells| (cells, 1)))
}

fn finding_row(finding: &Headline) -> Run<'_, { FINDINGS.rest.len() }> {
    let Headline { line, rule, severity, message } = finding;
    ([Integer(*line as u64), Word(rule), Word(severity.into()), Text(message)], 1)
}

fn push_body(table: &mut impl Table, stored: BodyRef, bytes: &[u8]) -> Result<()> {
    let text = bstr::ByteSlice::to_str_lossy(bytes);
    let raw = if text.as_bytes() == bytes { Null } else { Binary(bytes) };
    let cells = [Hash(&stored.sha256), Integer(stored.size as u64), Text(&text), raw];
    table.push(&[], once((cells, 1)))
}
