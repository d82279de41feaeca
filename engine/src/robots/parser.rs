//! Where parsers can differ. The defaults are what most of them do.

use std::borrow::Cow;
use std::ops::Range;

use super::agents;
use super::chosen::Chosen;
use super::encoding::lower_case;
use super::file::Robots;
use super::glob;
use super::line::{Key, Line};
use super::names::Names;
use super::verdict::Access;

pub(super) trait Parser {
    /// What ends a line besides CR and LF.
    const BREAKS: &[&str] = &[];
    const EMPTY_LINE_ENDS_GROUP: bool = false;
    /// Whether a file without User-agent lines applies its rules to everybody.
    const RULES_NEED_NO_NAME: bool = false;
    /// Whether only a name's first group counts, and in it the first rule that matches.
    const FIRST_WINS: bool = false;

    /// The text that the parser sees.
    fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
        bytes.into()
    }

    /// How many bytes at the start are taken for a byte order mark. Decoding must keep them.
    fn start(_bytes: &[u8]) -> usize {
        0
    }

    /// Splits one line, or skips it. Must agree with [`Line::ordinary`].
    fn read(text: &[u8], span: Range<usize>) -> Option<Line>;

    /// Whether a line that is neither a name nor a rule makes the next name open a new group.
    fn ends_names(_key: Key, _value: &[u8]) -> bool {
        false
    }

    /// The number of a line at which the parser throws.
    fn failure(_robots: &Robots) -> Option<usize> {
        None
    }

    /// The lines that outrank a group's rules, in file order.
    fn overrides(_robots: &Robots) -> Vec<Override> {
        Vec::new()
    }

    /// Which of a group's User-agent lines give names.
    fn naming(_robots: &Robots, _group: &[Line]) -> Naming {
        Naming::All
    }

    /// A line's value as the parser goes on to use it.
    fn value<'r>(robots: &'r Robots, line: &Line) -> Cow<'r, [u8]> {
        robots.value(line).into()
    }

    /// The names that a User-agent value gives, with `*` for the catch-all. ASCII case is ignored.
    fn names(value: &[u8], add: impl FnMut(&[u8]));

    fn prepare_agent(agent: usize, name: &str, forms: &mut agents::Forms) {
        forms.whole.add(agent, &lower_case(name.as_bytes()));
    }

    fn choose(robots: &Robots, agents: &agents::Prepared, chosen: &mut Chosen) {
        choose_equal(&robots.names, agents, chosen);
    }

    /// What follows a URL's host, as it is compared with patterns.
    fn target(tail: &[u8]) -> Vec<u8>;

    /// Whether the URL is allowed whatever the rules say.
    fn is_exempt(_tail: &[u8], target: &[u8]) -> bool {
        target == b"/robots.txt"
    }

    /// The Allow pattern that a rule with no value stands for, if any.
    fn empty_rule(_access: Access) -> Option<&'static [u8]> {
        None
    }

    /// The patterns that a rule with a value stands for. A value that [`super::target::is_taken_as_written`]
    /// must stand for itself alone.
    fn patterns(value: &[u8], access: Access, add: impl FnMut(&[u8]));

    /// How strongly `pattern` matches, if it does. The top score wins and Allow takes a tie.
    fn score(pattern: &[u8], target: &[u8]) -> Option<usize> {
        let (text, anchored) = glob::split_anchor(pattern);
        glob::matches(text, anchored, target).then_some(pattern.len())
    }
}

#[derive(PartialEq, Eq)]
pub(super) enum Naming {
    All,
    OnlyCatchAll,
    None,
}

/// A line that can decide for the agents of some User-agent lines, whatever the rules say.
#[derive(Debug, Clone)]
pub(super) struct Override {
    /// Those User-agent lines lie in this range of the file's keyed lines.
    pub lines: Range<usize>,
    /// Of the overrides that reach an agent, only the lowest counts.
    pub rank: i64,
    /// `None` leaves the verdict to the rules.
    pub access: Option<Access>,
    pub number: usize,
}

pub(super) fn choose_equal(names: &Names, agents: &agents::Prepared, chosen: &mut Chosen) {
    for entry in names.entries() {
        agents.whole.equal_to(entry.name).for_each(|agent| chosen.set(agent, entry.id));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::robots::dialects::{Dialect, with_parser};
    use crate::robots::split::Lines;
    use crate::robots::target::is_taken_as_written;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_parser_takes_a_plain_rule_as_it_is(rule in "/([/aZ9._~;*$-]|index|\\.html?|%2e){0,6}") {
            for dialect in Dialect::ALL.into_iter().filter(|_| is_taken_as_written(rule.as_bytes())) {
                for access in [Access::Allow, Access::Deny] {
                    let mut patterns = Vec::new();
                    with_parser!(dialect, P => P::patterns(rule.as_bytes(), access, |pattern| {
                        patterns.push(pattern.to_vec());
                    }));
                    prop_assert_eq!(patterns, [rule.as_bytes()], "{}", dialect);
                }
            }
        }

        #[test]
        fn every_parser_agrees_on_an_ordinary_line(
            line in "([Dd]isallow|[Aa]llow|[Uu]ser-[Aa]gent|[Ss]itemap):[ :/a*]{0,5}",
        ) {
            let text = line.as_bytes();
            let ordinary = Line::ordinary(text, &Lines::new(text, 0).next().unwrap()).unwrap();
            for dialect in Dialect::ALL {
                let own = with_parser!(dialect, P => P::read(text, 0..text.len())).unwrap();
                let said = |line: &Line| (line.key, line.key_span.clone(), &text[line.value_span.clone()]);
                prop_assert_eq!(said(&own), said(&ordinary), "{}", dialect);
            }
        }
    }
}
