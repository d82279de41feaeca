//! What the rules look at: a file's lines, groups and names, each worked out once.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use bstr::ByteSlice;

use super::keys::{self, OddLine, Oddity};
use super::name::Name;
use super::path::BadPath;
use super::silence::Comments;
use super::{Catalogue, Foreign, Linter, Served, sniff};
use crate::policy::{Collision, IdleRule, NamedRules, Policy, Reach, Reading, Table, Treatment};
use crate::robots::{Dialect, Key, Line, Robots, split_lines};
use crate::text::BOM;

pub(super) struct File<'a, 'p> {
    pub linter: &'a Linter,
    pub policy: &'a Policy<'p>,
    /// Everything that we were given.
    pub body: &'a [u8],
    /// The site has more than `body`.
    pub truncated: bool,
    pub served: Served<'a>,
    /// The part of `body` that crawlers read.
    pub text: &'a [u8],
    pub google: &'a Robots<'a>,
    pub foreign: Option<Foreign>,
    /// Text, but mostly unknown lines and not one that a parser acts on.
    pub is_prose: bool,
    /// Only the [`super::Headline`] of each finding will be read, so the rest may be left out.
    pub is_brief: bool,
    pub groups: Vec<&'a [Line]>,
    pub names: Vec<Name<'a>>,
    /// The lines with a key other than User-agent, Allow and Disallow.
    pub others: Vec<&'a Line>,
    pub odd_lines: Vec<OddLine>,
    pub bad_paths: Vec<BadPath<'a>>,
    pub comments: Comments<'a>,
    lines: Vec<Range<usize>>,
    reaches: Vec<OnceCell<Reach>>,
    named: OnceCell<Vec<NamedRules<'a>>>,
    watched: OnceCell<Table<'a>>,
    collisions: OnceCell<Vec<Collision<'a>>>,
    overridden: OnceCell<Vec<(usize, IdleRule)>>,
    pub joined: OnceCell<Vec<bool>>,
    pub rivals: OnceCell<HashMap<usize, usize>>,
}

impl<'a, 'p> File<'a, 'p> {
    pub fn new(
        linter: &'a Linter,
        policy: &'a Policy<'p>,
        body: &'a [u8],
        truncated: bool,
        served: Served<'a>,
    ) -> Self {
        let google = policy.robots(Dialect::Google);
        let text = google.text();
        let groups: Vec<_> = google.groups().collect();
        let names = Name::all(policy, &groups, linter.catalogue());
        // A stray `<!-- comment -->` above real groups does not make a web page.
        let foreign = sniff(text)
            .filter(|&kind| kind != Foreign::Html || names.is_empty() || text.contains_str("</"));
        let mut file = Self {
            linter,
            policy,
            body,
            truncated,
            served,
            text,
            google,
            foreign,
            is_prose: false,
            is_brief: false,
            reaches: vec![OnceCell::new(); groups.len()],
            groups,
            names,
            others: Vec::new(),
            odd_lines: Vec::new(),
            bad_paths: Vec::new(),
            comments: Comments(Vec::new()),
            lines: Vec::with_capacity(google.lines().len() * 5 / 4 + 8),
            named: OnceCell::new(),
            watched: OnceCell::new(),
            collisions: OnceCell::new(),
            overridden: OnceCell::new(),
            joined: OnceCell::new(),
            rivals: OnceCell::new(),
        };
        file.lines.extend(split_lines(text));
        file.comments = Comments::of(&file);
        if foreign.is_none() {
            file.sort_lines();
            let unknown = file.odd_lines.iter().filter(|odd| odd.oddity == Oddity::Unknown).count();
            file.is_prose = google.lines().iter().all(|line| line.key == Key::Other)
                && unknown * 2 > file.code_lines().count();
        }
        file
    }

    /// The one pass over all lines, which leaves the rules only the few that are unusual.
    fn sort_lines(&mut self) {
        let mut keyed = self.google.lines().iter().peekable();
        for number in 1..=self.lines.len() {
            let line = keyed.next_if(|line| line.number == number);
            let has_no_code = || matches!(self.text[self.line(number)], [] | [b'#', ..]);
            if !line.map_or_else(has_no_code, |line| keys::is_plain(self.google, line)) {
                let span = self.code(number);
                if !span.is_empty()
                    && let Some(oddity) = keys::oddity(&self.text[span.clone()])
                {
                    self.odd_lines.push(OddLine { number, span, oddity });
                    continue;
                }
            }
            match line {
                Some(line) if line.key.is_rule() => {
                    self.bad_paths.extend(BadPath::of(self.text, line, self.lines[number - 1].end));
                }
                Some(line) if line.key != Key::UserAgent => self.others.push(line),
                _ => {}
            }
        }
    }

