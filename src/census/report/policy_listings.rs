//! The files that say, for each site, how far the crawlers get and which lint rules it breaks.

use std::path::Path;

use anyhow::Result;

use crate::census::analysis::{PolicyFacts, Questions};
use crate::census::document::{CsvFile, remove_if_there};
use crate::evidence::capture::Site;
use crate::policy::Reading;

pub const REACH: &str = "reach.csv";
pub const FINDINGS: &str = "findings.csv";

pub struct PolicyListings {
    reach: CsvFile,
    findings: CsvFile,
}

impl PolicyListings {
    /// With `--no-effects` there are none, and those of an earlier report are removed.
    pub fn create(folder: &Path, questions: &Questions) -> Result<Option<Self>> {
        let (reach, findings) = (folder.join(REACH), folder.join(FINDINGS));
        if !questions.effects {
            return [reach, findings]
                .iter()
                .try_for_each(|path| remove_if_there(path))
                .map(|()| None);
        }
        Ok(Some(Self {
            reach: CsvFile::create(&reach, "rank,domain,crawler,asked,answer,let_in")?,
            findings: CsvFile::create(&findings, "rank,domain,rule")?,
        }))
    }

    pub fn add(&mut self, site: &Site, policy: &PolicyFacts, questions: &Questions) -> Result<()> {
        let (table, host) = (&policy.crawlers, site.host.as_str());
        let listed = table.own(questions).filter(|(.., facts)| facts.is_listed());
        let listed = listed.map(|(_, crawler, facts)| (crawler.name.as_str(), facts));
        for (name, facts) in [("*", table.unnamed)].into_iter().chain(listed) {
            let file = self.reach.number(site.rank).text(host).text(name);
            file.code(facts.reach(Reading::Asked).into()).code(facts.reach(Reading::Answer).into());
            file.code(if facts.is_let_in() { "true" } else { "false" }).end_row()?;
        }
        let mut rules = policy.findings.iter();
        rules.try_for_each(|rule| self.findings.number(site.rank).text(host).code(rule).end_row())
    }

    pub fn commit(self) -> Result<()> {
        [self.reach, self.findings].into_iter().try_for_each(CsvFile::commit)
    }
}
