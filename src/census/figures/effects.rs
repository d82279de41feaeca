//! The sites where a cut, or the choice of parser, changes some crawler's verdict on one path.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::{EnumCount, IntoStaticStr, VariantArray};

use super::Merge;
use crate::census::analysis::{CrawlerTable, Questions};
use crate::policy::Reading;
use crate::robots::{Access, Dialect};

/// The keys of `effects` in summary.json, which docs/method.md defines.
#[derive(Debug, Clone, Copy, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    CutChanges,
    CutChangesAi,
    CutLetsIn,
    CutShutsOut,
    CutChangesAnyName,
    ParsersDisagree,
    ParsersDisagreeAi,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct EffectCounts {
    effects: [u64; Effect::COUNT],
    differs_from_google: [u64; Dialect::ALL.len()],
}

impl EffectCounts {
    /// Counts one site whose file was read.
    pub fn add(&mut self, table: &CrawlerTable, questions: &Questions) {
        let mut site = Self::default();
        site.effects[Effect::CutChangesAnyName as usize] = table.cut_changes_own_name.into();
        let own =
            || table.own(questions).map(|(_, crawler, facts)| (facts, crawler.purpose.is_ai()));
        let has_unnamed = own().count() < questions.crawlers().len();
        let has_unnamed_ai = own().filter(|(_, is_ai)| *is_ai).count() < questions.ai_crawlers;
        for (facts, is_ai) in own().chain(has_unnamed.then_some((table.unnamed, has_unnamed_ai))) {
            let (is_changed, is_disputed) = (facts.cut_changes(), facts.parsers_disagree());
            if !is_changed && !is_disputed {
                continue;
            }
            let meant = facts.access(Reading::Asked);
            for (&effect, sites) in Effect::VARIANTS.iter().zip(&mut site.effects) {
                *sites |= u64::from(match effect {
                    Effect::CutChanges | Effect::CutChangesAnyName => is_changed,
                    Effect::CutChangesAi => is_changed && is_ai,
                    Effect::CutLetsIn => is_changed && meant == Access::Deny,
                    Effect::CutShutsOut => is_changed && meant == Access::Allow,
                    Effect::ParsersDisagree => is_disputed,
                    Effect::ParsersDisagreeAi => is_disputed && is_ai,
                });
            }
            for (dialect, sites) in Dialect::ALL.into_iter().zip(&mut site.differs_from_google) {
                *sites |= u64::from(facts.differs_from_google(dialect));
            }
        }
        let sums = self.effects.iter_mut().chain(&mut self.differs_from_google);
        let more = site.effects.into_iter().chain(site.differs_from_google);
        sums.zip(more).for_each(|(sum, more)| *sum += more);
    }

    pub fn sites(&self, effect: Effect) -> u64 {
        self.effects[effect as usize]
    }

    pub fn differs_from_google(&self, dialect: Dialect) -> u64 {
        self.differs_from_google[dialect as usize]
    }
}

impl Merge for EffectCounts {
    fn merge_in(&mut self, other: Self) -> Result<()> {
        self.effects.merge_in(other.effects)?;
        self.differs_from_google.merge_in(other.differs_from_google)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_are_counted_by_what_the_cut_does() {
        let (questions, mut counts) = (Questions::default(), EffectCounts::default());
        for text in [
            "User-agent: Googlebot Pictures\nDisallow: /\n",
            "User-agent: AI2Bot\nDisallow: /\n",
            "User-agent: Some Downloader\nDisallow: /\n",
            "User-agent: AI2Bot\nUser-agent: *\nDisallow: /\n",
            "",
        ] {
            let policy = questions.policy(text.as_bytes());
            counts.add(&questions.crawler_table(&policy), &questions);
        }
        use Effect::*;
        let effects = [CutChanges, CutChangesAi, CutLetsIn, CutShutsOut, CutChangesAnyName];
        assert_eq!(effects.map(|effect| counts.sites(effect)), [2, 1, 1, 1, 3]);
    }
}
