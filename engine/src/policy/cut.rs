//! Where Google's parser cuts a User-agent value, and what that costs.

use serde::Serialize;
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use crate::robots::{is_catch_all, token};

pub(super) const DIRECTIVES: [&str; 6] =
    ["user-agent", "useragent", "allow", "disallow", "crawl-delay", "sitemap"];

/// How much of a value survives.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Class {
    /// `*`, which is never cut.
    CatchAll,
    /// All of it.
    Legal,
    /// The name, without something that follows it.
    Suffix,
    /// Only part of the name.
    InName,
    /// Nothing.
    Empty,
}

impl Class {
    /// Whether RFC 9309 §2.2.1 forbids such a value.
    pub fn is_illegal(self) -> bool {
        !matches!(self, Self::CatchAll | Self::Legal)
    }
}

/// Why a value has its [`Class`]. The first that holds, in this order, decides.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    /// `*` alone or before white space.
    CatchAll,
    /// No value.
    Blank,
    /// The first character is already illegal: `008`.
    NoToken,
    /// Nothing is cut: `GPTBot`.
    Legal,
    /// `Mozilla/5.0 (compatible; Foo)`.
    BrowserString,
    /// The token ends in `-` or `_`: `Nutch-1.10`.
    DanglingJoiner,
    /// `FooDisallow: /`.
    GluedDirective,
    /// `Foo, Bar`.
    NameList,
    /// No ASCII letter or digit is lost: `Wget*`.
    Punctuation,
    /// `CCBot/2.0`, `WebCopier v3.2a`.
    Version,
    /// `Foo (like Bar)`, or a URL or e-mail address after the name.
    Comment,
    /// `Foo Disallow: /`.
    SwallowedDirective,
    /// Cut at a digit: `AI2Bot`.
    Digit,
    /// Cut at a dot: `archive.org_bot`.
    Dot,
    /// Cut at a space or tab: `Offline Explorer`.
    Space,
    /// Cut at anything else: `Yahoo! Slurp`.
    Other,
}

impl Reason {
    /// The class of the values that have this reason.
    pub fn class(self) -> Class {
        match self {
            Self::CatchAll => Class::CatchAll,
            Self::Legal => Class::Legal,
            Self::Blank | Self::NoToken => Class::Empty,
            Self::Punctuation | Self::Version | Self::Comment | Self::SwallowedDirective => {
                Class::Suffix
            }
            Self::BrowserString
            | Self::DanglingJoiner
            | Self::GluedDirective
            | Self::NameList
            | Self::Digit
            | Self::Dot
            | Self::Space
            | Self::Other => Class::InName,
        }
    }
}

/// What Google's parser makes of one User-agent value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut<'a> {
    /// What the parser compares, in its original case: `*` for the catch-all, and possibly empty.
    pub token: &'a str,
    /// How much survives.
    pub class: Class,
    /// Why.
    pub reason: Reason,
}

impl<'a> Cut<'a> {
    /// Classifies the value of a User-agent line.
    pub fn of(value: &'a [u8]) -> Self {
        let (token, reason) = if is_catch_all(value) {
            ("*", Reason::CatchAll)
        } else {
            let (token, rest) = value.split_at(token(value).len());
            // A token is ASCII, so the conversion cannot fail.
            (str::from_utf8(token).unwrap_or_default(), reason(token, rest))
        };
        Self { token, class: reason.class(), reason }
    }
}

/// [`Class::is_illegal`] of a value's [`Cut`], without working out why.
#[inline]
pub(super) fn is_illegal(value: &[u8]) -> bool {
    !is_catch_all(value) && (value.is_empty() || token(value).len() < value.len())
}

/// The token of a value that is not illegal.
pub(super) fn whole_name(value: &[u8]) -> &[u8] {
    if is_catch_all(value) { b"*" } else { value }
}

