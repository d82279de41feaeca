//! The crate `texting_robots`: whole names only, and an empty Disallow that cancels `Disallow: /`.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use crate::robots::encoding::encode_unprintable;
use crate::robots::line::{DISALLOW, Spellings, USER_AGENT, without_comment};
use crate::robots::parser::{Override, Parser};
use crate::robots::space::{self, trim_start};
use crate::robots::target::browser_form;
use crate::robots::{Access, Key, Line, Robots, glob};

const KEYS: &Spellings = &[
    (Key::UserAgent, USER_AGENT),
    (Key::Allow, &["allow"]),
    (Key::Disallow, DISALLOW),
    (Key::CrawlDelay, &["crawl-delay", "crawl delay", "crawldelay"]),
    (Key::Sitemap, &["sitemap"]),
];

/// No shorter rule can make too large a regex.
const LONG_RULE: usize = 64;

pub(in crate::robots) struct TextingRobots;

impl Parser for TextingRobots {
    const BREAKS: &[&str] = &["\0"];
    const RULES_NEED_NO_NAME: bool = true;

    /// Each byte of a byte order mark is optional.
    fn start(bytes: &[u8]) -> usize {
        b"\xEF\xBB\xBF".iter().fold(0, |at, byte| at + usize::from(bytes.get(at) == Some(byte)))
    }

    fn read(text: &[u8], span: Range<usize>) -> Option<Line> {
        let span = trim_start(text, without_comment(text, span), space::blank);
        Line::after_key(text, span, KEYS, char::is_whitespace)
    }

    fn ends_names(key: Key, value: &[u8]) -> bool {
        key == Key::CrawlDelay && value.to_str_lossy().parse().is_ok_and(|delay: f32| delay >= 0.0)
    }

    /// Only the rules that apply to a crawler are compiled, so only they can fail.
    fn overrides(robots: &Robots) -> Vec<Override> {
        let fails = |line: &&Line| {
            line.value_span.len() >= LONG_RULE
                && line.key.is_rule()
                && robots.value(line).contains(&b'$')
                && pattern(robots.value(line)).is_some_and(|pattern| is_too_large(&pattern))
        };
        let failures = robots.layout.groups.iter().filter_map(|group| {
            let number = robots.lines()[group.clone()].iter().find(fails)?.number;
            Some(Override { lines: group.clone(), rank: 0, access: Some(Access::Error), number })
        });
        failures.collect()
    }

    fn names(value: &[u8], mut add: impl FnMut(&[u8])) {
        add(value);
    }

    fn target(tail: &[u8]) -> Vec<u8> {
        let [path, query, fragment] = browser_form(tail);
        [path.replace("^", "%5E"), query, fragment].concat()
    }

    fn empty_rule(access: Access) -> Option<&'static [u8]> {
        Some(if access == Access::Deny { b"/" } else { b"" })
    }

    fn patterns(value: &[u8], _access: Access, mut add: impl FnMut(&[u8])) {
        if let Some(pattern) = pattern(value) {
            add(&pattern);
        }
    }

    /// The first `$` is the anchor, wherever it stands.
    fn score(pattern: &[u8], target: &[u8]) -> Option<usize> {
        let matches = match pattern.find_byte(b'$').map(|anchor| pattern.split_at(anchor)) {
            Some((text, rest)) => {
                rest.find_not_byteset("*$").is_none() && glob::matches(text, true, target)
            }
            None => glob::matches(pattern, false, target),
        };
        matches.then_some(pattern.len())
    }
}

fn pattern(value: &[u8]) -> Option<Cow<'_, [u8]>> {
    value.is_utf8().then(|| encode_unprintable(value, b"\"<>`"))
}

/// Whether the regex for a rule with `$` passes the crate's size limit: a fit to measurements.
fn is_too_large(pattern: &[u8]) -> bool {
    let literals = pattern.iter().filter(|byte| !b"*$".contains(byte)).count();
    let star_runs = pattern.chunk_by(|a, b| a == b).filter(|run| run[0] == b'*').count();
    if star_runs == 0 { literals > 1338 } else { 2 * literals + 65 * star_runs > 2680 }
}
