//! Crawlers taken together, by purpose and by operator.

use strum::IntoEnumIterator;

use super::CrawlerFacts;
use crate::crawlers::{Crawler, Purpose};

/// Crawlers with one purpose or one operator. Retired names are left out.
///
/// A set has two places in a [`super::CrawlerTable`], of which only reach and verdict count.
pub struct Set {
    pub name: String,
    /// `None` for an operator's crawlers.
    pub purpose: Option<Purpose>,
    pub crawlers: u32,
    /// The place of the most restricted member: `closed` there means closed to at least one.
    pub any: usize,
    /// The place of the least restricted member: `closed` there means closed to all.
    pub all: usize,
}

/// A training crawler and a search crawler, by their places in a [`super::CrawlerTable`].
pub struct Pair {
    /// Empty for the first pair, whose `training` stands for any training crawler.
    pub operator: String,
    pub training: usize,
    pub search: usize,
}

pub struct Sets {
    /// Any training crawler with the best known search crawler, and then each operator's best
    /// known of both kinds.
    pub pairs: Vec<Pair>,
    /// Each purpose, and then each operator with two crawlers or more.
    pub list: Vec<Set>,
    /// For each crawler, the places in `list` of its purpose and its operator.
    homes: Vec<[Option<usize>; 2]>,
}

impl Sets {
    pub fn of(crawlers: &[Crawler]) -> Self {
        let mut sets =
            Self { pairs: Vec::new(), list: Vec::new(), homes: vec![[None; 2]; crawlers.len()] };
        let current = || crawlers.iter().enumerate().filter(|(_, crawler)| !crawler.retired);
        for purpose in Purpose::iter() {
            let members = current().filter(|(_, crawler)| crawler.purpose == purpose);
            let members: Vec<_> = members.map(|(place, _)| place).collect();
            if !members.is_empty() {
                sets.add(purpose.name(), Some(purpose), &members);
            }
        }
        let mut run: Vec<_> = current().map(|(place, c)| (&c.operator, place)).collect();
        run.sort_unstable();
        for alike in run.chunk_by(|a, b| a.0 == b.0) {
            if let [(operator, _), _, ..] = alike
                && !operator.is_empty()
            {
                sets.add(operator, None, &alike.iter().map(|row| row.1).collect::<Vec<_>>());
            }
        }
        let first = |wanted: &dyn Fn(&Crawler) -> bool| Some(current().find(|(_, c)| wanted(c))?.0);
        let any = sets.of_purpose(Purpose::Training).zip(first(&|c| c.purpose == Purpose::Search));
        let any =
            any.map(|(set, search)| Pair { operator: String::new(), training: set.any, search });
        sets.pairs.extend(any);
        for (training, Crawler { operator, .. }) in
            current().filter(|(_, c)| c.purpose == Purpose::Training)
        {
            let searches = |c: &Crawler| {
                c.operator == *operator && matches!(c.purpose, Purpose::Search | Purpose::AiSearch)
            };
            if !operator.is_empty() && sets.pairs.iter().all(|pair| pair.operator != *operator) {
                let pair = |search| Pair { operator: operator.clone(), training, search };
                sets.pairs.extend(first(&searches).map(pair));
            }
        }
        sets
    }

    pub fn of_purpose(&self, purpose: Purpose) -> Option<&Set> {
        self.list.iter().find(|set| set.purpose == Some(purpose))
    }

    fn add(&mut self, name: &str, purpose: Option<Purpose>, members: &[usize]) {
        for &member in members {
            self.homes[member][usize::from(purpose.is_none())] = Some(self.list.len());
        }
        let (any, crawlers) = (self.homes.len() + 2 * self.list.len(), members.len() as u32);
        self.list.push(Set { name: name.to_owned(), purpose, crawlers, any, all: any + 1 });
    }

    /// The sets' rows that differ from `unnamed`, given the crawlers' rows that do.
    pub(super) fn rows(
        &self,
        unnamed: CrawlerFacts,
        others: &[(u32, CrawlerFacts)],
    ) -> Vec<(u32, CrawlerFacts)> {
        let widen = |[any, all]: [CrawlerFacts; 2], facts: CrawlerFacts| match facts.comparable() {
            facts if any == facts && all == facts => [any, all],
            facts => [any.combine(facts, u64::max), all.combine(facts, u64::min)],
        };
        let mut seen = vec![(0, [unnamed; 2]); self.list.len()];
        for &(place, facts) in others {
            for &set in self.homes[place as usize].iter().flatten() {
                let (count, ends) = &mut seen[set];
                *ends = if *count == 0 { [facts.comparable(); 2] } else { widen(*ends, facts) };
                *count += 1;
            }
        }
        let plain = unnamed.comparable();
        let touched = self.list.iter().zip(seen).filter(|(_, (count, _))| *count > 0);
        let rows = touched.flat_map(|(set, (count, ends))| {
            let [any, all] = widen(ends, if count < set.crawlers { unnamed } else { ends[0] });
            [(set.any as u32, any), (set.all as u32, all)]
        });
        rows.filter(|&(_, facts)| facts != plain).collect()
    }
}
