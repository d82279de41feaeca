//! How far each crawler gets, over many sites.

use std::collections::HashMap;

use anyhow::Result;
use foldhash::fast::RandomState;
use serde::{Deserialize, Serialize};

use super::Merge;
use super::merge::pairs;
use crate::census::analysis::{CrawlerFacts, CrawlerTable, READINGS, reading_place};
use crate::evidence::sites::Share;
use crate::policy::{Reach, Reading};
use crate::robots::{Access, Dialect, Scope};

const REACHES: usize = Reach::Unknown as usize + 1;
/// The place of a crawler that a file does not name.
const UNNAMED: u32 = u32::MAX;

/// The sites, and their weight, with each treatment of each crawler. A crawler's own entries hold
/// only how it differs from an unnamed one, so a site costs little however many crawlers there are.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ReachTally(#[serde(with = "pairs")] HashMap<(u32, CrawlerFacts), [i64; 2], RandomState>);

impl ReachTally {
    pub fn add(&mut self, table: &CrawlerTable, weight: i64) {
        self.count((UNNAMED, table.unnamed), [1, weight]);
        for &(place, facts) in table.others.iter() {
            self.count((place, facts), [1, weight]);
            self.count((place, table.unnamed), [-1, -weight]);
        }
    }

    fn count(&mut self, key: (u32, CrawlerFacts), [sites, weight]: [i64; 2]) {
        let sum = self.0.entry(key).or_default();
        *sum = [sum[0] + sites, sum[1].wrapping_add(weight)];
    }

    /// The counts of each of the first `places`, and after them those of an unnamed crawler.
    pub fn counts(&self, places: usize) -> Vec<CrawlerCounts> {
        let mut unnamed = CrawlerCounts::default();
        let entries = || self.0.iter().map(|(&(place, facts), &sum)| (place, facts, sum));
        for (_, facts, sum) in entries().filter(|(place, ..)| *place == UNNAMED) {
            unnamed.add(facts, sum);
        }
        let mut all = vec![unnamed; places + 1];
        for (place, facts, sum) in entries().filter(|(place, ..)| (*place as usize) < places) {
            all[place as usize].add(facts, sum);
        }
        all
    }
}

impl Merge for ReachTally {
    fn merge_in(&mut self, other: Self) -> Result<()> {
        other.0.into_iter().for_each(|(key, more)| self.count(key, more));
        Ok(())
    }
}

/// Numbers of sites, for one crawler. docs/method.md defines them.
#[derive(Debug, Clone, Default)]
pub struct CrawlerCounts {
    pub sites: u64,
    pub listed: u64,
    pub closed_by_name: u64,
    pub let_in: u64,
    pub meant_blocked: u64,
    pub cut_changes: u64,
    pub parsers_disagree: u64,
    readings: [ReadingCounts; READINGS.len()],
    /// The weight of the sites with each reach, as asked.
    weights: [u64; REACHES],
}

/// Numbers of sites, for one crawler in one reading. All but `reach` are about one path.
#[derive(Debug, Clone, Default, Serialize)]
pub struct ReadingCounts {
    #[serde(skip)]
    reach: [u64; REACHES],
    pub named: u64,
    pub blocked: u64,
    pub missed: u64,
    pub error: u64,
}

impl CrawlerCounts {
    /// A sum may pass below zero on the way, since entries come in no order.
    fn add(&mut self, facts: CrawlerFacts, [sites, weight]: [i64; 2]) {
        let add = |sum: &mut u64, holds: bool| {
            *sum = sum.wrapping_add_signed(if holds { sites } else { 0 });
        };
        let asked = facts.reach(Reading::Asked);
        add(&mut self.sites, true);
        add(&mut self.listed, facts.is_listed());
        add(&mut self.closed_by_name, facts.is_listed() && asked == Reach::Closed);
        add(&mut self.let_in, facts.is_let_in());
        add(&mut self.meant_blocked, facts.is_meant_blocked());
        add(&mut self.cut_changes, facts.cut_changes());
        add(&mut self.parsers_disagree, facts.parsers_disagree());
        for (reading, counts) in READINGS.into_iter().zip(&mut self.readings) {
            let access = facts.access(reading);
            add(&mut counts.reach[facts.reach(reading) as usize], true);
            add(&mut counts.named, facts.scope(reading) == Scope::Named);
            add(&mut counts.blocked, access == Access::Deny);
            add(&mut counts.missed, facts.is_missed(reading));
            add(&mut counts.error, access == Access::Error);
        }
        self.weights[asked as usize] = self.weights[asked as usize].wrapping_add_signed(weight);
    }

    pub fn under(&self, reading: Reading) -> &ReadingCounts {
        &self.readings[reading_place(reading)]
    }

    pub fn with(&self, reading: Reading, reach: Reach) -> u64 {
        self.under(reading).reach[reach as usize]
    }

    /// The share of sites with this reach, as asked.
    pub fn share(&self, reach: Reach) -> Share {
        Share::new(self.with(Reading::Asked, reach), self.sites)
    }

    /// The same by weight, from 0 to 1.
    pub fn weighted(&self, reach: Reach) -> Option<f64> {
        let all = self.weights.iter().map(|&weight| weight as f64).sum::<f64>();
        (all > 0.0).then(|| self.weights[reach as usize] as f64 / all)
    }

    /// The fewest and the most sites with this reach under any parser.
    pub fn range(&self, reach: Reach) -> (u64, u64) {
        let counts = Dialect::ALL.map(|dialect| self.with(Reading::Dialect(dialect), reach));
        counts.into_iter().fold((u64::MAX, 0), |(low, high), n| (low.min(n), high.max(n)))
    }
}
