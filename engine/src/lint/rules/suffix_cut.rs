//! `suffix-cut`: a version, comment or punctuation follows the name.

use super::{Reads, Rule};
use crate::lint::file::File;
use crate::lint::finding::Edit;
use crate::lint::name::{Fault, Name};
use crate::lint::report::Report;
use crate::lint::words::quote;
use crate::lint::{Finding, Severity};
use crate::robots::Dialect;

pub(super) const RULE: Rule = Rule {
    name: "suffix-cut",
    severity: Severity::Warning,
    summary: "A version, comment or punctuation follows the name.",
    why: "Google's parser drops the suffix and matches the name, but most other parsers \
          compare the whole value and miss the crawler. It is a note if the crawler is unknown \
          or runs Google's parser. Like every cut, it fails `lint` by default, until the bare \
          name also stands in the group.",
    example: Some(("User-agent: CCBot/2.0\nDisallow: /\n", "User-agent: CCBot\nDisallow: /\n")),
    fixable: true,
    reads: Reads::Names,
    check,
};

fn check(file: &File, report: &mut Report) {
    report.each(file.names_with(Fault::Suffix), |name| finding(&RULE, file, name));
}

pub(super) fn finding(rule: &Rule, file: &File, name: &Name) -> Finding {
    let (value, token) = (quote(name.value), quote(name.cut.token));
    if name.is_backed {
        let message = format!(
            "Google's parser reads {value} as {token}, which is harmless: this group names {token} too"
        );
        let finding = file.cut_finding(rule, name, message).severity(Severity::Note);
        return finding.help("nothing needs to change");
    }
    let known = file.catalogue().get(name.cut.token.as_bytes());
    let is_at_risk = known.is_some_and(|crawler| crawler.parser != Some(Dialect::Google));
    let message = format!(
        "Google's parser drops the {}, but under most others this line may miss {token}",
        quote(name.dropped().trim_ascii())
    );
    file.cut_finding(rule, name, message)
        .severity(if is_at_risk { Severity::Warning } else { Severity::Note })
        .help("add a line with just the name to this group")
        .edit((!file.is_brief).then(|| add_token(file, name)))
}

fn add_token(file: &File, name: &Name) -> Edit {
    let end = file.line(name.line.number).end;
    let text = [&file.next_name_lead(name), name.cut.token.as_bytes()].concat();
    let summary = format!("add {} beside {}", quote(name.cut.token), quote(name.value));
    let objection = file
        .rival(name)
        .map(|line| format!("line {line} gives that name other rules; decide which are meant"));
    Edit { objection, ..Edit::new(end..end, text, summary).aiming_at([name.cut.token]) }
}