    pub fn catalogue(&self) -> &'a Catalogue {
        self.linter.catalogue()
    }

    pub fn value(&self, line: &Line) -> &'a [u8] {
        self.google.value(line)
    }

    /// Those of [`Self::others`] that have one of these keys.
    pub fn with_key(&self, keys: &[&str]) -> impl Iterator<Item = &'a Line> {
        self.others.iter().copied().filter(move |line| {
            let written = self.google.key_text(line);
            keys.iter().any(|key| written.eq_ignore_ascii_case(key.as_bytes()))
        })
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// The span of a line, without its end and without the file's byte order mark.
    pub fn line(&self, number: usize) -> Range<usize> {
        let line = self.lines.get(number.wrapping_sub(1)).cloned().unwrap_or_default();
        if number == 1 && self.text.starts_with(BOM) { BOM.len()..line.end } else { line }
    }

    /// The number of the line that holds a byte.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.start <= offset).max(1)
    }

    /// Where a byte stands on its line, in characters from 1.
    pub fn column(&self, number: usize, offset: usize) -> usize {
        self.text.get(self.line(number).start..offset).map_or(0, |text| text.chars().count()) + 1
    }

    /// The span of a line without its comment and the ASCII space around the rest.
    pub fn code(&self, number: usize) -> Range<usize> {
        let line = self.line(number);
        let text = &self.text[line.clone()];
        let code = text[..memchr::memchr(b'#', text).unwrap_or(text.len())].trim_ascii_end();
        let end = line.start + code.len();
        end - code.trim_ascii_start().len()..end
    }

    /// The text of [`Self::code`].
    pub fn code_text(&self, number: usize) -> &'a [u8] {
        &self.text[self.code(number)]
    }

    /// The number and [`File::code`] of each line that has any.
    pub fn code_lines(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let lines = (1..=self.lines.len()).map(|number| (number, self.code(number)));
        lines.filter(|(_, code)| !code.is_empty())
    }

    pub fn name_on(&self, number: usize) -> Option<&Name<'a>> {
        self.name_above(number + 1).filter(|name| name.line.number == number)
    }

    /// The last User-agent line before this line, whose group it is in.
    pub fn name_above(&self, number: usize) -> Option<&Name<'a>> {
        self.names[..self.names.partition_point(|name| name.line.number < number)].last()
    }

    pub fn oddity_on(&self, number: usize) -> Option<Oddity> {
        let place = self.odd_lines.binary_search_by_key(&number, |odd| odd.number).ok()?;
        Some(self.odd_lines[place].oddity)
    }

    pub fn has_bad_path(&self, number: usize) -> bool {
        self.bad_paths.binary_search_by_key(&number, |bad| bad.line.number).is_ok()
    }

    /// How much of the site the group of `name` leaves open, taken alone.
    pub fn reach(&self, name: &Name) -> Reach {
        *self.reaches[name.group].get_or_init(|| self.policy.group_rules(name.group).reach())
    }

    /// The rules that were written for each name.
    pub fn named(&self) -> &[NamedRules<'a>] {
        self.named.get_or_init(|| self.policy.named_rules())
    }

    pub fn catch_all(&self) -> Option<&NamedRules<'a>> {
        self.named().iter().find(|set| set.is_catch_all)
    }

    /// What a crawler gets that rules ask about by name: a search engine's, or a successor.
    pub fn treatment(&self, crawler: &str) -> Option<Treatment<'_>> {
        let table = || self.policy.table_for(&self.linter.watched.audience, Reading::Answer);
        self.watched.get_or_init(table).named(crawler)
    }

    pub fn collision(&self, name: &Name) -> Option<&Collision<'a>> {
        let all = self.collisions.get_or_init(|| {
            let mut all = self.policy.collisions();
            all.sort_unstable_by_key(|collision| collision.line);
            all
        });
        all.get(all.binary_search_by_key(&name.line.number, |collision| collision.line).ok()?)
    }

    /// The rules that lose everywhere to an opposite one, in order, each with its place in
    /// [`Self::named`].
    pub fn overridden(&self) -> &[(usize, IdleRule)] {
        self.overridden.get_or_init(|| {
            let mut all = Vec::new();
            for (place, set) in self.named().iter().enumerate() {
                all.extend(set.rules.overridden_rules().into_iter().map(|idle| (place, idle)));
            }
            all.sort_by_key(|(_, idle)| idle.line);
            all.dedup_by_key(|(_, idle)| idle.line);
            all
        })
    }
}
