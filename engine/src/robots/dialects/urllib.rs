//! Python's older `urllib.robotparser`: no wildcards, the first match wins, and a value that is
//! any part of a crawler's name names it.

use std::borrow::Cow;
use std::net::Ipv6Addr;
use std::ops::Range;

use bstr::ByteSlice;

use crate::robots::chosen::Chosen;
use crate::robots::encoding::{before_slash, decode, lower_case, quote, repair, without_breaks};
use crate::robots::line::{Spellings, without_comment};
use crate::robots::names::CATCH_ALL;
use crate::robots::parser::{Naming, Parser};
use crate::robots::split::PYTHON_BREAKS;
use crate::robots::target::{Parts, unless_bare};
use crate::robots::{Access, Key, Line, Robots, agents, digits, space, split_lines};

const KEYS: &Spellings = &[
    (Key::UserAgent, &["user-agent"]),
    (Key::Allow, &["allow"]),
    (Key::Disallow, &["disallow"]),
    (Key::CrawlDelay, &["crawl-delay"]),
    (Key::RequestRate, &["request-rate"]),
    (Key::Sitemap, &["sitemap"]),
];

/// The most digits that `int` converts.
const DIGIT_LIMIT: usize = 4300;

/// `urlsplit` refuses these in a host, because they normalise to text with one of `/?#@:` in it.
const DISGUISED_DELIMITERS: &str = "⁇⁈⁉℀℁℅℆⩴︓︖﹕﹖﹟﹫＃／：？＠";

pub(in crate::robots) struct Urllib;

impl Parser for Urllib {
    const BREAKS: &[&str] = PYTHON_BREAKS;
    const EMPTY_LINE_ENDS_GROUP: bool = true;
    const FIRST_WINS: bool = true;

    fn read(text: &[u8], span: Range<usize>) -> Option<Line> {
        Line::at_colon(text, without_comment(text, span), KEYS, space::python)
    }

    fn ends_names(key: Key, _value: &[u8]) -> bool {
        matches!(key, Key::CrawlDelay | Key::RequestRate)
    }

    fn failure(robots: &Robots) -> Option<usize> {
        if !robots.text().is_ascii()
            && let Err(error) = str::from_utf8(robots.text())
        {
            return Some(split_lines(&robots.text()[..=error.valid_up_to()]).count());
        }
        let throws = |line: &&Line| match (line.key, robots.value(line)) {
            // The common case, which can have no host.
            (Key::Allow | Key::Disallow, [b'/', next, ..]) if !b"/%\t".contains(next) => false,
            (Key::Allow | Key::Disallow, _) => {
                is_bad_host(Reference::of(&cleaned(&Self::value(robots, line))).host)
            }
            (Key::CrawlDelay | Key::RequestRate, _) => {
                is_bad_number(line.key, &Self::value(robots, line), digits::is_odd)
            }
            _ => false,
        };
        robots.groups().flatten().find(throws).map(|line| line.number)
    }

    fn naming(robots: &Robots, group: &[Line]) -> Naming {
        let is_catch_all = |line: &Line| {
            line.key == Key::UserAgent && matches!(robots.value(line), b"*" | b"%2A" | b"%2a")
        };
        let mut names = group.iter().take_while(|line| !line.key.is_rule());
        if !group.iter().any(|line| line.key.is_rule() || Self::ends_names(line.key, b"")) {
            Naming::None
        } else if names.any(is_catch_all) {
            Naming::OnlyCatchAll
        } else {
            Naming::All
        }
    }

