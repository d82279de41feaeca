//! One User-agent line, and the one thing that best explains why its value is not a plain name.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;
use foldhash::fast::RandomState;

use super::file::File;
use super::keys;
use super::words::quote;
use super::{Catalogue, Class, Crawler, Cut, Finding, Reason, Rule};
use crate::policy::{Policy, swallowed_directive};
use crate::robots::{Dialect, Key, Line};
use crate::text::{as_seen, is_invisible, is_printable, looks_like};

/// Each has its own rule, so that a value is reported once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    Blank,
    Invisible,
    LookAlike,
    Swallowed,
    Browser,
    List,
    Star,
    NoToken,
    Suffix,
    InName,
}

pub(super) struct Name<'a> {
    pub line: &'a Line,
    pub value: &'a [u8],
    pub cut: Cut<'a>,
    /// Place among the file's groups.
    pub group: usize,
    pub fault: Option<Fault>,
    /// Another line of the group has this token as its whole value.
    pub is_backed: bool,
}

impl<'a> Name<'a> {
    /// The names of all `groups`, in order.
    pub fn all(policy: &'a Policy, groups: &[&'a [Line]], catalogue: &Catalogue) -> Vec<Self> {
        let google = policy.robots(Dialect::Google);
        let mut names = Vec::with_capacity(groups.len());
        for (group, lines) in groups.iter().enumerate() {
            let first = names.len();
            let opening = lines.iter().take_while(|line| !line.key.is_rule());
            for line in opening.filter(|line| line.key == Key::UserAgent) {
                let value = google.value(line);
                let cut = Cut::of(value);
                let mut name = Self { line, value, cut, group, fault: None, is_backed: false };
                if cut.class != Class::Legal && value != b"*" {
                    name.fault = Some(name.diagnose(policy, catalogue));
                }
                names.push(name);
            }
            Self::mark_backed(&mut names[first..]);
        }
        names
    }

    fn mark_backed(group: &mut [Self]) {
        if group.len() == 1 || group.iter().all(|name| name.cut.class != Class::Suffix) {
            return;
        }
        let whole = group.iter().filter(|name| name.fault.is_none());
        let whole: HashSet<_, RandomState> =
            whole.map(|name| name.cut.token.to_ascii_lowercase()).collect();
        for name in group.iter_mut().filter(|name| name.cut.class == Class::Suffix) {
            name.is_backed = whole.contains(&name.cut.token.to_ascii_lowercase());
        }
    }

    fn diagnose(&self, policy: &Policy, catalogue: &Catalogue) -> Fault {
        let is_printable = is_printable(self.value);
        let has = |test: fn(char) -> bool| !is_printable && self.value.chars().any(test);
        match (self.cut.class, self.cut.reason) {
            (_, Reason::Blank) => Fault::Blank,
            _ if self.value.contains(&b':') && self.swallowed().is_some() => Fault::Swallowed,
            (_, Reason::SwallowedDirective | Reason::GluedDirective) => Fault::Swallowed,
            _ if has(is_invisible) => Fault::Invisible,
            _ if has(|c| looks_like(c).is_some()) && as_seen(self.value).is_ascii() => {
                Fault::LookAlike
            }
            (_, Reason::BrowserString) => Fault::Browser,
            _ if self.value.starts_with(b"(compatible") => Fault::Browser,
            (Class::CatchAll, _) => Fault::Star,
            (Class::InName | Class::Empty, _) if self.is_list(policy, catalogue) => Fault::List,
            _ if self.value.starts_with(b"*") || self.dropped().starts_with(b"*") => Fault::Star,
            (Class::Empty, _) => Fault::NoToken,
            (Class::Suffix, _) => Fault::Suffix,
            _ => Fault::InName,
        }
    }

    fn is_list(&self, policy: &Policy, catalogue: &Catalogue) -> bool {
        let listed = || policy.meant_by(self.value);
        let are_names = || listed().all(|part| is_name(part.as_bytes(), catalogue));
        self.value.iter().any(|byte| b" \t,;|".contains(byte))
            && listed().nth(1).is_some()
            && (self.cut.reason == Reason::NameList || are_names())
    }

    /// What Google's parser does not compare.
    pub fn dropped(&self) -> &'a [u8] {
        self.value.get(self.cut.token.len()..).unwrap_or_default()
    }

    pub fn dropped_span(&self) -> Range<usize> {
        self.line.value_span.end - self.dropped().len()..self.line.value_span.end
    }

    /// Cut, and not in the one harmless way: a suffix beside a line with the bare token.
    pub fn is_cut(&self) -> bool {
        self.cut.class.is_illegal() && !self.is_backed
    }

    /// The part of the value that is a directive and should have had its own line.
    pub fn swallowed(&self) -> Option<&'a [u8]> {
        swallowed_directive(self.value)
    }

    /// Whom the line is about, in a sentence.
    pub fn whom(&self) -> Cow<'static, str> {
        match self.cut.class {
            Class::CatchAll => "every crawler without a group of its own".into(),
            _ => quote(self.value).into(),
        }
    }

    pub fn finding(&self, rule: &Rule, message: String) -> Finding {
        Finding::new(rule, message).at(self.line.number, self.line.value_span.clone())
    }
}

