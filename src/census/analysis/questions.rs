//! What is asked of every file: which crawlers, and which path.

use std::sync::Mutex;

use super::CrawlerTable;
use super::sets::Sets;
use crate::census::groups::Groups;
use crate::crawlers::{Catalogue, Crawler};
use crate::lint::{Config, Linter};
use crate::policy::{Audience, Policy};
use crate::robots::{Target, gist};
use crate::support::recent::Recent;
use crate::support::sync::lock;

/// Site builders give many sites one file but for its sitemap, and such files are short.
const REMEMBERED_TABLES: usize = 512;
const LONGEST_REMEMBERED: usize = 8 << 10;

/// Prepared once for any number of files.
pub struct Questions {
    /// The crawlers, and after them `*`, which stands for any that a file does not name.
    audience: Audience,
    linter: Linter,
    /// The crawlers, if the user named them.
    pub only: Option<Audience>,
    pub sets: Sets,
    /// The path that verdicts are about. Reach is about the whole site.
    pub target: Target,
    /// False if only the User-agent values are counted.
    pub effects: bool,
    pub groups: Option<Groups>,
    /// How many of the crawlers serve AI.
    pub ai_crawlers: usize,
    /// The flags that ask these questions, without local paths. Empty for the default ones.
    pub flags: String,
    /// By the [`gist`] of a file.
    tables: Mutex<Recent<Vec<u8>, CrawlerTable>>,
}

impl Questions {
    /// Asks about `agents`, or if there are none, about every crawler of the catalogue.
    pub fn new(catalogue: Option<Catalogue>, agents: &[String], target: Target) -> Self {
        let linter = Linter::new(Config::default(), catalogue);
        let known = linter.audience();
        let asked = match agents {
            [] => known.clone(),
            _ => known.only([""; 0]).and(agents),
        };
        let names = asked.crawlers().iter().map(|crawler| crawler.name.as_str());
        let audience = known.only(names.chain(["*"]));
        Self {
            sets: Sets::of(asked.crawlers()),
            ai_crawlers: asked.crawlers().iter().filter(|crawler| crawler.purpose.is_ai()).count(),
            audience,
            linter,
            target,
            effects: true,
            groups: None,
            flags: String::new(),
            tables: Mutex::new(Recent::new(REMEMBERED_TABLES)),
            only: (!agents.is_empty()).then_some(asked),
        }
    }

    /// The crawlers, in the order of every table.
    pub fn crawlers(&self) -> &[Crawler] {
        self.audience.crawlers().split_last().map_or(&[], |(_, crawlers)| crawlers)
    }

    /// The places of a [`super::CrawlerTable`]: one for each crawler, and two for each set.
    pub fn places(&self) -> usize {
        self.crawlers().len() + 2 * self.sets.list.len()
    }

    /// It may know more crawlers than are asked about.
    pub fn catalogue(&self) -> &Catalogue {
        self.audience.catalogue()
    }

    pub fn linter(&self) -> &Linter {
        &self.linter
    }

    /// `text` is the part of a body that counts.
    pub fn policy<'a>(&'a self, text: &'a [u8]) -> Policy<'a> {
        Policy::new(text, &self.audience)
    }

    /// What a file means for the crawlers. `policy` is new from [`Self::policy`].
    pub fn crawler_table(&self, policy: &Policy) -> CrawlerTable {
        if policy.text().len() > LONGEST_REMEMBERED {
            return CrawlerTable::of(policy, self);
        }
        let gist = gist(policy.text());
        let known = lock(&self.tables).get(&gist).cloned();
        let table = known.unwrap_or_else(|| CrawlerTable::of(policy, self));
        lock(&self.tables).get_or_insert_with(gist, || table).clone()
    }
}

impl Default for Questions {
    fn default() -> Self {
        Self::new(None, &[], Target::new("/"))
    }
}
