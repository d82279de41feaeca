//! The groups that a parser applies to a crawler, whatever the URL.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::agents::Agents;
use super::chosen::Chosen;
use super::dialects::{Dialect, with_parser};
use super::file::Robots;
use super::line::{Key, Line};
use super::names::{Mention, Names};
use super::parser::{Parser, choose_equal};
use super::target::Prepared;
use super::verdict::{self, Access, Hit};

/// Which of a file's names each of some agents answers to.
pub(crate) struct Choices<'r> {
    robots: &'r Robots<'r>,
    names: &'r Names,
    chosen: Cow<'r, Chosen>,
    catch_all: Option<usize>,
}

/// Some of a file's groups, taken together.
#[derive(Clone)]
pub(crate) struct Applied<'r> {
    pub robots: &'r Robots<'r>,
    pub groups: SmallVec<[usize; 2]>,
    /// A line that decides every URL, whatever the rules say.
    pub overruling: Option<Hit>,
}

impl Robots<'_> {
    /// The parser's own choices, or with `names` those among them that equal an agent's name.
    pub(crate) fn choose(&self, names: Option<&Names>, agents: &Agents) -> Chosen {
        let mut chosen = Chosen::none(agents.names().len());
        let agents = agents.prepared(self.dialect);
        match names {
            Some(names) => choose_equal(names, agents, &mut chosen),
            None => with_parser!(self.dialect, P => P::choose(self, agents, &mut chosen)),
        }
        chosen
    }
}

impl<'r> Choices<'r> {
    /// `chosen` is what [`Robots::choose`] gave for these `names`.
    pub fn new(robots: &'r Robots, names: Option<&'r Names>, chosen: Cow<'r, Chosen>) -> Self {
        let names = names.unwrap_or(&robots.names);
        Self { robots, names, chosen, catch_all: names.catch_all().map(|entry| entry.id) }
    }

    /// The place of the name's group, if it has just one and no line can overrule it.
    #[inline]
    pub fn lone_group(&self, name: Option<usize>) -> Option<usize> {
        let mentions = self.mentions(name);
        let (first, last) = mentions.first().zip(mentions.last())?;
        (first.group == last.group && self.robots.overruling(mentions).is_none())
            .then_some(first.group)
    }

    pub fn robots(&self) -> &'r Robots<'r> {
        self.robots
    }

    /// The ids of the file's names lie below this.
    pub fn name_count(&self) -> usize {
        self.names.entries().len()
    }

    /// The id of the name, other than `*`, that the agent at this place answers to.
    pub fn named(&self, agent: usize) -> Option<usize> {
        self.chosen.get(agent).filter(|&id| Some(id) != self.catch_all)
    }

    /// How many of the agents at these places, from the first and in succession, answer to no name.
    pub fn unnamed_run(&self, places: Range<usize>) -> usize {
        self.chosen.unnamed_run(places)
    }

    pub fn catch_all(&self) -> Option<usize> {
        self.catch_all
    }

    /// The numbers of the User-agent lines through which a name gets its groups.
    pub fn agent_lines(&self, name: Option<usize>) -> impl Iterator<Item = usize> + use<'r> {
        let lines = self.robots.lines();
        let firsts = self.mentions(name).chunk_by(|a, b| a.group == b.group);
        let firsts = firsts.map(|mentions| &lines[mentions[0].line]);
        firsts.filter(|line| line.key == Key::UserAgent).map(|line| line.number)
    }

    pub fn applied(&self, name: Option<usize>) -> Applied<'r> {
        let (robots, mentions) = (self.robots, self.mentions(name));
        let failure = robots.failure.map(|number| Hit { score: 0, access: Access::Error, number });
        let groups = mentions.chunk_by(|a, b| a.group == b.group).map(|alike| alike[0].group);
        let groups = groups.collect();
        let overruling = failure.or_else(|| Some(robots.overruling(mentions)?.1));
        Applied { robots, groups, overruling }
    }

    #[inline]
    fn mentions(&self, name: Option<usize>) -> &'r [Mention] {
        let name = name.filter(|_| self.robots.failure.is_none());
        let mentions = name.map_or(&[][..], |id| self.names.entry(id).mentions);
        if self.robots.dialect.first_wins() { &mentions[..mentions.len().min(1)] } else { mentions }
    }
}

impl<'r> Applied<'r> {
    /// Every line of the groups, in file order.
    pub fn lines(&self) -> impl Iterator<Item = &'r Line> + Clone + use<'_, 'r> {
        self.groups.iter().flat_map(|&group| self.group(group))
    }

    /// The lines of one of the file's groups.
    pub fn group(&self, place: usize) -> &'r [Line] {
        &self.robots.lines()[self.robots.layout.groups[place].clone()]
    }

    /// The groups' one Allow or Disallow line, if they have only one and little else.
    pub fn lone_rule(&self) -> Option<&'r Line> {
        let (&[group], None) = (self.groups.as_slice(), self.overruling) else { return None };
        match self.group(group) {
            [.., name, rule] | [.., name, rule, Line { key: Key::Sitemap, .. }]
                if name.key == Key::UserAgent && rule.key.is_rule() =>
            {
                Some(rule)
            }
            _ => None,
        }
    }

    /// How many [`Self::lines`] there are.
    pub fn line_count(&self) -> usize {
        self.groups.iter().map(|&group| self.robots.layout.groups[group].len()).sum()
    }

    /// The patterns that a rule stands for, as the parser compares them, each with its verdict.
    pub fn patterns(&self, rule: &Line, add: impl FnMut(&[u8], Access)) {
        with_parser!(self.robots.dialect, P => verdict::patterns::<P>(self.robots, rule, add));
    }

    /// The rule that decides, found by going through all that `counts`.
    pub fn scan(&self, target: &Prepared, counts: impl Fn(&Line) -> bool) -> Option<Hit> {
        let robots = self.robots;
        let strongest = |&group: &usize| with_parser!(robots.dialect, P => verdict::strongest::<P>(robots, group, target, &counts));
        self.overruling.or_else(|| {
            let hits = self.groups.iter().filter_map(strongest);
            hits.reduce(|best, hit| if hit.beats(Some(best)) { hit } else { best })
        })
    }
}

impl Dialect {
    /// Whether the first rule that matches decides, and not the strongest.
    pub(crate) fn first_wins(self) -> bool {
        with_parser!(self, P => P::FIRST_WINS)
    }

    /// How strongly a pattern matches a path, if it does.
    pub(crate) fn scorer(self) -> fn(&[u8], &[u8]) -> Option<usize> {
        with_parser!(self, P => P::score)
    }

    /// A rule's value as the parser compares it.
    pub(crate) fn pattern(self, value: &[u8]) -> Vec<u8> {
        let mut first = None;
        with_parser!(self, P => P::patterns(value, Access::Deny, |pattern| {
            first.get_or_insert_with(|| pattern.to_vec());
        }));
        first.unwrap_or_else(|| value.to_vec())
    }
}
