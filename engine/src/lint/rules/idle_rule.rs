//! `idle-rule`: Some rules change nothing.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{Reads, Rule};
use crate::lint::file::File;
use crate::lint::report::{Report, details};
use crate::lint::words::quote;
use crate::lint::{Finding, Severity};
use crate::robots::{Access, Key, Line};

pub(super) const RULE: Rule = Rule {
    name: "idle-rule",
    severity: Severity::Note,
    summary: "Some rules change nothing.",
    why: "They repeat another in their group, lie within a shorter Disallow, or are Allow \
          rules that a Disallow overrides everywhere. One note lists them. An Allow with \
          nothing to override, such as `Allow: /`, is not reported, nor is a Disallow that \
          only a wildcard in the middle of another covers. Paths are matched as Google does, \
          so check the shorter file with `diff`: another parser may need one of the rules.",
    example: Some((
        "User-agent: *\nDisallow: /admin/\nDisallow: /admin/users/\n",
        "User-agent: *\nDisallow: /admin/\n",
    )),
    fixable: false,
    reads: Reads::Lines,
    check,
};

fn check(file: &File, report: &mut Report) {
    let repeats = file.groups.iter().flat_map(|lines| repeats(file, lines));
    // A rule of a shared group may be idle for one name and not for another.
    let sets = std::iter::once(())
        .flat_map(|()| file.named())
        .filter(|set| !set.is_shared && set.rules.lines().nth(2).is_some());
    let covered = sets
        .flat_map(|set| set.rules.covered_rules())
        .filter_map(|idle| Some((idle.line, (idle.instead.line?, "is covered by"))));
    let overridden = std::iter::once(()).flat_map(|()| file.overridden());
    let overridden = overridden
        .filter(|(set, idle)| idle.instead.access == Access::Deny && !file.named()[*set].is_shared);
    let overridden = overridden
        .filter_map(|(_, idle)| Some((idle.line, (idle.instead.line?, "is overridden by"))));
    let is_plain = |&(line, (by, _)): &(usize, (usize, _))| {
        // A group that lost all its rules would run on into the next.
        let group = |number| file.name_above(number).map(|name| name.group);
        !file.has_bad_path(line)
            && !file.has_bad_path(by)
            && !file.is_in_joined_group(line)
            && (group(line) == group(by) || !is_first_rule(file, line))
    };
    report.together(repeats.chain(covered).chain(overridden).filter(is_plain), |first, all| {
        let says = |&(line, (by, relation)): &(usize, (usize, &str))| {
            format!("{} {relation} line {by}", quote(file.code_text(line)))
        };
        let (message, help) = match all.len() {
            1 => (format!("this rule changes nothing: {}", says(first)), "delete it"),
            many => (format!("{many} rules change nothing"), "delete them"),
        };
        Finding::new(&RULE, message)
            .at(first.0, file.code(first.0))
            .help(help)
            .details(details(file, all, says))
    });
}

/// The rules of a group that repeat an earlier one, each with the line of the first.
fn repeats(file: &File, group: &[Line]) -> Vec<(usize, (usize, &'static str))> {
    let rules = || group.iter().filter(|line| line.key.is_rule() && !line.value_span.is_empty());
    if rules().nth(1).is_none() {
        return Vec::new();
    }
    let mut seen = HashMap::with_capacity_and_hasher(group.len(), RandomState::default());
    let repeat = |line: &Line| {
        let first = *seen.entry((line.key == Key::Allow, file.value(line))).or_insert(line.number);
        (first != line.number).then_some((line.number, (first, "repeats")))
    };
    rules().filter_map(repeat).collect()
}

fn is_first_rule(file: &File, number: usize) -> bool {
    let group = file.name_above(number).map_or(&[][..], |name| file.groups[name.group]);
    group.iter().find(|line| line.key.is_rule()).is_some_and(|line| line.number == number)
}
