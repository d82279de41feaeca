//! What one body says, worked out once for all the sites that serve it. No I/O.

mod collisions;
mod crawlers;
mod directives;
mod questions;
mod sets;

use crate::evidence::capture::Extent;
use crate::evidence::sites::BodyFacts;
use crate::evidence::store::Footprint;
use crate::lint::managed_blocks;
use crate::policy::Policy;
pub use crawlers::{CrawlerFacts, CrawlerTable, READINGS, reading_place};
pub use directives::Directives;
pub use questions::Questions;

/// Parts the two values of a collision, neither of which can hold it.
pub const PAIR_SEPARATOR: u8 = b'\n';
/// What the allocator and the list spend on one text.
const TEXT_BYTES: usize = 40;

/// All that the census counts of one body.
pub struct Analysis {
    pub facts: BodyFacts,
    /// The illegal values as they are written, each once.
    pub illegal: Vec<Vec<u8>>,
    /// Pairs of values, with [`PAIR_SEPARATOR`] between them.
    pub collisions: Vec<Vec<u8>>,
    /// Who wrote the file's managed blocks.
    pub providers: Vec<String>,
    /// `None` with `--no-effects`, and for a body that is no robots.txt.
    pub policy: Option<PolicyFacts>,
}

/// What a file means.
pub struct PolicyFacts {
    pub crawlers: CrawlerTable,
    /// The names that its User-agent lines were written for, in lower case, each once, without `*`.
    pub names: Vec<String>,
    pub directives: Directives,
    /// The lint rules that it breaks.
    pub findings: Vec<&'static str>,
}

impl Analysis {
    pub fn of(body: &[u8], extent: Extent, questions: &Questions) -> Self {
        let (facts, text) = (BodyFacts::of(body, extent), BodyFacts::text(body, extent));
        let illegal = facts.distinct_values(|reason| reason.class().is_illegal());
        let illegal = illegal.into_iter().map(<[u8]>::to_vec).collect();
        let policy = questions.policy(text);
        let collisions = match facts.lines.in_name {
            0 => Vec::new(),
            _ => collisions::pairs(&policy),
        };
        let providers = distinct(managed_blocks(text).into_iter().map(|block| block.provider));
        let policy = (questions.effects && facts.is_file())
            .then(|| PolicyFacts::of(&policy, body, extent, questions));
        Self { facts, illegal, collisions, providers, policy }
    }
}

impl PolicyFacts {
    fn of(policy: &Policy, body: &[u8], extent: Extent, questions: &Questions) -> Self {
        let names = policy.meant_names().filter(|name| !matches!(&**name, "" | "*"));
        Self {
            crawlers: questions.crawler_table(policy),
            names: distinct(names.map(|name| name.to_ascii_lowercase())),
            directives: Directives::of(policy),
            findings: questions.linter().broken_rules(policy, body, extent == Extent::Truncated),
        }
    }

    fn bytes(&self) -> usize {
        self.crawlers.bytes()
            + size_of_val(&*self.findings)
            + text_bytes(&self.names)
            + text_bytes(&self.directives.other_keys)
    }
}

impl Footprint for Analysis {
    fn footprint(&self) -> usize {
        size_of::<Self>()
            + self.facts.bytes()
            + text_bytes(&self.illegal)
            + text_bytes(&self.collisions)
            + text_bytes(&self.providers)
            + self.policy.as_ref().map_or(0, PolicyFacts::bytes)
    }
}

fn text_bytes(texts: &[impl AsRef<[u8]>]) -> usize {
    texts.iter().map(|text| text.as_ref().len() + TEXT_BYTES).sum()
}

/// Each item once, in order.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
