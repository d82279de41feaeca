//! Takes what one rule finds, and builds messages only if somebody will read them.

use super::file::File;
use super::keys::OddLine;
use super::name::Name;
use super::path::BadPath;
use super::words::{count, quote};
use super::{Detail, Finding, Severity};
use crate::robots::Line;

/// How many lines one finding lists. Its last detail then stands for all the rest.
pub const MOST_DETAILS: usize = 1000;
/// More findings than this of one rule and severity become one.
const MOST_ALIKE: usize = 5;
/// The line of a finding about the whole file, until it is shown on line 1.
pub(super) const WHOLE_FILE: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    FirstLine,
    Lines,
    Findings,
}

pub(super) struct Report<'r> {
    wanted: Wanted,
    is_silenced: &'r dyn Fn(usize) -> bool,
    /// Whether the baseline has a line.
    pub in_baseline: &'r dyn Fn(usize) -> bool,
    /// Left empty if findings are wanted.
    pub lines: Vec<usize>,
    pub findings: Vec<Finding>,
}

/// Something that a rule can report.
pub(super) trait OnLine {
    fn number(&self) -> usize;
}

impl<'r> Report<'r> {
    pub fn new(
        wanted: Wanted,
        is_silenced: &'r dyn Fn(usize) -> bool,
        in_baseline: &'r dyn Fn(usize) -> bool,
    ) -> Self {
        Self { wanted, is_silenced, in_baseline, lines: Vec::new(), findings: Vec::new() }
    }

    /// A finding for each of `faults`.
    pub fn each<T: OnLine>(
        &mut self,
        faults: impl IntoIterator<Item = T>,
        finding: impl FnMut(T) -> Finding,
    ) {
        let heard = self.heard(faults);
        self.findings.extend(heard.into_iter().map(finding));
    }

    /// One finding for all of `faults`, which it gets in the order of their lines: the first, and
    /// all of them.
    pub fn together<T: OnLine>(
        &mut self,
        faults: impl IntoIterator<Item = T>,
        finding: impl FnOnce(&T, &[T]) -> Finding,
    ) {
        let mut heard = self.heard(faults);
        heard.sort_by_key(T::number);
        heard.dedup_by_key(|fault| fault.number());
        self.findings.extend(heard.first().map(|first| finding(first, &heard)));
    }

    /// Adds to a baseline the other lines that the faults so far depend on.
    pub fn depends_on(&mut self, lines: &[&Line]) {
        if self.wanted == Wanted::Lines && !self.lines.is_empty() {
            self.lines.extend(lines.iter().map(|line| line.number));
        }
    }

    /// The faults that need a message, for a rule that then adds to [`Self::findings`] itself.
    pub fn heard<T: OnLine>(&mut self, faults: impl IntoIterator<Item = T>) -> Vec<T> {
        let heard = faults.into_iter().filter(|fault| !(self.is_silenced)(fault.number()));
        let most = match self.wanted {
            Wanted::Findings => return heard.collect(),
            Wanted::Lines => usize::MAX,
            Wanted::FirstLine => usize::from(self.lines.is_empty()),
        };
        self.lines.extend(heard.take(most).map(|fault| fault.number()));
        Vec::new()
    }
}

/// One rule's findings, with a flood of them folded into its first.
pub(super) fn folded(file: &File, mut findings: Vec<Finding>) -> Vec<Finding> {
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let is_alike = |finding: &Finding| {
            finding.severity == severity && finding.details.is_empty() && finding.span.is_some()
        };
        if findings.iter().filter(|finding| is_alike(finding)).count() > MOST_ALIKE {
            let alike;
            (alike, findings) = findings.into_iter().partition(is_alike);
            findings.extend(fold(file, alike));
        }
    }
    findings
}

fn fold(file: &File, mut alike: Vec<Finding>) -> Option<Finding> {
    alike.sort_by_key(|finding| finding.line);
    let mut first = alike.first()?.clone();
    first.message += &format!("; likewise on {}", count(alike.len() - 1, "more line"));
    first.is_cut = alike.iter().any(|finding| finding.is_cut);
    first.details = details(file, &alike, |finding| match file.name_on(finding.line) {
        Some(name) if !finding.label.is_empty() => {
            format!("{} is {}", quote(name.value), finding.label)
        }
        _ if finding.help == first.help => quote(file.code_text(finding.line)),
        _ => format!("{}: {}", quote(file.code_text(finding.line)), finding.help),
    });
    first.edit = alike.into_iter().filter(Finding::has_fix).find_map(|finding| finding.edit);
    Some(first)
}

/// A detail for each of `faults`, up to [`MOST_DETAILS`]. One alone needs none.
pub(super) fn details<T: OnLine>(
    file: &File,
    faults: &[T],
    text: impl Fn(&T) -> String,
) -> Vec<Detail> {
    if faults.len() < 2 {
        return Vec::new();
    }
    if file.is_brief {
        return vec![Detail { line: faults[0].number(), text: String::new() }];
    }
    let (listed, rest) = faults.split_at(faults.len().min(MOST_DETAILS));
    let listed = listed.iter().map(|fault| Detail { line: fault.number(), text: text(fault) });
    let rest = rest.first().map(|first| Detail {
        line: first.number(),
        text: format!("{}, from here on", count(rest.len(), "more line")),
    });
    listed.chain(rest).collect()
}

/// Details that quote each line.
pub(super) fn quoted_lines<T: OnLine>(file: &File, faults: &[T]) -> Vec<Detail> {
    details(file, faults, |fault| quote(file.code_text(fault.number())))
}

impl OnLine for usize {
    fn number(&self) -> usize {
        *self
    }
}

impl OnLine for &Line {
    fn number(&self) -> usize {
        self.number
    }
}

impl OnLine for &OddLine {
    fn number(&self) -> usize {
        self.number
    }
}

impl OnLine for &Name<'_> {
    fn number(&self) -> usize {
        self.line.number
    }
}

impl OnLine for &BadPath<'_> {
    fn number(&self) -> usize {
        self.line.number
    }
}

impl OnLine for Finding {
    fn number(&self) -> usize {
        self.line
    }
}

impl<T: OnLine, More> OnLine for (T, More) {
    fn number(&self) -> usize {
        self.0.number()
    }
}
