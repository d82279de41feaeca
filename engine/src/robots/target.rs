//! The URL that a question is about.

use std::sync::OnceLock;

use bstr::ByteSlice;

use super::dialects::{Dialect, with_parser};
use super::encoding::{capitalise, encode_unprintable, without_breaks};
use super::parser::Parser;
use super::space;

/// For each byte, a bit of its own if it is an ASCII letter or digit.
static LETTER_BITS: [u64; 256] = {
    let (mut bits, mut byte, mut next) = ([0; 256], 0_u8, 1);
    while byte < 128 {
        if byte.is_ascii_alphanumeric() {
            (bits[byte as usize], next) = (next, next << 1);
        }
        byte += 1;
    }
    bits
};

/// A URL, prepared once for any number of files and dialects.
#[derive(Debug, Clone)]
pub struct Target {
    tail: String,
    prepared: [OnceLock<Prepared>; Dialect::ALL.len()],
}

impl Target {
    /// Takes a whole URL, whose host is ignored, or only what follows the host: `/path?query`.
    pub fn new(url: &str) -> Self {
        let is_scheme = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let tail = match url.split_once("://").filter(|(scheme, _)| is_scheme(scheme)) {
            Some((_, rest)) => rest.find(['/', '?', '#']).map_or("", |host| &rest[host..]),
            None => url,
        };
        Self { tail: tail.to_owned(), prepared: Default::default() }
    }

    /// Takes what [`Self::new`] takes, as a person types it, and encodes it as a crawler would
    /// before it asks its parser: `/bücher` becomes `/b%C3%BCcher`.
    pub fn typed(url: &str) -> Self {
        let given = Self::new(url.trim());
        let Parts { path, query, .. } = Parts::of(given.tail.as_bytes());
        let tail = [without_dot_segments(with_leading_slash(path)), query.to_vec()].concat();
        let tail = capitalise(encode_unprintable(tail, b"")).to_str_lossy().into_owned();
        Self { tail, ..given }
    }

    /// What follows the host.
    pub fn path(&self) -> &str {
        &self.tail
    }

    pub(crate) fn prepared(&self, dialect: Dialect) -> &Prepared {
        self.prepared[dialect as usize].get_or_init(|| {
            let tail = self.tail.as_bytes();
            with_parser!(dialect, P => {
                let text = P::target(tail);
                Prepared { exempt: P::is_exempt(tail, &text), ..Prepared::of(text) }
            })
        })
    }
}

/// A URL as one parser compares it with patterns.
#[derive(Debug, Clone)]
pub(crate) struct Prepared {
    pub text: Vec<u8>,
    /// Allowed whatever the rules say.
    pub exempt: bool,
    /// It has a letter or a digit, unlike `/`.
    pub has_word: bool,
    /// The [`LETTER_BITS`] of its bytes.
    holds: u64,
}

impl Prepared {
    /// `text` is already in the form that the parser compares.
    pub fn of(text: Vec<u8>) -> Self {
        let holds = text.iter().fold(0, |bits, &byte| bits | LETTER_BITS[usize::from(byte)]);
        Self { text, exempt: false, has_word: holds != 0, holds }
    }

    /// A quick test that spares nearly all rules from being normalised.
    ///
    /// Every parser keeps a rule's letters and digits, so the target has to hold them. Only those
    /// of an escape or of an index page's name can go. The plain start of a path even stays in its
    /// place, unless it could be a host's.
    #[inline]
    pub fn may_match(&self, rule: &[u8]) -> bool {
        let mut is_in_place = matches!(rule, [b'/', next, ..] if *next != b'/');
        for (at, &byte) in rule.iter().enumerate().skip(usize::from(is_in_place)) {
            if may_be_rewritten(rule, at) {
                break;
            }
            let letter = LETTER_BITS[usize::from(byte)];
            is_in_place &= letter != 0 || matches!(byte, b'/' | b'-' | b'_' | b'.');
            if letter & !self.holds != 0 || is_in_place && self.text.get(at) != Some(&byte) {
                return false;
            }
        }
        true
    }
}

/// Whether every parser compares a rule's value just as it is written.
#[inline]
pub(crate) fn is_taken_as_written(rule: &[u8]) -> bool {
    let is_kept = |(at, &byte): (usize, &u8)| match byte {
        b'.' => !rule[..at].ends_with(b"index"),
        _ => LETTER_BITS[usize::from(byte)] != 0 || matches!(byte, b'/' | b'-' | b'_' | b'~'),
    };
    rule.starts_with(b"/") && !rule.starts_with(b"//") && rule.iter().enumerate().all(is_kept)
}

/// Whether a rule can only match a URL that has a letter or a digit.
#[inline]
pub(super) fn needs_word(rule: &[u8]) -> bool {
    let first = rule.iter().position(|&byte| LETTER_BITS[usize::from(byte)] != 0 || byte == b'%');
    first.is_some_and(|at| !may_be_rewritten(rule, at))
}

/// Whether an escape or an index page's name begins here.
#[inline]
fn may_be_rewritten(rule: &[u8], at: usize) -> bool {
    rule[at] == b'%' || rule[at] == b'i' && rule[at..].starts_with(b"index.htm")
}

/// What follows a URL's host. The query keeps its `?` and the fragment its `#`.
pub(super) struct Parts<'a> {
    pub path: &'a [u8],
    pub query: &'a [u8],
    pub fragment: &'a [u8],
}

impl<'a> Parts<'a> {
    pub fn of(tail: &'a [u8]) -> Self {
        let split = |text: &'a [u8], at| text.split_at(text.find_byte(at).unwrap_or(text.len()));
        let (rest, fragment) = split(tail, b'#');
        let (path, query) = split(rest, b'?');
        Self { path, query, fragment }
    }
}

/// A query or fragment, or nothing if it is only its `?` or `#`.
pub(super) fn unless_bare(part: &[u8]) -> &[u8] {
    if part.len() > 1 { part } else { b"" }
}

pub(super) fn with_leading_slash(text: &[u8]) -> Vec<u8> {
    [b"/", text.strip_prefix(b"/").unwrap_or(text)].concat()
}

/// The path, query and fragment after WHATWG URL parsing, as it stood before `^` was encoded.
pub(super) fn browser_form(tail: &[u8]) -> [Vec<u8>; 3] {
    let tail = without_breaks(tail.trim_end_with(space::java));
    let Parts { path, query, fragment } = Parts::of(&tail);
    let path: Vec<u8> = path.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    let path = without_dot_segments(with_leading_slash(&path));
    [(&*path, "\"<>`{}"), (query, "\"<>'"), (fragment, "\"<>`")]
        .map(|(part, others)| encode_unprintable(part, others.as_bytes()).into_owned())
}

fn without_dot_segments(path: Vec<u8>) -> Vec<u8> {
    let mut slashes = memchr::memchr_iter(b'/', &path);
    if !slashes.any(|slash| matches!(path[slash + 1..], [b'.', ..] | [b'%', b'2', ..])) {
        return path;
    }
    let mut kept: Vec<&[u8]> = Vec::new();
    let mut ends_in_dots = false;
    for segment in path.split_str("/").skip(1) {
        let dots = segment.to_ascii_lowercase().replace("%2e", ".");
        ends_in_dots = dots == b"." || dots == b"..";
        if dots == b".." {
            kept.pop();
        } else if !ends_in_dots {
            kept.push(segment);
        }
    }
    kept.extend(ends_in_dots.then_some(&b""[..]));
    [&b"/"[..], &kept.join(&b'/')].concat()
}
