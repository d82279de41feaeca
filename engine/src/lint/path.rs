//! One Allow or Disallow line, and the one thing that best explains why it misses its URLs.

use bstr::ByteSlice;

use super::file::File;
use super::{Finding, Rule};
use crate::policy::swallowed_directive;
use crate::robots::{Key, Line};
use crate::text::is_invisible;

/// Each has its own rule, so that a line is reported once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PathFault {
    Hash,
    Glued,
    Template,
    Several,
    Regex,
    NoSlash,
    Space,
    Dollar,
}

pub(super) struct BadPath<'a> {
    pub line: &'a Line,
    pub value: &'a [u8],
    /// The rest of the line after the value.
    pub after: &'a [u8],
    pub fault: PathFault,
}

const UNUSUAL: u8 = 1;
const STAR: u8 = 2;
const DOT: u8 = 4;
/// For each byte, which of those it is. A value with an unusual one needs a closer look.
const KINDS: [u8; 256] = {
    let (mut table, bytes, mut at) = ([0; 256], b" \t\\$|[{<,;:+", 0);
    while at < bytes.len() {
        table[bytes[at] as usize] = UNUSUAL;
        at += 1;
    }
    (table[b'*' as usize], table[b'.' as usize]) = (STAR, DOT);
    table
};

impl<'a> BadPath<'a> {
    /// `end` is where the line ends in `text`.
    #[inline]
    pub fn of(text: &'a [u8], line: &'a Line, end: usize) -> Option<Self> {
        let value = text.get(line.value_span.clone())?;
        let after = text.get(line.value_span.end..end).unwrap_or_default();
        Some(Self { line, value, after, fault: diagnose(value, after)? })
    }

    pub fn denies(&self) -> bool {
        self.line.key == Key::Disallow
    }

    /// What the rule was meant to do.
    pub fn verb(&self) -> &'static str {
        if self.denies() { "blocks" } else { "allows" }
    }

    pub fn key(&self) -> &'static str {
        if self.denies() { "Disallow" } else { "Allow" }
    }

    pub fn finding(&self, rule: &Rule, message: String) -> Finding {
        Finding::new(rule, message).at(self.line.number, self.line.value_span.clone())
    }
}

impl<'a> File<'a, '_> {
    pub fn paths_with(&self, fault: PathFault) -> impl Iterator<Item = &BadPath<'a>> {
        self.bad_paths.iter().filter(move |bad| bad.fault == fault)
    }
}

#[inline]
fn diagnose(value: &[u8], after: &[u8]) -> Option<PathFault> {
    if fragment(after).is_some_and(|text| !value.is_empty() || text.starts_with(b"#/")) {
        return Some(PathFault::Hash);
    }
    let start = *value.first()?;
    let has_start = matches!(start, b'/' | b'*');
    // Stars and a final `$` are all that most of these lines have.
    let body = value.strip_suffix(b"$").unwrap_or(value);
    let kinds = body.iter().fold(0, |kinds, &byte| kinds | KINDS[usize::from(byte)]);
    if has_start && kinds & UNUSUAL == 0 {
        return (kinds == STAR | DOT && has_dot_star(value)).then_some(PathFault::Regex);
    }
    Some(match () {
        // `invisible-character` reports these.
        () if !value.is_ascii() && value.chars().any(is_invisible) => return None,
        () if glued(value).is_some() => PathFault::Glued,
        // With a star, it is there to block the broken links that a site's pages make.
        () if has_placeholder(value) && !value.contains(&b'*') => PathFault::Template,
        () if several(value).len() > 1 => PathFault::Several,
        () if !has_start && value.contains_str("://") => PathFault::NoSlash,
        () if has_regex_syntax(value) || has_dot_star(value) => PathFault::Regex,
        () if !has_start => PathFault::NoSlash,
        () if value.iter().any(u8::is_ascii_whitespace) => PathFault::Space,
        () if body.contains(&b'$') => PathFault::Dollar,
        () => return None,
    })
}

/// What follows a value, from a `#` that touches it, unless that reads like a comment.
pub(super) fn fragment(after: &[u8]) -> Option<&[u8]> {
    let rest = after.strip_prefix(b"#")?;
    let (word, more) = rest.split_at(rest.find_byteset(" \t").unwrap_or(rest.len()));
    let is_alone = matches!(more.trim_ascii_start(), [] | [b'#', ..]);
    (is_alone && !word.starts_with(b"#")).then_some(&after[..=word.len()])
}

