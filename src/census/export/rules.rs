//! The table `rules`: each directive of a file, with its group.

use std::borrow::Cow;
use std::ops::Range;

use super::schema::Cell::{Escaped, Integer, Null, Text, Word};
use super::schema::{SITE_KEY, Type};
use super::table::{Run, Schema};
use crate::census::analysis::Directives;
use crate::policy::Policy;
use crate::robots::{Dialect, Key};

pub const RULES: Schema = Schema {
    name: "rules",
    key: &[SITE_KEY],
    cycle: &[],
    rest: &[
        ("line", Type::Integer),
        ("group_number", Type::Integer),
        ("directive", Type::Text),
        ("value", Type::Text),
    ],
    varied: &["value"],
};

/// A body has at most 512,000 bytes, so 32 bits hold any place in it.
pub struct Directive {
    line: u32,
    /// From 1, or 0 outside every group.
    group: u32,
    name: Cow<'static, str>,
    /// Where the value stands in the body.
    value: Range<u32>,
}

impl Directive {
    /// The lines that Google's parser finds and that the report counts.
    pub fn all_of(policy: &Policy) -> Vec<Self> {
        let google = policy.robots(Dialect::Google);
        let mut starts = google.groups().map(|lines| lines[0].number).peekable();
        let (mut directives, mut group) = (Vec::with_capacity(google.lines().len()), 0);
        for line in google.lines() {
            group += u32::from(starts.next_if_eq(&line.number).is_some());
            directives.extend(Directives::name_of(google, line).map(|name| Self {
                line: line.number as u32,
                // A sitemap is for every crawler, wherever it stands (RFC 9309 §2.2.4).
                group: if line.key == Key::Sitemap { 0 } else { group },
                name,
                value: line.value_span.start as u32..line.value_span.end as u32,
            }));
        }
        directives
    }

    pub fn row<'a>(&'a self, body: &'a [u8]) -> Run<'a, { RULES.rest.len() }> {
        let group = if self.group == 0 { Null } else { Integer(self.group.into()) };
        let name = match &self.name {
            Cow::Borrowed(known) => Word(known),
            Cow::Owned(other) => Text(other),
        };
        let value =
            body.get(self.value.start as usize..self.value.end as usize).unwrap_or_default();
        ([Integer(self.line.into()), group, name, Escaped(value)], 1)
    }
}