    fn value<'r>(robots: &'r Robots, line: &Line) -> Cow<'r, [u8]> {
        let value = robots.value(line);
        let is_plain = value.iter().all(|&byte| byte.is_ascii() && byte != b'%');
        if is_plain { value.into() } else { repair(decode(value)) }
    }

    fn names(value: &[u8], mut add: impl FnMut(&[u8])) {
        add(&lower_case(value));
    }

    fn prepare_agent(agent: usize, name: &str, forms: &mut agents::Forms) {
        let name = lower_case(before_slash(name.as_bytes()));
        forms.parts.add_from(agent, &name, 0..=name.len());
    }

    fn choose(robots: &Robots, agents: &agents::Prepared, chosen: &mut Chosen) {
        let place = |id| robots.names.entry(id).first().line;
        for entry in robots.names.entries().filter(|entry| entry.name != CATCH_ALL) {
            for agent in agents.parts.starting_with(entry.name) {
                if chosen.get(agent).is_none_or(|other| place(entry.id) < place(other)) {
                    chosen.set(agent, entry.id);
                }
            }
        }
    }

    fn target(tail: &[u8]) -> Vec<u8> {
        let text = tidy(&without_breaks(&repair(decode(tail))));
        if text.is_empty() { b"/".to_vec() } else { quote(text, b"/").into_owned() }
    }

    fn is_exempt(_tail: &[u8], _target: &[u8]) -> bool {
        false
    }

    fn empty_rule(_access: Access) -> Option<&'static [u8]> {
        Some(b"")
    }

    /// A rule is parsed as a URL and put together again.
    fn patterns(value: &[u8], _access: Access, mut add: impl FnMut(&[u8])) {
        let value = cleaned(value);
        let Reference { has_scheme, host, tail } = Reference::of(&value);
        if !has_scheme {
            let slashes: &[u8] = if host.is_empty() { b"" } else { b"//" };
            add(&quote([slashes, host, &tidy(tail)].concat(), b"/"));
        }
    }

    fn score(pattern: &[u8], target: &[u8]) -> Option<usize> {
        target.starts_with(pattern).then_some(0)
    }
}

fn cleaned(value: &[u8]) -> Vec<u8> {
    without_breaks(value.trim_start_with(space::java))
}

/// A rule as `urlsplit` takes it apart.
struct Reference<'a> {
    has_scheme: bool,
    host: &'a [u8],
    tail: &'a [u8],
}

impl<'a> Reference<'a> {
    fn of(value: &'a [u8]) -> Self {
        let is_scheme = |text: &[u8]| {
            text.first().is_some_and(u8::is_ascii_alphabetic)
                && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
        };
        let scheme = value.split_once_str(":").filter(|(scheme, _)| is_scheme(scheme));
        let rest = scheme.map_or(value, |(_, rest)| rest);
        let (host, tail) = match rest.strip_prefix(b"//") {
            Some(rest) => rest.split_at(rest.find_byteset("/?#").unwrap_or(rest.len())),
            None => (&b""[..], rest),
        };
        Self { has_scheme: scheme.is_some(), host, tail }
    }
}

/// What a round trip through `urlparse` leaves: no empty parameter, query or fragment.
fn tidy(tail: &[u8]) -> Vec<u8> {
    let Parts { path, query, fragment } = Parts::of(tail);
    let has_no_parameter = |path: &&[u8]| path.rfind_byte(b';') <= path.rfind_byte(b'/');
    let path = path.strip_suffix(b";").filter(has_no_parameter).unwrap_or(path);
    [path, unless_bare(query), unless_bare(fragment)].concat()
}

fn is_bad_host(host: &[u8]) -> bool {
    let host = host.to_str_lossy();
    let bad_brackets = match host.split_once('[') {
        Some((_, rest)) => {
            !host.contains(']')
                || !is_address(rest.split_once(']').map_or(rest, |(inner, _)| inner))
        }
        None => host.contains(']'),
    };
    bad_brackets || host.contains(|c| DISGUISED_DELIMITERS.contains(c))
}

fn is_address(text: &str) -> bool {
    if let Some(future) = text.strip_prefix('v') {
        return future.split_once('.').is_some_and(|(version, rest)| {
            !version.is_empty()
                && version.bytes().all(|b| b.is_ascii_hexdigit())
                && !rest.is_empty()
        });
    }
    let (address, zone) = text.split_once('%').unwrap_or((text, "none"));
    !zone.is_empty() && !zone.contains('%') && address.parse::<Ipv6Addr>().is_ok()
}

/// Whether a delay or rate passes for digits, `odd` ones included, and then makes `int` throw.
pub(super) fn is_bad_number(key: Key, value: &[u8], odd: fn(char) -> bool) -> bool {
    let numbers = || value.split_str("/").map(|number| number.trim_with(space::python));
    let is_digit = |c| digits::decimal(c).is_some() || odd(c);
    numbers().count() == if key == Key::RequestRate { 2 } else { 1 }
        && numbers().all(|number| !number.is_empty() && number.chars().all(is_digit))
        && numbers().any(|number| number.chars().any(odd) || number.chars().count() > DIGIT_LIMIT)
}