/// The end of a value from where a new line should have begun.
pub(super) fn glued(value: &[u8]) -> Option<&[u8]> {
    let is_break = |&at: &usize| {
        let rest = &value[at + 2..];
        matches!(rest, [] | [b'\\' | b'/' | b' ' | b'A'..=b'Z', ..])
            || swallowed_directive(rest) == Some(rest)
    };
    let escape =
        value.find_iter("\\n").chain(value.find_iter("\\r")).take(4).filter(is_break).min();
    let written_break = escape.or_else(|| value.find("<br")).map(|at| &value[at..]);
    written_break.or_else(|| {
        let directive = swallowed_directive(value)?;
        let before = &value[..value.len() - directive.len()];
        let (_, rest) = directive.split_once_str(":")?;
        // `/wiki/Sitemap:Index` is a path.
        let is_directive = before.last().is_none_or(u8::is_ascii_whitespace)
            || matches!(rest, [b' ' | b'\t' | b'/', ..])
            || rest.starts_with(b"http")
            || directive[..4].eq_ignore_ascii_case(b"user");
        is_directive.then_some(directive)
    })
}

/// The paths of a value that lists several, or else nothing or only the value.
pub(super) fn several(value: &[u8]) -> Vec<&[u8]> {
    let parts: Vec<_> =
        value.split(|byte| b" \t,;|".contains(byte)).filter(|part| !part.is_empty()).collect();
    let is_path = |part: &&[u8]| {
        matches!(part, [b'/', ..] | [b'*', b'.' | b'/' | b'?', ..])
            && part.iter().any(u8::is_ascii_alphanumeric)
    };
    // `/crc,*.htm` is one pattern.
    let is_parted = value.contains(&b' ') || parts.iter().all(|part| part.starts_with(b"/"));
    if is_parted && parts.iter().all(is_path) { parts } else { Vec::new() }
}

/// Whether a template's mark stands in `text`, as in `{{ site.url }}` or `${HOST}`.
pub(super) fn has_placeholder(text: &[u8]) -> bool {
    text.windows(2).any(|pair| matches!(pair, b"{{" | b"{%" | b"${" | b"<%" | b"<?"))
}

/// Syntax that only a regular expression has. Brackets alone are common in real URLs.
pub(super) fn has_regex_syntax(value: &[u8]) -> bool {
    let within = |open: u8, close: u8| {
        let pieces = value.split(move |&byte| byte == open).skip(1);
        pieces.filter_map(move |rest| Some(rest.split_at(rest.find_byte(close)?)))
    };
    let is_class = |(inside, after): (&[u8], &[u8])| {
        ["0-9", "a-z", "A-Z"].iter().any(|range| inside.contains_str(range))
            || matches!(inside, [b'^', ..] | [b'0'..=b'9', b'-', b'0'..=b'9'])
            || !inside.is_empty() && after.starts_with(b"]+")
    };
    let is_escape = |pair: &[u8]| {
        matches!(pair, [b'\\', b'.' | b'?' | b'/' | b'-' | b'*' | b'$' | b'=' | b'&'] | b".+")
    };
    let is_choice = |(inside, _): (&[u8], &[u8])| {
        inside.contains(&b',')
            && inside.iter().all(|&byte| byte == b',' || byte.is_ascii_alphanumeric())
    };
    value.starts_with(b"^")
        || value.windows(2).any(is_escape)
        || value.windows(3).any(|three| matches!(three, [b'\\', b'd' | b'w', b'+' | b'*' | b'{']))
        || within(b'{', b'}').any(is_choice)
        || within(b'[', b']').any(is_class)
        || within(b'(', b')').any(|(inside, _)| inside.contains(&b'|') || inside == b".*")
}

/// A `.*` where no real dot would stand. `/index.*` is a file with any extension.
fn has_dot_star(value: &[u8]) -> bool {
    value.starts_with(b".*")
        || memchr::memchr_iter(b'*', value)
            .any(|at| matches!(value[..at], [.., b'/' | b'=' | b'?' | b'&' | b'-' | b'_', b'.']))
}
