//! Protego, as Scrapy calls it: lenient keys, and the longest value that starts a word of the name.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use crate::robots::chosen::Chosen;
use crate::robots::encoding::{
    Escape, is_utf8, lower_case, quote, repair, rewrite_escapes, without_breaks,
};
use crate::robots::line::{DISALLOW, Spellings, USER_AGENT, without_comment};
use crate::robots::names::{CATCH_ALL, Entry};
use crate::robots::parser::Parser;
use crate::robots::space::{self, trim, trim_start};
use crate::robots::split::PYTHON_BREAKS;
use crate::robots::target::{Parts, with_leading_slash};
use crate::robots::{Access, Key, Line, Robots, agents, glob};

const KEYS: &Spellings = &[
    (Key::UserAgent, USER_AGENT),
    (Key::Allow, &["allow"]),
    (Key::Disallow, DISALLOW),
    (Key::Sitemap, &["sitemap", "sitemaps", "site-map"]),
    (Key::Host, &["host"]),
    (Key::CrawlDelay, &["crawl-delay", "crawl delay"]),
    (Key::RequestRate, &["request-rate", "request rate"]),
    (Key::Other, &["visit-time", "visit time"]),
];

pub(in crate::robots) struct Protego;

impl Parser for Protego {
    const BREAKS: &[&str] = PYTHON_BREAKS;

    /// Scrapy deletes what is not UTF-8.
    fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
        if is_utf8(bytes) {
            return bytes.into();
        }
        <[u8]>::utf8_chunks(bytes).flat_map(|chunk| chunk.valid().bytes()).collect()
    }

    fn start(bytes: &[u8]) -> usize {
        if bytes.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 }
    }

    fn read(text: &[u8], span: Range<usize>) -> Option<Line> {
        let span = trim(text, without_comment(text, span), space::python);
        let split = Line::at_colon(text, span.clone(), KEYS, space::python);
        let is_known = |line: &Line| Key::exact(KEYS, &text[line.key_span.clone()]).is_some();
        let line = &text[span.clone()];
        let after_colon = || line.find_byte(b':').map(|colon| &line[colon + 1..]);
        if split.as_ref().is_some_and(is_known)
            || after_colon().is_some_and(|after| after.chars().next().is_none_or(space::python))
        {
            return split;
        }
        read_words(text, span).or(split)
    }

    fn ends_names(key: Key, _value: &[u8]) -> bool {
        !matches!(key, Key::Sitemap | Key::Host)
    }

    fn value<'r>(robots: &'r Robots, line: &Line) -> Cow<'r, [u8]> {
        let value = robots.value(line);
        if line.colon { value.into() } else { single_spaced(value).into() }
    }

    fn names(value: &[u8], mut add: impl FnMut(&[u8])) {
        let name = lower_case(value);
        if !name.is_empty() {
            add(&name);
        }
        if name.contains(&b'*') && name.iter().any(|&byte| byte != b'*') {
            add(&name.replace("*", ""));
        }
    }

    fn prepare_agent(agent: usize, name: &str, forms: &mut agents::Forms) {
        let name = name.trim_matches(space::python).to_lowercase();
        let partings = name.match_indices(|c| !is_in_word(c));
        let starts = partings.map(|(at, parting)| at + parting.len());
        forms.parts.add_from(agent, name.as_bytes(), starts.chain([0]));
    }

    /// The catch-all competes as a name of one letter.
    fn choose(robots: &Robots, agents: &agents::Prepared, chosen: &mut Chosen) {
        let rank = |entry: Entry| (entry.name.chars().count(), Reverse(entry.first().line));
        let floor = robots.names.catch_all().map(rank);
        for entry in robots.names.entries().filter(|entry| entry.name != CATCH_ALL) {
            for agent in agents.parts.starting_with(entry.name) {
                let held = chosen.get(agent).map(|id| rank(robots.names.entry(id)));
                if Some(rank(entry)) > held.or(floor) {
                    chosen.set(agent, entry.id);
                }
            }
        }
    }

    fn target(tail: &[u8]) -> Vec<u8> {
        let tail = without_breaks(tail);
        let Parts { path, query, .. } = Parts::of(&tail);
        with_leading_slash(&normalise(&[path, query].concat(), b"=/%"))
    }

    fn is_exempt(tail: &[u8], _target: &[u8]) -> bool {
        let tail = without_breaks(tail);
        let rest = Parts::of(&tail).path.strip_prefix(b"/robots.txt");
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(b";") && !rest.contains(&b'/'))
    }

    fn patterns(value: &[u8], access: Access, mut add: impl FnMut(&[u8])) {
        let is_url = value.starts_with(b"http://") || value.starts_with(b"https://");
        let slash: &[u8] = if is_url { b"/" } else { b"" };
        let mut add_one = |value: &[u8]| {
            let (text, anchored) = glob::split_anchor(value);
            let anchor: &[u8] = if anchored { b"$" } else { b"" };
            let pattern = [slash, &normalise(text, b"=/%*"), anchor].concat();
            add(&pattern);
            if let Some(folder) = pattern.strip_suffix(b"/index.html")
                && access == Access::Allow
            {
                add(&[folder, b"/$"].concat());
            }
        };
        add_one(value);
        if value.contains(&b'$') {
            add_one(&value.replace("$", "%24"));
        }
    }
}

/// Python's `isalnum`, unlike Rust's, leaves out vowel signs and circled letters.
fn is_in_word(c: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    GeneralCategoryGroup::Letter.contains(category) || c.is_numeric() || matches!(c, '-' | '_')
}

/// Reads a line whose first word or two are a known key.
fn read_words(text: &[u8], span: Range<usize>) -> Option<Line> {
    // Markup and prose are told by their first letters, without splitting them into words.
    let start = text[span.clone()].first_chunk::<3>()?.map(|byte| byte.to_ascii_lowercase());
    Key::find(KEYS, |name| name.as_bytes().starts_with(&start))?;
    let mut rest = span.clone();
    (0..2).find_map(|_| {
        let end = rest.end - text[rest.clone()].trim_start_with(|c| !space::python(c)).len();
        rest = trim_start(text, end..span.end, space::python);
        let key = Key::exact(KEYS, &single_spaced(&text[span.start..end]))?;
        Some(Line::new(key, span.start..end, rest.clone(), false))
    })
}

fn single_spaced(words: &[u8]) -> Vec<u8> {
    bstr::join(" ", words.fields_with(space::python))
}

/// Encodes all but `safe`, whose escapes (that of `=` apart) stay escapes.
fn normalise<'a>(text: &'a [u8], safe: &[u8]) -> Cow<'a, [u8]> {
    let stays = |byte| byte != b'=' && safe.contains(&byte);
    let choose = |byte| if stays(byte) { Escape::Capitalise } else { Escape::Decode };
    quote(repair(rewrite_escapes(text, b"%", choose)), safe)
}