fn reason(token: &[u8], rest: &[u8]) -> Reason {
    let Some(&first) = rest.first() else {
        return if token.is_empty() { Reason::Blank } else { Reason::Legal };
    };
    let next_words = skip(rest, is_blank);
    let spaced = is_blank(first);
    match first {
        _ if token.is_empty() => Reason::NoToken,
        _ if token.eq_ignore_ascii_case(b"mozilla") => Reason::BrowserString,
        _ if matches!(token.last(), Some(b'-' | b'_')) => Reason::DanglingJoiner,
        _ if next_words.starts_with(b":") && ends_in_directive(token) => Reason::GluedDirective,
        _ if lists_another_name(rest) => Reason::NameList,
        _ if !rest.iter().any(u8::is_ascii_alphanumeric) => Reason::Punctuation,
        _ if next_words.starts_with(b"/") || spaced && is_version(next_words) => Reason::Version,
        _ if matches!(next_words, [b'(' | b'[', ..]) => Reason::Comment,
        _ if spaced && is_address(next_words) => Reason::Comment,
        _ if spaced && is_directive(next_words) => Reason::SwallowedDirective,
        b'0'..=b'9' => Reason::Digit,
        b'.' => Reason::Dot,
        b' ' | b'\t' => Reason::Space,
        _ => Reason::Other,
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn skip(text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().take_while(|&&byte| unwanted(byte)).count()..]
}

fn skip_one(text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    text.split_first().filter(|&(&first, _)| unwanted(first)).map_or(text, |(_, rest)| rest)
}

fn after<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

fn ends_in_directive(token: &[u8]) -> bool {
    let end = |length| &token[token.len().saturating_sub(length)..];
    DIRECTIVES.iter().any(|name| end(name.len()).eq_ignore_ascii_case(name.as_bytes()))
}

fn is_directive(words: &[u8]) -> bool {
    let mut rests = DIRECTIVES.iter().filter_map(|name| after(words, name));
    rests.any(|rest| skip(rest, is_blank).starts_with(b":"))
}

fn lists_another_name(rest: &[u8]) -> bool {
    let is_separator = |byte: u8| matches!(byte, b',' | b';' | b'|');
    let in_version = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'.';
    let rest = rest.strip_prefix(b"/").map_or(rest, |version| skip(version, in_version));
    skip(rest, is_blank).split_first().is_some_and(|(&separator, others)| {
        is_separator(separator)
            && skip(others, is_blank).first().is_some_and(u8::is_ascii_alphanumeric)
    })
}

pub(super) fn is_version(words: &[u8]) -> bool {
    let number = skip_one(skip_one(words, |byte| matches!(byte, b'v' | b'V')), |byte| byte == b'.');
    let tail = skip(number, |byte| byte.is_ascii_digit() || byte == b'.');
    let end = skip_one(tail, |byte| byte.is_ascii_lowercase());
    number.first().is_some_and(u8::is_ascii_digit) && matches!(end, [] | [b' ' | b'\t' | b'(', ..])
}

/// Whether the first word is a URL, with the `+` that crawlers put before one, or an e-mail address.
fn is_address(words: &[u8]) -> bool {
    let word = words.split(|&byte| is_blank(byte)).next().unwrap_or_default();
    let word = skip_one(word, |byte| byte == b'+');
    ["http://", "https://", "www."].iter().any(|start| after(word, start).is_some())
        || word.iter().skip(1).any(|&byte| byte == b'@')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reason_has_its_values() {
        let cases: &[(Reason, &str, &[&str])] = &[
            (Reason::CatchAll, "*", &["*", "* v2", "*\tDisallow: /"]),
            (Reason::Blank, "", &[""]),
            (Reason::NoToken, "", &["008", "*Yeti*", "*bot", "é"]),
            (Reason::Legal, "Foo_bar-", &["Foo_bar-"]),
            (Reason::BrowserString, "Mozilla", &["Mozilla/5.0 (compatible; Foo)"]),
            (Reason::DanglingJoiner, "Nutch-", &["Nutch-1.10", "Nutch-*"]),
            (Reason::GluedDirective, "FooDisallow", &["FooDisallow: /"]),
            (Reason::NameList, "Foo", &["Foo, Bar", "Foo/1.0,Bar", "Foo | Bar", "Foo;Bar"]),
            (Reason::Punctuation, "Foo", &["Foo*", "Foo!", "Foo,", "Foo/"]),
            (Reason::Version, "Foo", &["Foo/2.0", "Foo v3.2a", "Foo 1.0 (x)", "Foo v.2"]),
            (Reason::Comment, "Foo", &["Foo (like Bar)", "Foo[x]", "Foo http://a.b", "Foo a@b.c"]),
            (Reason::SwallowedDirective, "Foo", &["Foo Disallow: /", "Foo crawl-delay: 1"]),
            (Reason::Digit, "AI", &["AI2Bot"]),
            (Reason::Dot, "archive", &["archive.org_bot"]),
            (Reason::Space, "Foo", &["Foo Explorer", "Foo 2go", "Foo Allowance"]),
            (Reason::Other, "Foo", &["Foo! Slurp", "Foo's"]),
        ];
        for &(reason, token, values) in cases {
            for value in values {
                let cut = Cut::of(value.as_bytes());
                assert_eq!((cut.reason, cut.token), (reason, token), "{value}");
                assert_eq!(is_illegal(value.as_bytes()), cut.class.is_illegal(), "{value}");
            }
        }
    }
}
