//! `name-cut`: Google's parser cuts the value inside the name.

use super::{Reads, Rule, empty_token, wrong_crawler};
use crate::lint::file::File;
use crate::lint::name::{Fault, Name};
use crate::lint::report::{Report, details};
use crate::lint::words::quote;
use crate::lint::{Crawler, Finding, Severity};

pub(super) const RULE: Rule = Rule {
    name: "name-cut",
    severity: Severity::Error,
    summary: "Google's parser cuts the value inside the name.",
    why: "RFC 9309 §2.2.1 allows only letters, `-` and `_` in a name, and Google's parser \
          stops at any other byte. It is an error where a known crawler is spelt wrongly. \
          Names such as `MJ12bot`, `360Spider` or `Offline Explorer`, for which there is no \
          better spelling, share one note. Like every cut, it fails `lint` by default. Keep \
          those lines, since the crawlers look for their whole names. Do not add the short \
          form: `AI` is part of other names, which `urllib` then matches too.",
    example: Some(("User-agent: GPT Bot\nDisallow: /\n", "User-agent: GPTBot\nDisallow: /\n")),
    fixable: false,
    reads: Reads::Names,
    check,
};

fn check(file: &File, report: &mut Report) {
    let is_mine = |name: &&Name| match name.fault {
        Some(Fault::InName) => !wrong_crawler::reports(file, name),
        // Ignoring either rule accepts a name such as `360Spider`.
        Some(Fault::NoToken) => {
            empty_token::may_be_real(file, name)
                && !file.linter.config().ignores_rule(empty_token::RULE.name)
        }
        _ => false,
    };
    let cut = || file.names.iter().filter(is_mine);
    report.together(cut().filter(|name| misspelt(file, name).is_none()), |first, all| {
        own_spellings(file, first, all)
    });
    let names = cut().filter_map(|name| Some((name, misspelt(file, name)?)));
    report.each(names, |(name, meant)| {
        let (value, token, meant) = (quote(name.value), quote(name.cut.token), &meant.name);
        let message = format!("this line misses {meant}: Google's parser reads {value} as {token}");
        file.cut_finding(&RULE, name, message).help(format!("write `User-agent: {meant}`"))
    });
}

/// The known crawler whose name the value gets wrong, and does not just add a version to.
fn misspelt<'a>(file: &File<'a, '_>, name: &Name) -> Option<&'a Crawler> {
    file.respelt(name).filter(|meant| {
        let (start, rest) = name.value.split_at(meant.name.len().min(name.value.len()));
        !(start.eq_ignore_ascii_case(meant.name.as_bytes()) && matches!(rest, [b'/' | b'+', ..]))
    })
}

fn own_spellings(file: &File, first: &Name, all: &[&Name]) -> Finding {
    let (subject, them) = match all.len() {
        1 => (format!("the name {}", quote(first.value)), "it"),
        many => (format!("{many} names"), "them"),
    };
    let message = format!(
        "Google's parser cuts {subject} short, so a crawler built on that parser would not find \
         itself here"
    );
    let help = format!(
        "keep a crawler's real name as it is, and block {them} at the server if you must be sure; \
         `# robocensus: ignore-file name-cut` accepts such names"
    );
    let listed =
        details(file, all, |name| format!("{} is {}", quote(name.value), file.what_is_read(name)));
    file.cut_finding(&RULE, first, message).help(help).details(listed).severity(Severity::Note)
}
