//! Finds the lines that are not `Key: value` with a key that anybody knows.

use std::ops::Range;

use bstr::ByteSlice;

use super::file::File;
use super::words::{parsers, quote};
use crate::robots::{Dialect, Key, Line, Robots};
use crate::text::{as_seen, has_at_most, is_invisible, letter_set, slips};

const DIRECTIVES: [Directive; 5] = [
    Directive { name: "Disallow", key: Key::Disallow },
    Directive { name: "User-agent", key: Key::UserAgent },
    Directive { name: "Allow", key: Key::Allow },
    Directive { name: "Sitemap", key: Key::Sitemap },
    Directive { name: "Crawl-delay", key: Key::CrawlDelay },
];

/// Keys outside RFC 9309 that some crawler reads or once read. So are all that start `ACAP-`.
const EXTENSIONS: [&str; 14] = [
    "content-signal",
    "content-usage",
    "license",
    "host",
    "clean-param",
    "request-rate",
    "visit-time",
    "noindex",
    "nofollow",
    "noarchive",
    "nosnippet",
    "indexpage",
    "schemamap",
    "robot-version",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Directive {
    pub name: &'static str,
    pub key: Key,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Oddity {
    Misspelt(Directive),
    NoColon(Directive),
    /// Right but for invisible characters.
    Hidden(Directive),
    Unknown,
}

pub(super) struct OddLine {
    pub number: usize,
    /// The line without its comment.
    pub span: Range<usize>,
    pub oddity: Oddity,
}

impl Oddity {
    /// What the line was meant to be.
    pub fn directive(self) -> Option<Directive> {
        match self {
            Self::Misspelt(meant) | Self::NoColon(meant) | Self::Hidden(meant) => Some(meant),
            Self::Unknown => None,
        }
    }
}

impl Directive {
    /// Whether verdicts depend on it in every parser.
    pub fn is_standard(self) -> bool {
        matches!(self.key, Key::UserAgent | Key::Allow | Key::Disallow)
    }

    /// The dialects that take `code` for this directive.
    pub fn read_by(self, code: &[u8]) -> Vec<Dialect> {
        Dialect::ALL.into_iter().filter(|dialect| dialect.key_of(code) == Some(self.key)).collect()
    }

    fn spelt(key: &[u8]) -> Option<Self> {
        DIRECTIVES.into_iter().find(|known| known.name.as_bytes().eq_ignore_ascii_case(key))
    }

    fn near(key: &str) -> Option<Self> {
        DIRECTIVES.into_iter().find(|known| {
            let most = known.name.len().min(10) / 4;
            let lower = |text: &str| text.to_ascii_lowercase();
            // Each letter that the directive lacks is a slip of its own.
            known.name.len().abs_diff(key.len()) <= most
                && has_at_most(letter_set(key) & !letter_set(known.name), most)
                && slips(&lower(known.name), &lower(key), most).is_some()
        })
    }
}

impl File<'_, '_> {
    /// What comes of a line that is meant as `directive` but not written as one, and whether a
    /// crawler's rules change for it under Google's parser.
    pub fn consequence(&self, number: usize, directive: Directive) -> (String, bool) {
        let readers = directive.read_by(self.code_text(number));
        if !directive.is_standard() || readers.len() == Dialect::ALL.len() {
            return ("crawlers may skip this line".to_owned(), false);
        }
        if readers.contains(&Dialect::Google) {
            let others: Vec<_> =
                Dialect::ALL.into_iter().filter(|one| !readers.contains(one)).collect();
            let others = parsers(&others);
            return (
                format!("Google reads the line, but crawlers built on {others} skip it"),
                false,
            );
        }
        let who = if readers.is_empty() { "crawlers" } else { "Google and most other crawlers" };
        let mut effect = format!("{who} skip this line");
        let lines = self.google.lines();
        let below = lines[lines.partition_point(|line| line.number <= number)..].first();
        let below = below.filter(|line| directive.key == Key::UserAgent && line.key.is_rule());
        if let Some((rule, above)) = below.zip(self.name_above(number)) {
            let (whom, line) = (quote(above.value), above.line.number);
            effect += &format!(
                ", so the rule on line {} applies to {whom} (line {line}) instead",
                rule.number
            );
        }
        (effect, true)
    }
}

/// A quick test for the four keys that make up nearly every file.
pub(super) fn is_plain(google: &Robots, line: &Line) -> bool {
    // The length and these letters tell a key from the misspellings that Google's parser accepts.
    line.colon
        && match (line.key, google.key_text(line)) {
            (Key::Disallow, [_, _, b's', b'a', b'l', b'l', b'o', _])
            | (Key::Allow, [_, _, _, _, _])
            | (Key::Sitemap, [_, _, _, _, b'm', _, _]) => true,
            (Key::UserAgent, key) => key.len() == "user-agent".len() && key[4] == b'-',
            _ => false,
        }
}

/// What is odd about a line that has lost its comment and the ASCII space around it.
pub(super) fn oddity(code: &[u8]) -> Option<Oddity> {
    if key(code).is_some_and(|key| Directive::spelt(key).is_some() || is_extension(key)) {
        return None;
    }
    let seen = as_seen(code);
    let seen_key = key(seen.as_bytes());
    if seen.is_empty() || seen_key.is_some_and(is_extension) {
        return None;
    }
    if let Some(directive) = seen_key.and_then(Directive::spelt) {
        let is_hidden = key(code).unwrap_or(code).chars().any(is_invisible);
        return Some(if is_hidden {
            Oddity::Hidden(directive)
        } else {
            Oddity::Misspelt(directive)
        });
    }
    let misspelt = seen_key.and_then(|key| Directive::near(key.to_str().ok()?));
    let in_word = |c: char| c.is_ascii_alphabetic() || matches!(c, '-' | '_');
    let mut words = seen.split(|c| !in_word(c));
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let colonless =
        || Directive::near(first).or_else(|| Directive::near(&format!("{first}-{second}")));
    // Google's parser takes any key that begins like one of its own.
    let lengthened = || {
        let read = Dialect::Google.key_of(code)?;
        DIRECTIVES.into_iter().find(|known| known.key == read && known.is_standard())
    };
    (misspelt.map(Oddity::Misspelt))
        .or_else(|| colonless().map(Oddity::NoColon))
        .or_else(|| lengthened().map(Oddity::Misspelt))
        .or(Some(Oddity::Unknown))
}

/// What stands before the first colon.
pub(super) fn key(code: &[u8]) -> Option<&[u8]> {
    Some(code[..code.find_byte(b':')?].trim_ascii_end())
}

fn is_extension(key: &[u8]) -> bool {
    EXTENSIONS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(key))
        || key.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"acap-"))
}
