//! The names that a User-agent value was written for. This is the one place that decides it.

use std::borrow::Cow;

use super::cut::{Class, Cut, DIRECTIVES, Reason, is_version};
use crate::crawlers::Catalogue;
use crate::text::as_seen;

/// The names that a User-agent value was written for, with `*` for everybody.
///
/// `AI2Bot` means AI2Bot, `GPTBot CCBot` means both, and `ChatGPT User` means ChatGPT-User. A
/// legal name means itself: a misspelling is not guessed at.
pub fn meant_names<'a>(value: &'a [u8], catalogue: &'a Catalogue) -> Vec<Cow<'a, str>> {
    let cut = Cut::of(value);
    if !cut.class.is_illegal() {
        return vec![cut.token.into()];
    }
    if let Some(known) = catalogue.get(value) {
        return vec![known.name.as_str().into()];
    }
    let seen = as_seen(value);
    let (mut rest, mut names) = (seen.as_str(), Vec::new());
    loop {
        let directive = swallowed_directive(rest.as_bytes());
        let (text, after) = rest.split_at(rest.len() - directive.map_or(0, <[u8]>::len));
        add_names(text.trim(), catalogue, &mut names);
        match after.split_once(':') {
            Some((key, more)) if key.trim().to_ascii_lowercase().ends_with("agent") => rest = more,
            _ => return names.into_iter().map(|name| name.to_owned().into()).collect(),
        }
    }
}

/// The end of a value from where a directive begins that should have had a line of its own.
pub fn swallowed_directive(value: &[u8]) -> Option<&[u8]> {
    memchr::memchr_iter(b':', value).find_map(|colon| {
        let before = value[..colon].trim_ascii_end();
        let starts = DIRECTIVES.iter().filter_map(|key| {
            let start = before.len().checked_sub(key.len())?;
            before[start..].eq_ignore_ascii_case(key.as_bytes()).then_some(start)
        });
        // `Disallow` also ends in `allow`.
        Some(&value[starts.min()?..])
    })
}

fn add_names<'a>(text: &'a str, catalogue: &'a Catalogue, names: &mut Vec<&'a str>) {
    if Cut::of(text.as_bytes()).reason == Reason::BrowserString {
        let parts = text.split([',', ';', '|', '(', ')']);
        let words = parts.flat_map(|part| match known(bare(part), catalogue) {
            Some(_) => vec![part],
            None => part.split_whitespace().collect(),
        });
        let before = names.len();
        names.extend(words.filter_map(|word| known(bare(word), catalogue)));
        names.extend((names.len() == before).then_some(text));
        return;
    }
    let uncommented = text.trim_start_matches(['(', '[']).split(['(', '[']).next().unwrap_or(text);
    for part in uncommented.split([',', ';', '|']).map(str::trim) {
        let words: Vec<&str> = part.split_whitespace().map(bare).collect();
        let cut = Cut::of(part.as_bytes());
        if let Some(name) = known(part, catalogue) {
            names.push(name);
        } else if is_list(&words, catalogue) {
            names.extend(words.into_iter().filter(|word| is_crawler(word, catalogue)));
        } else if matches!(cut.class, Class::Legal | Class::Suffix | Class::CatchAll) {
            names.push(cut.token);
        } else if !bare(part).is_empty() {
            let resembled = catalogue.resembling(bare(part));
            names.push(resembled.map_or(bare(part), |crawler| &crawler.name));
        }
    }
}

fn known<'c>(name: &str, catalogue: &'c Catalogue) -> Option<&'c str> {
    Some(&catalogue.get(name.as_bytes())?.name)
}

/// Spaces part names only where the words are plainly crawlers, as `Offline Explorer` is one name.
fn is_list(words: &[&str], catalogue: &Catalogue) -> bool {
    words.iter().filter(|word| is_crawler(word, catalogue)).count() > 1
        && words.iter().any(|word| known(word, catalogue).is_some())
}

fn is_crawler(word: &str, catalogue: &Catalogue) -> bool {
    let lower = word.to_ascii_lowercase();
    let ends_in = |kind: &&str| lower.strip_suffix(kind).is_some_and(|stem| !stem.is_empty());
    known(word, catalogue).is_some() || ["bot", "spider", "crawler"].iter().any(ends_in)
}

/// A name without its version, and without quotes or stars around it.
fn bare(name: &str) -> &str {
    let name = name.split('/').next().unwrap_or(name).trim();
    let versioned = name.rsplit_once(' ').filter(|(_, last)| is_version(last.as_bytes()));
    let is_wrapping = |c: char| c.is_whitespace() || "\"'`“”„‘’«»<>*:)]\u{fffd}".contains(c);
    versioned.map_or(name, |(name, _)| name).trim_matches(is_wrapping)
}
