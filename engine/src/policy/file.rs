//! One file, and the three ways to read it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use foldhash::fast::RandomState;

use super::audience::Audience;
use super::budget::Budget;
use super::cut::{is_illegal, whole_name};
use super::meant::meant_names;
use crate::robots::{
    Agents, Choices, Chosen, Dialect, Key, Line, Names, Robots, Target, before_slash, token,
};

type Meanings<'a> = HashMap<&'a [u8], Vec<Cow<'a, str>>, RandomState>;

/// A way to read a file for a crawler.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// What the owner meant: each value stands for its [`meant_names`].
    Asked,
    /// What the crawler gets: its operator's documented behaviour, under its own parser where that
    /// is known. Otherwise Google's reading, except that a crawler answers to its own full name.
    /// Whether it obeys is another matter: see [`crate::crawlers::Crawler::may_ignore`].
    Answer,
    /// What one parser says for exactly the crawler's name.
    Dialect(Dialect),
}

/// One file, for one [`Audience`]. Nothing is worked out until it is asked for.
///
/// All searches over its paths draw on one budget, so make a new `Policy` for each job.
pub struct Policy<'a> {
    text: &'a [u8],
    audience: &'a Audience,
    parsed: [OnceLock<Robots<'a>>; Dialect::ALL.len()],
    /// The [`meant_names`] of each illegal value.
    meant: OnceLock<Meanings<'a>>,
    /// These two are `None` if no value is illegal, so that Google's own names serve.
    asked: OnceLock<Option<Names>>,
    full: OnceLock<Option<Names>>,
    /// What the audience's agents answer to, by [`Naming::place`].
    chosen: [OnceLock<Chosen>; Naming::COUNT],
    pub(super) budget: Budget,
}

impl<'a> Policy<'a> {
    /// Reads all of `text`. [`crate::robots::whole_lines`] gives the part that crawlers read.
    pub fn new(text: &'a [u8], audience: &'a Audience) -> Self {
        let (parsed, meant, asked, full, chosen, budget) = Default::default();
        Self { text, audience, parsed, meant, asked, full, chosen, budget }
    }

    /// The file.
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    /// The crawlers that [`Self::table`] is about.
    pub fn audience(&self) -> &'a Audience {
        self.audience
    }

    /// Lets another job begin as on a new `Policy`.
    pub(crate) fn refill_budget(&self) {
        self.budget.refill();
    }

    /// The file as one parser reads it.
    pub fn robots(&self, dialect: Dialect) -> &Robots<'a> {
        let parse = || match self.parsed[Dialect::Google as usize].get() {
            Some(google) => Robots::parse_after(google, self.text, dialect),
            None => Robots::parse(self.text, dialect),
        };
        self.parsed[dialect as usize].get_or_init(parse)
    }

    /// The User-agent lines that Google's parser finds, each with its value.
    pub fn agent_lines(&self) -> impl Iterator<Item = (&Line, &[u8])> {
        let google = self.robots(Dialect::Google);
        let lines = google.lines().iter().filter(|line| line.key == Key::UserAgent);
        lines.map(|line| (line, google.value(line)))
    }

    /// The [`meant_names`] of all the file's values, in file order and with repeats.
    pub fn meant_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.agent_lines().flat_map(|(_, value)| self.meant_by(value)).map(Cow::from)
    }

    /// Whether some User-agent value is illegal. If none is, [`Reading::Asked`] is Google's reading.
    fn has_illegal_value(&self) -> bool {
        !self.meant().is_empty()
    }

    /// The [`meant_names`] of one of the file's values.
    pub(crate) fn meant_by<'s>(&'s self, value: &'s [u8]) -> impl Iterator<Item = &'s str> {
        let names = is_illegal(value).then(|| self.meant().get(value)).flatten();
        let legal = names.is_none().then(|| str::from_utf8(whole_name(value)).unwrap_or_default());
        names.into_iter().flatten().map(|name| &**name).chain(legal)
    }

    fn meant(&self) -> &Meanings<'a> {
        self.meant.get_or_init(|| {
            let values =
                self.agent_lines().filter_map(|(line, _)| self.text.get(line.value_span.clone()));
            let illegal = values.filter(|value| is_illegal(value));
            illegal.map(|value| (value, meant_names(value, self.audience.catalogue()))).collect()
        })
    }

    /// The plainest naming that finds the same names in this file.
    pub(super) fn plainest(&self, naming: Naming) -> Naming {
        match naming {
            Naming::Asked | Naming::Full if !self.has_illegal_value() => {
                Naming::Parser(Dialect::Google)
            }
            _ => naming,
        }
    }

    pub(super) fn choices(&self, naming: Naming, agents: &Agents) -> Choices<'_> {
        let full =
            || self.renamed(|value, add| full_names(value).into_iter().flatten().for_each(add));
        let (dialect, names) = match naming {
            Naming::Parser(dialect) => (dialect, None),
            Naming::Asked => (Dialect::Google, self.asked().as_ref()),
            Naming::Full => (Dialect::Google, self.full.get_or_init(full).as_ref()),
        };
        let robots = self.robots(dialect);
        let choose = || robots.choose(names, agents);
        let chosen = match std::ptr::eq(agents, &self.audience.agents) {
            true => Cow::Borrowed(self.chosen[naming.place()].get_or_init(choose)),
            false => Cow::Owned(choose()),
        };
        Choices::new(robots, names, chosen)
    }

    /// Whether Google's parser gives some name that the file was written for, known or not,
    /// another verdict on `target` than was asked for.
    pub fn cut_changes_a_verdict(&self, target: &Target) -> bool {
        let google = self.robots(Dialect::Google);
        self.asked().as_ref().is_some_and(|asked| google.differs_from(asked, target))
    }

    fn asked(&self) -> &Option<Names> {
        self.asked.get_or_init(|| {
            self.renamed(|value, add| self.meant_by(value).for_each(|name| add(name.as_bytes())))
        })
    }

    fn renamed(&self, names: impl Fn(&[u8], &mut dyn FnMut(&[u8]))) -> Option<Names> {
        self.has_illegal_value().then(|| self.robots(Dialect::Google).names_by(names))
    }
}

/// How a crawler finds its name in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Asked,
    /// As Google's parser does, and by its own full name too.
    Full,
    Parser(Dialect),
}

impl Naming {
    pub const COUNT: usize = 2 + Dialect::ALL.len();

    pub fn place(self) -> usize {
        match self {
            Self::Asked => 0,
            Self::Full => 1,
            Self::Parser(dialect) => 2 + dialect as usize,
        }
    }
}

/// The names that answer to a value: its token, and the value itself without and with a version.
pub(crate) fn full_names(value: &[u8]) -> [Option<&[u8]>; 3] {
    if !is_illegal(value) {
        return [Some(whole_name(value)), None, None];
    }
    let token = token(value);
    let unversioned = before_slash(value).trim_ascii_end();
    let is_other = |name: &&[u8]| name.len() > token.len() && !name.starts_with(b"*");
    [
        Some(token).filter(|token| !token.is_empty()),
        Some(unversioned).filter(is_other),
        Some(value).filter(|value| is_other(value) && value.len() > unversioned.len()),
    ]
}
