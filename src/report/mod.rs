//! A survey's derived files, all written in one pass over its store.

mod findings;
mod listings;
mod published;
mod sections;
mod summary;

use anyhow::Result;

use crate::analysis::{BodyFacts, KeptBody, SiteRow};
use crate::document;
use crate::store::{Claim, Footprint, Order, Record, Store};
use findings::Findings;
pub use sections::{counts_table, describe, notices};
pub use summary::Summary;

/// Every name that a report takes in a survey's folder.
pub const FILES: &[&str] = &[
    listings::SITES,
    listings::AGENTS,
    listings::VALUES,
    summary::CSV,
    summary::JSON,
    document::HTML,
    document::MARKDOWN,
    document::TABLES,
    document::CHARTS,
];

/// Rewrites the derived files from `store`. Each appears whole or not at all.
pub fn write(store: &Store, claim: &Claim, effects: bool) -> Result<Summary> {
    let folder = claim.folder();
    let findings = store.snapshot(|| Findings::gather(store, folder, effects))?;
    let document = sections::document(&findings);
    summary::write(folder, &findings, &document)?;
    document.write(folder, sections::OPTIONAL)?;
    Ok(Summary { tally: findings.census.tally, notices: document.notices })
}

/// A record as a row. `facts` are those of its body.
pub fn site_row<'a>(record: &'a Record, facts: Option<&'a BodyFacts>) -> SiteRow<'a> {
    let body = record.body.zip(facts).map(|(body, facts)| KeptBody {
        sha256: body.sha256,
        size: body.size,
        extent: body.extent,
        facts,
    });
    SiteRow::new(&record.site, &record.ending, body)
}

/// Calls `visit` with every listed site's row.
pub fn rows(
    store: &Store,
    order: Order,
    mut visit: impl FnMut(&Record, &SiteRow) -> Result<()>,
) -> Result<()> {
    let analyse = |body: Vec<u8>, extent| BodyFacts::of(&body, extent);
    store.walk(order, analyse, |record, facts| visit(record, &site_row(record, facts)))
}

impl Footprint for BodyFacts {
    fn footprint(&self) -> usize {
        self.bytes()
    }
}
