//! May this crawler fetch this URL, and which lines say so?

use serde::Serialize;
use strum::{Display, IntoStaticStr};

use super::agents::Agents;
use super::chosen::Chosen;
use super::dialects::with_parser;
use super::file::Robots;
use super::line::{Key, Line};
use super::names::{CATCH_ALL, Entry, Mention, Names};
use super::parser::{Override, Parser};
use super::target::{self, Target};

/// A parser's answer.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Access {
    /// The crawler may fetch the URL.
    Allow,
    /// It may not.
    Deny,
    /// The real parser throws an error.
    Error,
}

/// Which groups a parser applies to a crawler.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Those that the parser takes to name it.
    Named,
    /// The catch-all.
    CatchAll,
    /// None.
    Unlisted,
}

/// An answer, and the lines behind it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Verdict {
    /// The answer.
    pub access: Access,
    /// Which groups applied.
    pub scope: Scope,
    /// The User-agent line of the group that decided, or else of the first that applied.
    pub agent_line: Option<usize>,
    /// The line that decided or that made the parser throw. `None` if no rule matched.
    pub rule_line: Option<usize>,
}

impl Verdict {
    const fn unlisted(access: Access, rule_line: Option<usize>) -> Self {
        Self { access, scope: Scope::Unlisted, agent_line: None, rule_line }
    }
}

impl Robots<'_> {
    /// The verdict for one crawler and one URL, which is read as [`Target::new`] reads it.
    pub fn verdict(&self, agent: &str, url: &str) -> Verdict {
        self.verdicts(&Agents::new([agent]), &Target::new(url))[0]
    }

    /// The verdict for each of `agents`, in their order. Each rule is tried once at most.
    pub fn verdicts(&self, agents: &Agents, target: &Target) -> Vec<Verdict> {
        with_parser!(self.dialect, P => self.verdicts_as::<P>(agents, target))
    }

    fn verdicts_as<P: Parser>(&self, agents: &Agents, target: &Target) -> Vec<Verdict> {
        let count = agents.names().len();
        if self.failure.is_some() {
            return vec![Verdict::unlisted(Access::Error, self.failure); count];
        }
        let agents = agents.prepared(self.dialect);
        let mut chosen = Chosen::none(count);
        P::choose(self, agents, &mut chosen);
        let mut judge = Judge::new(self, target);
        let verdict = |agent| judge.name::<P>(chosen.get(agent));
        let mut verdicts: Vec<_> = (0..count).map(verdict).collect();
        for &agent in &agents.refused {
            verdicts[agent] = Verdict::unlisted(Access::Error, None);
        }
        verdicts
    }

    /// Whether one of `names` would get another verdict than the parser gives a crawler that has
    /// exactly that name.
    pub(crate) fn differs_from(&self, names: &Names, target: &Target) -> bool {
        let mut judge = Judge::new(self, target);
        names.entries().any(|entry| {
            let own = self.names.find(entry.name).map(|own| own.id);
            with_parser!(self.dialect, P => judge.entry::<P>(entry).access != judge.name::<P>(own).access)
        })
    }

    /// The line that decides for these mentions of a name whatever the rules say, if any.
    #[inline]
    pub(super) fn overruling<'m>(&self, mentions: &'m [Mention]) -> Option<(&'m Mention, Hit)> {
        self.overrides.first()?;
        let overrides = mentions.iter().filter_map(|by| Some((by, self.override_for(by)?)));
        let (mention, lowest) = overrides.min_by_key(|(_, found)| found.rank)?;
        Some((mention, Hit { score: 0, access: lowest.access?, number: lowest.number }))
    }

    fn override_for(&self, mention: &Mention) -> Option<&Override> {
        let next = self.overrides.partition_point(|other| other.lines.end <= mention.line);
        self.overrides.get(next).filter(|found| found.lines.contains(&mention.line))
    }
}

/// A rule that matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Hit {
    pub score: usize,
    pub access: Access,
    pub number: usize,
}

impl Hit {
    pub fn beats(self, other: Option<Self>) -> bool {
        let strength = |hit: Self| (hit.score, hit.access == Access::Allow);
        other.is_none_or(|other| strength(self) > strength(other))
    }
}

