//! One thing that is wrong with a file.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use super::Rule;

/// How much a finding matters.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// Worth knowing, and harmless.
    Note,
    /// Probably not what the owner wants, or not what every crawler does.
    Warning,
    /// A line does not do what it says, and the owner can mend it.
    Error,
}

/// What a rule found. Text quoted from the file has been through [`visible`](super::visible).
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The [`Rule`]'s name.
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// From 1. A finding about the whole file is on line 1.
    pub line: usize,
    /// What happens because of it.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Where on its line the span starts, in characters from 1.
    pub column: usize,
    /// If it is about several lines, each of them, the first included. Otherwise empty.
    pub details: Vec<Detail>,
    /// The bytes at fault, all on one line; `None` for the whole file.
    #[serde(skip)]
    pub span: Option<Range<usize>>,
    /// A few words to print beside the span; may be empty.
    #[serde(skip)]
    pub label: String,
    /// Whether it reports a cut value that no other line of its group makes up for.
    #[serde(skip)]
    pub is_cut: bool,
    #[serde(skip)]
    pub(super) edit: Option<Edit>,
}

/// The part of a [`Finding`] that fits a row of a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Headline {
    /// The [`Rule`]'s name.
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// From 1.
    pub line: usize,
    /// What happens because of it.
    pub message: String,
}

impl From<Finding> for Headline {
    fn from(Finding { rule, severity, line, message, .. }: Finding) -> Self {
        Self { rule, severity, line, message }
    }
}

/// One of the lines that a [`Finding`] is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Detail {
    /// From 1.
    pub line: usize,
    /// What there is to say about it.
    pub text: String,
}

/// What an [`Edit`] sets out to change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Aim {
    /// What these crawlers get.
    Names(Vec<String>),
    /// Nothing under Google's parser, which already reads the line as it was meant.
    Spelling,
}

/// A change that would mend a finding, before it has been checked for side effects.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Edit {
    pub span: Range<usize>,
    pub text: Vec<u8>,
    /// Such as "add `CCBot` beside `CCBot/2.0`".
    pub summary: String,
    pub aim: Aim,
    /// A reason against it that the rule can already see.
    pub objection: Option<String>,
}

impl Finding {
    /// Whether [`Linter::fix`](super::Linter::fix) has a change to try for it.
    pub fn has_fix(&self) -> bool {
        self.edit.as_ref().is_some_and(|edit| edit.objection.is_none())
    }

    /// A finding about the whole file.
    pub(super) fn new(rule: &Rule, message: impl Into<String>) -> Self {
        Self {
            rule: rule.name,
            severity: rule.severity,
            line: 1,
            message: message.into(),
            help: String::new(),
            column: 1,
            details: Vec::new(),
            span: None,
            label: String::new(),
            is_cut: false,
            edit: None,
        }
    }

    pub(super) fn at(self, line: usize, span: Range<usize>) -> Self {
        Self { line, span: Some(span), ..self }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub(super) fn details(self, details: Vec<Detail>) -> Self {
        Self { details, ..self }
    }

    /// Makes it a note, if `is_minor`.
    pub(super) fn note_if(self, is_minor: bool) -> Self {
        if is_minor { self.severity(Severity::Note) } else { self }
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Makes an error a warning, unless `is_error`.
    pub(super) fn error_if(self, is_error: bool) -> Self {
        self.severity(if is_error { Severity::Error } else { Severity::Warning })
    }

    pub(super) fn edit(self, edit: Option<Edit>) -> Self {
        Self { edit, ..self }
    }
}

impl Aim {
    pub fn names(&self) -> &[String] {
        match self {
            Self::Names(names) => names,
            Self::Spelling => &[],
        }
    }
}

impl Edit {
    pub fn new(span: Range<usize>, text: impl Into<Vec<u8>>, summary: String) -> Self {
        Self { span, text: text.into(), summary, aim: Aim::Spelling, objection: None }
    }

    pub fn aiming_at<T: Into<String>>(self, names: impl IntoIterator<Item = T>) -> Self {
        Self { aim: Aim::Names(names.into_iter().map(Into::into).collect()), ..self }
    }
}
