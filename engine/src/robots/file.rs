//! A whole file as one parser reads it.

use std::borrow::Cow;
use std::ops::Range;

use super::dialects::{Dialect, with_parser};
use super::layout::Layout;
use super::line::{Key, Line};
use super::names::{CATCH_ALL, Names};
use super::parser::{Naming, Override, Parser};

/// A robots.txt file as one [`Dialect`] reads it.
#[derive(Debug, Clone)]
pub struct Robots<'a> {
    pub(super) dialect: Dialect,
    text: Cow<'a, [u8]>,
    /// Where in `text` the parser began.
    start: usize,
    pub(super) layout: Layout,
    pub(super) names: Names,
    pub(super) overrides: Vec<Override>,
    /// The number of the line at which the real parser throws.
    pub(super) failure: Option<usize>,
}

impl<'a> Robots<'a> {
    /// Reads all of `bytes`. This cannot fail: where the real parser throws, the verdicts say so.
    pub fn parse(bytes: &'a [u8], dialect: Dialect) -> Self {
        with_parser!(dialect, P => Self::parse_as::<P>(bytes, dialect, None))
    }

    /// [`Self::parse`], sparing the lines on which all parsers agree. `model` is what that gave
    /// for the same `bytes` in another dialect.
    pub(crate) fn parse_after(model: &Self, bytes: &'a [u8], dialect: Dialect) -> Self {
        with_parser!(dialect, P => Self::parse_as::<P>(bytes, dialect, Some(model)))
    }

    fn parse_as<P: Parser>(bytes: &'a [u8], dialect: Dialect, model: Option<&Self>) -> Self {
        let text = P::decode(bytes);
        let start = P::start(bytes).min(text.len());
        let layout = match model {
            Some(model) if std::ptr::eq(model.text(), &*text) && model.start == start => {
                model.layout.reread::<P>(&text)
            }
            _ => Layout::read::<P>(&text, start),
        };
        let (names, overrides) = Default::default();
        let mut robots = Self { dialect, text, start, layout, names, overrides, failure: None };
        robots.names = robots.collect_names::<P>(|value, add| P::names(value, add));
        let Layout { lines, groups, .. } = &mut robots.layout;
        if P::RULES_NEED_NO_NAME && groups.is_empty() && !lines.is_empty() {
            groups.push(0..lines.len());
            robots.names.add(CATCH_ALL, 0, 0);
            robots.names.sort();
        }
        robots.overrides = P::overrides(&robots);
        robots.failure = P::failure(&robots);
        robots
    }

    /// The file's names, were each User-agent value to give those that `names` adds.
    pub(crate) fn names_by(&self, names: impl Fn(&[u8], &mut dyn FnMut(&[u8]))) -> Names {
        with_parser!(self.dialect, P => self.collect_names::<P>(names))
    }

    fn collect_names<P: Parser>(&self, names_of: impl Fn(&[u8], &mut dyn FnMut(&[u8]))) -> Names {
        let mut names = Names::with_room_for(self.layout.agent_lines);
        for (group, range) in self.layout.groups.iter().enumerate() {
            let lines = &self.layout.lines[range.clone()];
            let naming = P::naming(self, lines);
            for (at, line) in lines.iter().enumerate() {
                if line.key.is_rule() {
                    break;
                } else if line.key != Key::UserAgent {
                    continue;
                }
                names_of(&P::value(self, line), &mut |name| {
                    if naming == Naming::All || naming == Naming::OnlyCatchAll && name == CATCH_ALL
                    {
                        names.add(name, range.start + at, group);
                    }
                });
            }
        }
        names.sort();
        names
    }

    /// A group's rules that could match a URL with no letter or digit.
    pub(super) fn wordless_rules(&self, group: usize) -> impl Iterator<Item = &Line> {
        let all = self.layout.wordless(&self.text);
        let Range { start, end } = self.layout.groups[group];
        let onward = all[all.partition_point(|&place| place < start)..].iter();
        onward.take_while(move |&&place| place < end).map(|&place| &self.layout.lines[place])
    }

    /// The places of the groups lie below this.
    pub(crate) fn group_count(&self) -> usize {
        self.layout.groups.len()
    }

    /// The dialect in which the file was read.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The text that the spans of [`Line`]s refer to.
    ///
    /// It is the input itself, unless the parser rewrites what is not UTF-8 or strips HTML tags.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The lines that the parser splits into a key and a value, in order.
    #[inline]
    pub fn lines(&self) -> &[Line] {
        &self.layout.lines
    }

    /// The first of [`Self::lines`] that has this number.
    pub fn line(&self, number: usize) -> Option<&Line> {
        let line = self
            .layout
            .lines
            .get(self.layout.lines.partition_point(|line| line.number < number))?;
        (line.number == number).then_some(line)
    }

    /// The lines of each group, from its first User-agent line up to where the group ends.
    pub fn groups(&self) -> impl Iterator<Item = &[Line]> {
        let groups = self.layout.groups.iter().map(|range| &self.layout.lines[range.clone()]);
        groups.filter(|lines| lines.first().is_some_and(|line| line.key == Key::UserAgent))
    }

    /// The key of one of this file's lines, as it is written.
    pub fn key_text(&self, line: &Line) -> &[u8] {
        self.text.get(line.key_span.clone()).unwrap_or_default()
    }

    /// The value of one of this file's lines, as it is written.
    #[inline]
    pub fn value(&self, line: &Line) -> &[u8] {
        self.text.get(line.value_span.clone()).unwrap_or_default()
    }
}
