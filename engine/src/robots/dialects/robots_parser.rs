//! The npm package robots-parser: strict keys, and names compared up to their first `/`.

use std::borrow::Cow;
use std::ops::Range;

use crate::robots::encoding::{before_slash, capitalise, encode_unprintable, lower_case, repair};
use crate::robots::line::{Spellings, without_comment};
use crate::robots::parser::{Naming, Parser};
use crate::robots::target::{browser_form, unless_bare};
use crate::robots::{Access, Key, Line, Robots, agents, space};

const KEYS: &Spellings = &[
    (Key::UserAgent, &["user-agent"]),
    (Key::Allow, &["allow"]),
    (Key::Disallow, &["disallow"]),
    (Key::CrawlDelay, &["crawl-delay"]),
    (Key::Sitemap, &["sitemap"]),
    (Key::Host, &["host"]),
];

pub(in crate::robots) struct RobotsParser;

impl Parser for RobotsParser {
    fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
        repair(bytes)
    }

    fn read(text: &[u8], span: Range<usize>) -> Option<Line> {
        Line::at_colon(text, without_comment(text, span), KEYS, space::javascript)
            .filter(|line| !line.key_span.is_empty())
    }

    fn ends_names(_key: Key, _value: &[u8]) -> bool {
        true
    }

    fn naming(_robots: &Robots, group: &[Line]) -> Naming {
        let counts = group.iter().any(|line| line.key.is_rule() || line.key == Key::CrawlDelay);
        if counts { Naming::All } else { Naming::None }
    }

    fn names(value: &[u8], mut add: impl FnMut(&[u8])) {
        if !value.is_empty() {
            add(reduce(&lower_case(value)));
        }
    }

    fn prepare_agent(agent: usize, name: &str, forms: &mut agents::Forms) {
        if !name.is_empty() {
            forms.whole.add(agent, reduce(&lower_case(name.as_bytes())));
        }
    }

    fn target(tail: &[u8]) -> Vec<u8> {
        let [path, query, _] = browser_form(tail);
        capitalise([&path, unless_bare(&query)].concat()).into_owned()
    }

    fn is_exempt(_tail: &[u8], _target: &[u8]) -> bool {
        false
    }

    fn patterns(value: &[u8], _access: Access, mut add: impl FnMut(&[u8])) {
        add(&capitalise(encode_unprintable(value, br#""<>[\]^`{|}"#)));
    }
}

fn reduce(name: &[u8]) -> &[u8] {
    let name = before_slash(name);
    &name[space::trim(name, 0..name.len(), space::javascript)]
}
