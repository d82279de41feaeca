//! `token-collision`: a cut name is read as the name of a group with other rules.

use std::collections::HashSet;

use super::{Reads, Rule};
use crate::lint::Severity;
use crate::lint::file::File;
use crate::lint::name::Fault;
use crate::lint::report::Report;
use crate::lint::words::quote;

pub(super) const RULE: Rule = Rule {
    name: "token-collision",
    severity: Severity::Warning,
    summary: "A cut name is read as the name of a group with other rules.",
    why: "Google's parser merges the groups, so each name gets the other's rules too, and \
          Allow wins a tie. Where the rules are the same, the collision is harmless and only \
          the cut's own finding shows it.",
    example: Some((
        "User-agent: AI2Bot\nAllow: /\n\nUser-agent: Ai2Bot-Dolma\nDisallow: /\n",
        "User-agent: Ai2Bot-Dolma\nDisallow: /\n",
    )),
    fixable: false,
    reads: Reads::Names,
    check,
};

fn check(file: &File, report: &mut Report) {
    let cut =
        file.names_with(Fault::InName).filter(|name| !super::wrong_crawler::reports(file, name));
    let mut seen = HashSet::new();
    let colliding = cut.filter_map(|name| {
        file.collision(name)?;
        let rival = file.rival(name)?;
        let pair = (rival.min(name.line.number), rival.max(name.line.number));
        let other =
            file.name_on(rival).filter(|other| !other.value.eq_ignore_ascii_case(name.value))?;
        seen.insert(pair).then_some((name, other))
    });
    report.each(colliding, |(name, other)| {
        let message = format!(
            "{} and {} (line {}) would get each other's rules under Google's parser, which reads both as {}",
            quote(name.value),
            quote(other.value),
            other.line.number,
            quote(name.cut.token)
        );
        name.finding(&RULE, message).help(
            "that parser cannot tell them apart: if the difference matters, keep one group here and enforce the other at the server",
        )
    });
}
