//! What the report says, one file for each section.

mod breakdowns;
mod funnel;
mod headline;
mod method;
mod opening;
mod provenance;
mod values;

use super::findings::Findings;
use crate::document::Document;
pub use provenance::{describe, notices};

/// The tables and charts that `--no-effects` leaves out.
pub const OPTIONAL: &[&str] = &[];

pub fn document(findings: &Findings) -> Document {
    let mut sections = vec![funnel::section(findings), headline::section(findings)];
    if findings.counts().illegal > 0 {
        sections.push(values::section(findings));
    }
    if findings.counts().with_user_agent > 0 {
        sections.push(breakdowns::section(findings));
    }
    sections.push(method::section(findings));
    Document {
        title: "User-agent lines that do not say what they mean".to_owned(),
        kicker: describe(&findings.manifest, findings.counts().sites),
        notices: notices(&findings.manifest, &findings.census),
        opening: opening::blocks(findings),
        sections,
    }
}
