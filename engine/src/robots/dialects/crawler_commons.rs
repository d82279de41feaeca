//! crawler-commons: reads UTF-16 and HTML, never backtracks, and takes a long delay for a ban.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use crate::robots::encoding::{
    Escape, encode, encode_unprintable, escape_at, is_unreserved, lower_case, repair,
    rewrite_escapes,
};
use crate::robots::line::{
    DISALLOW, Spellings, USER_AGENT, starts_with_ignoring_case, without_comment,
};
use crate::robots::parser::{Override, Parser};
use crate::robots::space::{self, trim};
use crate::robots::split::pieces;
use crate::robots::target::Parts;
use crate::robots::{Access, Key, Line, Robots, agents, digits, glob, split_lines, token};

const KEYS: &Spellings = &[
    (Key::UserAgent, USER_AGENT),
    (Key::UserAgent, &["user-agents", "users-agent", "user-agnet", "useg-agent", "ser-agent"]),
    (Key::Allow, &["allow"]),
    (Key::Disallow, DISALLOW),
    (Key::Disallow, &["desallow", "dssalow", "dsallow", "diallow", "disallows", "disllow"]),
    (Key::CrawlDelay, &["crawl-delay", "crawl delay", "clawl-delay", "craw-delay", "crawl-deley"]),
    (Key::Sitemap, &["sitemap"]),
];

/// A Crawl-delay above this denies every URL.
const LONGEST_DELAY_MS: i64 = 300_000;

pub(in crate::robots) struct CrawlerCommons;

impl Parser for CrawlerCommons {
    const BREAKS: &[&str] = &["\u{85}", "\u{2028}", "\u{2029}"];

    fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
        let text = match bytes {
            [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes).into(),
            [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes).into(),
            _ => repair(bytes),
        };
        if !is_html(&text) {
            text
        } else if text.to_ascii_lowercase().contains_str("user-agent:") {
            without_tags(&text).into()
        } else {
            Cow::default()
        }
    }

    fn start(bytes: &[u8]) -> usize {
        super::Protego::start(bytes)
    }

    fn read(text: &[u8], span: Range<usize>) -> Option<Line> {
        Line::after_key(
            text,
            trim(text, without_comment(text, span), space::java),
            KEYS,
            space::java,
        )
    }

    /// A User-agent line claims the next Crawl-delay in its group, and the shortest claimed counts.
    fn overrides(robots: &Robots) -> Vec<Override> {
        let mut overrides = Vec::new();
        for group in &robots.layout.groups {
            let mut unclaimed = group.start;
            let lines = group.clone().zip(&robots.lines()[group.clone()]);
            for (at, line) in lines.filter(|(_, line)| line.key == Key::CrawlDelay) {
                let lines = std::mem::replace(&mut unclaimed, at)..at;
                overrides.extend(milliseconds(&robots.value(line).to_str_lossy()).map(|rank| {
                    let access = (rank > LONGEST_DELAY_MS).then_some(Access::Deny);
                    Override { lines, rank, access, number: line.number }
                }));
            }
        }
        overrides
    }

    fn names(value: &[u8], mut add: impl FnMut(&[u8])) {
        let name = lower_case(value);
        let token = token(&name);
        if !token.is_empty() {
            add(token);
        }
        if token.len() < name.len() {
            add(&name);
        }
    }

    fn prepare_agent(agent: usize, name: &str, forms: &mut agents::Forms) {
        forms.whole.add(agent, &lower_case(name.as_bytes()));
        forms.refused.extend((name == "*").then_some(agent));
    }

    fn target(tail: &[u8]) -> Vec<u8> {
        let Parts { path, query, fragment } = Parts::of(tail);
        let is_illegal = |c: char| c.is_control() || c.is_whitespace() || "\"<>\\^`{|}".contains(c);
        // A URL that `java.net.URI` rejects is read as `/`.
        if tail.chars().any(is_illegal)
            || tail.find_iter("%").any(|at| escape_at(&tail[at..]).is_none())
            || fragment.iter().skip(1).any(|&byte| byte == b'#')
            || path.find_byteset("[]").is_some()
        {
            return b"/".to_vec();
        }
        let text = [if path.is_empty() { b"/" } else { path }, query].concat();
        encode(normalise(&text), |byte| matches!(byte, b'*' | b'$')).into_owned()
    }

    fn patterns(value: &[u8], _access: Access, mut add: impl FnMut(&[u8])) {
        let pattern = normalise(value);
        add(&pattern);
        if (pattern.ends_with(b"index.htm") || pattern.ends_with(b"index.html"))
            && let Some((folder, _)) = pattern.split_once_str("index.htm")
        {
            add(&[folder, b"$"].concat());
        }
    }

    fn score(pattern: &[u8], target: &[u8]) -> Option<usize> {
        let (text, anchored) = glob::split_anchor(pattern);
        let rest = glob::consume(text, target)?;
        (!anchored || rest.is_empty() || text.ends_with(b"*")).then_some(pattern.len())
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let units = pairs.iter().map(|&pair| unit(pair)).chain(odd_byte.iter().map(|_| 0xFFFD));
    String::from_utf16_lossy(&units.collect::<Vec<_>>()).into_bytes()
}

fn is_html(text: &[u8]) -> bool {
    memchr::memchr_iter(b'<', text).any(|at| {
        ["<html", "<head", "<body"].iter().any(|tag| {
            starts_with_ignoring_case(&text[at..], tag)
                && text[at + tag.len()..].trim_start_with(space::c).starts_with(b">")
        })
    })
}

fn without_tags(text: &[u8]) -> Vec<u8> {
    let (mut out, mut copied) = (Vec::with_capacity(text.len()), 0);
    for line in split_lines(text).flat_map(|line| pieces(text, line, CrawlerCommons::BREAKS)) {
        let find = |byte, from: usize| Some(from + text[from..line.end].find_byte(byte)?);
        let mut from = line.start;
        while let Some(open) = find(b'<', from)
            && let Some(close) = find(b'>', open)
        {
            from = close + 1;
            if close > open + 1 {
                out.extend(&text[copied..open]);
                copied = from;
            }
        }
    }
    out.extend(&text[copied..]);
    out
}

/// A delay as `Double.parseDouble` or, without a dot, `Integer.parseInt` reads it.
fn milliseconds(seconds: &str) -> Option<i64> {
    if seconds.contains('.') {
        let number = seconds.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(seconds);
        return Some((number.parse::<f64>().ok()? * 1000.0 + 0.5).floor() as i64);
    }
    // Java looks at one UTF-16 unit at a time, so it knows only the digits that fit in one.
    let digit = |c: char| digits::decimal(c).filter(|_| c.len_utf16() == 1);
    let ascii = |c| digit(c).and_then(|value| char::from_digit(value, 10)).unwrap_or(c);
    Some(i64::from(seconds.chars().map(ascii).collect::<String>().parse::<i32>().ok()?) * 1000)
}

fn normalise(text: &[u8]) -> Cow<'_, [u8]> {
    let choose = |byte| if is_unreserved(byte) { Escape::Decode } else { Escape::Capitalise };
    encode_unprintable(rewrite_escapes(text, b"%25", choose), b"\"#<>[]^`{|}")
}
