//! Which rules bind each crawler.

use std::ops::Range;

use super::audience::Audience;
use super::file::{Naming, Policy, Reading};
use super::reach::Reach;
use super::rules::Rules;
use super::sets::Sets;
use crate::crawlers::Crawler;
use crate::robots::{Choices, Scope, Target, Verdict};

/// Few files need more.
const USUAL_ROWS: usize = 64;

/// What one file says to each crawler of an [`Audience`], in one [`Reading`].
///
/// Most crawlers follow the same groups, so each distinct set of rules is worked on once.
pub struct Table<'p> {
    audience: &'p Audience,
    namings: Vec<Found<'p>>,
    sets: Vec<Rules<'p>>,
    /// Each row, with the places in succession of the crawlers that have it.
    rows: Vec<(Range<usize>, Row)>,
}

/// The names that the crawlers find under one naming.
struct Found<'p> {
    naming: Naming,
    choices: Choices<'p>,
    /// The place in `sets` of each name that a crawler follows, and last that of no name.
    sets: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
struct Row {
    /// Places in `namings` and `sets`.
    naming: usize,
    set: usize,
    name: Option<usize>,
    scope: Scope,
    /// The place among the audience's agents of the fallback name that was found.
    fallback: Option<usize>,
}

/// What a file says to one crawler: one row of a [`Table`].
#[derive(Clone, Copy)]
pub struct Treatment<'t> {
    /// Who.
    pub crawler: &'t Crawler,
    /// The rules that bind it.
    pub rules: &'t Rules<'t>,
    /// The place of `rules` in [`Table::sets`], which crawlers with the same groups share.
    pub set: usize,
    /// Whether those are a named group's or the catch-all's.
    pub scope: Scope,
    /// The other crawler's name whose group it follows, as Applebot follows `Googlebot`.
    pub fallback: Option<&'t str>,
    choices: &'t Choices<'t>,
    name: Option<usize>,
}

impl Policy<'_> {
    /// What the file says to each crawler of its audience.
    pub fn table(&self, reading: Reading) -> Table<'_> {
        self.table_for(self.audience(), reading)
    }

    /// The same for other crawlers.
    pub fn table_for<'p>(&'p self, audience: &'p Audience, reading: Reading) -> Table<'p> {
        let (mut namings, mut sets) = (Vec::<Found>::new(), Sets::default());
        let mut naming_places = [None; Naming::COUNT];
        let (mut rows, mut place) = (Vec::new(), 0);
        while let Some(crawler) = audience.crawlers().get(place) {
            let naming = match reading {
                Reading::Asked => Naming::Asked,
                Reading::Answer => crawler.parser.map_or(Naming::Full, Naming::Parser),
                Reading::Dialect(dialect) => Naming::Parser(dialect),
            };
            let at = *naming_places[naming.place()].get_or_insert_with(|| {
                let naming = self.plainest(naming);
                namings.iter().position(|found| found.naming == naming).unwrap_or_else(|| {
                    let choices = self.choices(naming, &audience.agents);
                    let sets = vec![None; choices.name_count() + 1];
                    // Each name may part the crawlers that have none.
                    rows.reserve(USUAL_ROWS.min(2 * sets.len()));
                    namings.push(Found { naming, choices, sets });
                    namings.len() - 1
                })
            });
            let Found { choices, sets: by_name, .. } = &mut namings[at];
            let (mut name, mut fallback) = (choices.named(place), None);
            let is_documented = reading == Reading::Answer;
            if name.is_none() && is_documented {
                let mut others = audience.fallbacks[place].clone();
                fallback = others.find(|&other| choices.named(other).is_some());
                name = fallback.and_then(|other| choices.named(other));
            }
            let catch_all =
                choices.catch_all().filter(|_| !(is_documented && crawler.ignores_star));
            let (name, scope) = match (name, catch_all) {
                (Some(_), _) => (name, Scope::Named),
                (None, Some(_)) => (catch_all, Scope::CatchAll),
                (None, None) => (None, Scope::Unlisted),
            };
            let set = *by_name[name.unwrap_or(choices.name_count())]
                .get_or_insert_with(|| sets.place(choices, name, &self.budget));
            // The unnamed crawlers that follow mostly fare as this one does.
            let mut end = place + 1;
            if scope != Scope::Named {
                let last = if is_documented {
                    end + audience.alike[place]
                } else {
                    audience.crawlers().len()
                };
                end += choices.unnamed_run(end..last);
            }
            rows.push((place..end, Row { naming: at, set, name, scope, fallback }));
            place = end;
        }
        Table { audience, namings, sets: sets.all, rows }
    }
}

impl<'p> Table<'p> {
    /// The row of the crawler at this place in the audience.
    pub fn get(&self, place: usize) -> Option<Treatment<'_>> {
        let (_, row) =
            self.rows.get(self.rows.partition_point(|(places, _)| places.end <= place))?;
        Some(self.treatment(place, *row))
    }

    fn treatment(&self, place: usize, row: Row) -> Treatment<'_> {
        let Row { naming, set, name, scope, fallback } = row;
        Treatment {
            crawler: &self.audience.crawlers()[place],
            rules: &self.sets[set],
            set,
            scope,
            fallback: fallback.map(|agent| self.audience.agents.names()[agent].as_str()),
            choices: &self.namings[naming].choices,
            name,
        }
    }

    /// The row of the crawler with this name, whatever its case.
    pub fn named(&self, name: &str) -> Option<Treatment<'_>> {
        let mut crawlers = self.audience.crawlers().iter();
        self.get(crawlers.position(|crawler| crawler.name.eq_ignore_ascii_case(name))?)
    }

    /// Every row, in the audience's order.
    pub fn iter(&self) -> impl Iterator<Item = Treatment<'_>> {
        self.rows.iter().flat_map(move |(places, row)| {
            places.clone().map(move |place| self.treatment(place, *row))
        })
    }

    /// The distinct sets of rules that bind some crawler.
    pub fn sets(&self) -> &[Rules<'p>] {
        &self.sets
    }

    /// For each crawler, the place of its rules in [`Self::sets`] and how it came by them.
    pub fn places(&self) -> impl Iterator<Item = (usize, Scope)> {
        self.runs().flat_map(|(places, set, scope)| places.map(move |_| (set, scope)))
    }

    /// [`Self::places`] in short: each for the crawlers at some places in succession.
    pub fn runs(&self) -> impl Iterator<Item = (Range<usize>, usize, Scope)> {
        self.rows.iter().map(|(places, row)| (places.clone(), row.set, row.scope))
    }

    /// Each crawler's reach.
    pub fn reaches(&self) -> Vec<Reach> {
        let mut reaches = Vec::with_capacity(self.audience.crawlers().len());
        self.runs().for_each(|(places, set, _)| reaches.resize(places.end, self.sets[set].reach()));
        reaches
    }
}

impl Treatment<'_> {
    /// The User-agent lines through which the crawler gets its groups, in order.
    pub fn agent_lines(&self) -> impl Iterator<Item = usize> {
        self.choices.agent_lines(self.name)
    }

    /// May the crawler fetch this URL?
    pub fn verdict(&self, target: &Target) -> Verdict {
        let decision = self.rules.decide(target);
        let above = |line: &usize| decision.line.is_some_and(|rule| *line < rule);
        let agent_line = self.agent_lines().take_while(above).last();
        Verdict {
            access: decision.access,
            scope: self.scope,
            agent_line: agent_line.or_else(|| self.agent_lines().next()),
            rule_line: decision.line,
        }
    }
}