/// Finds the verdicts on one URL.
struct Judge<'a> {
    robots: &'a Robots<'a>,
    target: &'a target::Prepared,
    /// The strongest rule of each group that has been tried.
    groups: Vec<Option<Option<Hit>>>,
    /// The verdict for each of the file's names that has been tried, and last for no name.
    names: Vec<Option<Verdict>>,
}

impl<'a> Judge<'a> {
    fn new(robots: &'a Robots<'a>, target: &'a Target) -> Self {
        let groups = vec![None; robots.layout.groups.len()];
        let names = vec![None; robots.names.entries().len() + 1];
        Self { robots, target: target.prepared(robots.dialect), groups, names }
    }

    /// The verdict for a crawler that answers to the file's name with this id, or to none.
    #[inline]
    fn name<P: Parser>(&mut self, id: Option<usize>) -> Verdict {
        let (names, place) = (&self.robots.names, id.unwrap_or(self.names.len() - 1));
        self.names[place].unwrap_or_else(|| {
            let entry = id.map(|id| names.entry(id)).or_else(|| names.catch_all());
            let unlisted = Verdict::unlisted(Access::Allow, None);
            let verdict = entry.map_or(unlisted, |entry| self.entry::<P>(entry));
            *self.names[place].insert(verdict)
        })
    }

    fn entry<P: Parser>(&mut self, entry: Entry) -> Verdict {
        let robots = self.robots;
        let verdict = |access, mention: &Mention, rule_line| {
            let line = &robots.lines()[mention.line];
            let agent_line = (line.key == Key::UserAgent).then_some(line.number);
            let scope = if entry.name == CATCH_ALL { Scope::CatchAll } else { Scope::Named };
            Verdict { access, scope, agent_line, rule_line }
        };
        let mentions = if P::FIRST_WINS { &entry.mentions[..1] } else { entry.mentions };
        if let Some((mention, hit)) = robots.overruling(mentions) {
            return verdict(hit.access, mention, Some(hit.number));
        }
        let (mut best, mut deciding) = (None, entry.first());
        for mention in mentions.iter().filter(|_| !self.target.exempt) {
            let hit = *self.groups[mention.group].get_or_insert_with(|| {
                strongest::<P>(robots, mention.group, self.target, |_| true)
            });
            if hit.is_some_and(|hit| hit.beats(best)) {
                (best, deciding) = (hit, mention);
            }
        }
        verdict(best.map_or(Access::Allow, |hit| hit.access), deciding, best.map(|hit| hit.number))
    }
}

/// The rule of a group that decides, among those that `counts`.
pub(super) fn strongest<P: Parser>(
    robots: &Robots,
    group: usize,
    target: &target::Prepared,
    counts: impl Fn(&Line) -> bool,
) -> Option<Hit> {
    if target.has_word {
        let lines = robots.lines()[robots.layout.groups[group].clone()].iter();
        strongest_of::<P>(robots, lines.filter(|line| line.key.is_rule() && counts(line)), target)
    } else {
        strongest_of::<P>(robots, robots.wordless_rules(group).filter(|line| counts(line)), target)
    }
}

fn strongest_of<'r, P: Parser>(
    robots: &Robots,
    rules: impl Iterator<Item = &'r Line>,
    target: &target::Prepared,
) -> Option<Hit> {
    let mut best = None;
    for line in rules.filter(|line| target.may_match(robots.value(line))) {
        patterns::<P>(robots, line, |pattern, access| {
            let score = P::score(pattern, &target.text);
            let hit = score.map(|score| Hit { score, access, number: line.number });
            best = hit.filter(|hit| hit.beats(best)).or(best);
        });
        if P::FIRST_WINS && best.is_some() {
            break;
        }
    }
    best
}

/// The patterns that an Allow or Disallow line stands for, each with its verdict.
pub(super) fn patterns<P: Parser>(
    robots: &Robots,
    line: &Line,
    mut add: impl FnMut(&[u8], Access),
) {
    let access = if line.key == Key::Allow { Access::Allow } else { Access::Deny };
    if target::is_taken_as_written(robots.value(line)) {
        add(robots.value(line), access);
    } else if !line.value_span.is_empty() {
        P::patterns(&P::value(robots, line), access, |pattern| add(pattern, access));
    } else if let Some(pattern) = P::empty_rule(access) {
        add(pattern, Access::Allow);
    }
}