impl<'a> File<'a, '_> {
    pub fn names_with(&self, fault: Fault) -> impl Iterator<Item = &Name<'a>> {
        self.names.iter().filter(move |name| name.fault == Some(fault))
    }

    /// The known crawler that a value was written for, if the value is not already its name.
    pub fn respelt(&self, name: &Name) -> Option<&'a Crawler> {
        let catalogue = self.catalogue();
        if catalogue.get(name.value).is_some() {
            return None;
        }
        self.policy.meant_by(name.value).find_map(|meant| catalogue.get(meant.as_bytes()))
    }

    /// What Google's parser leaves of a value, and whether that is another group's name.
    pub fn what_is_read(&self, name: &Name) -> String {
        let token = quote(name.cut.token);
        match (name.cut.class, self.collision(name)) {
            (Class::Empty, _) => "read as no name at all".to_owned(),
            (Class::CatchAll, _) => format!("read as {token}"),
            (_, None) => format!("read as {token} (no collision)"),
            (_, Some(collision)) => {
                let (other, line) = (quote(collision.other), collision.other_line);
                format!("read as {token} (collides with {other} on line {line})")
            }
        }
    }

    /// A finding about what is cut from `name`, labelled with what is left.
    pub fn cut_finding(&self, rule: &Rule, name: &Name, message: String) -> Finding {
        let finding = Finding::new(rule, message).at(name.line.number, name.dropped_span());
        let label = if self.is_brief { String::new() } else { self.what_is_read(name) };
        Finding { label, is_cut: name.is_cut(), ..finding }
    }

    /// What turns the end of `name`'s line into the start of another User-agent value.
    pub fn next_name_lead(&self, name: &Name) -> Vec<u8> {
        let number = name.line.number;
        let indent = &self.text
            [self.line(number).start.min(name.line.key_span.start)..name.line.key_span.start];
        let key = &self.text[name.line.key_span.start..name.line.value_span.start];
        let is_right = keys::key(key).is_some_and(|key| key.eq_ignore_ascii_case(b"user-agent"));
        let key = if is_right { key } else { b"User-agent: " };
        // The last line may have no end of its own to copy.
        let after = |number| self.text.get(self.line(number).end..).filter(|rest| !rest.is_empty());
        let line_break: &[u8] = match after(number).or_else(|| after(number - 1)) {
            Some([b'\r', b'\n', ..]) => b"\r\n",
            Some([b'\r', ..]) => b"\r",
            _ => b"\n",
        };
        [line_break, indent.trim_start_with(|c| !c.is_ascii()), key].concat()
    }
}

/// A part with a space in it may be prose, as in `Foo, the friendly robot`.
pub(super) fn is_name(part: &[u8], catalogue: &Catalogue) -> bool {
    part.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(byte))
        || catalogue.get(part).is_some()
}
