//! Runs the rules over a file.

use std::borrow::Cow;
use std::cell::Cell;

use bstr::ByteSlice;
use serde::Serialize;

use super::file::File;
use super::name::Name;
use super::report::{Report, WHOLE_FILE, Wanted, folded};
use super::rules::{self, RULES, Reads};
use super::watched::Watched;
use super::{Accepted, Baseline, Catalogue, Class, Config, Cut, Finding, Headline, Reason, Rule};
use crate::policy::{Audience, Policy};
use crate::robots::whole_lines;

/// Reviews and fixes files. Build one and share it: it holds the prepared catalogue.
///
/// ```
/// use robocensus_engine::lint::Linter;
///
/// let linter = Linter::default();
/// let file = b"User-agent: CCBot/2.0\nDisallow: /\n";
/// assert_eq!(linter.review(file, false).findings[0].rule, "suffix-cut");
/// assert_eq!(linter.fix(file).text, b"User-agent: CCBot/2.0\nUser-agent: CCBot\nDisallow: /\n");
/// ```
pub struct Linter {
    audience: Cow<'static, Audience>,
    config: Config,
    pub(super) watched: Watched,
}

/// How a site served a file. The default is for one that was not fetched.
#[derive(Debug, Clone, Copy, Default)]
pub struct Served<'a> {
    /// The value of the Content-Type header.
    pub content_type: Option<&'a str>,
    /// The address that was asked for.
    pub url: Option<&'a str>,
}

/// A User-agent line as Google's parser reads it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Agent {
    /// From 1.
    pub line: usize,
    /// The value, with U+FFFD for what is not UTF-8.
    pub value: String,
    /// What the parser compares: `*` for the catch-all, and possibly empty.
    pub token: String,
    /// How much survives.
    pub class: Class,
    /// Why.
    pub reason: Reason,
}

/// All that is known about one file. It serialises as `{"agents", "findings"}`.
#[derive(Serialize)]
pub struct Review<'a> {
    /// Every User-agent line.
    pub agents: Vec<Agent>,
    /// In the order of their lines.
    pub findings: Vec<Finding>,
    /// How many lines would have been reported but for the baseline.
    #[serde(skip)]
    pub accepted: usize,
    /// The bytes that the findings' spans point into.
    #[serde(skip)]
    pub body: &'a [u8],
    #[serde(skip)]
    policy: Policy<'a>,
}

impl Default for Linter {
    fn default() -> Self {
        Self::new(Config::default(), None)
    }
}

impl Linter {
    /// A linter that knows the crawlers of `catalogue`, or else the built-in ones.
    pub fn new(config: Config, catalogue: Option<Catalogue>) -> Self {
        let own = catalogue.map(|catalogue| Cow::Owned(Audience::new(catalogue)));
        let audience = own.unwrap_or_else(|| Cow::Borrowed(Audience::builtin()));
        Self { watched: Watched::new(&audience), audience, config }
    }

    /// The crawlers that its reviews are about.
    pub fn audience(&self) -> &Audience {
        &self.audience
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The crawlers that it knows.
    pub fn catalogue(&self) -> &Catalogue {
        self.audience.catalogue()
    }

    /// Reviews a file. `truncated` says that `body` is only its beginning.
    pub fn review<'a>(&'a self, body: &'a [u8], truncated: bool) -> Review<'a> {
        self.review_served(body, truncated, Served::default())
    }

    /// Reviews a file that was fetched from a site.
    pub fn review_served<'a>(
        &'a self,
        body: &'a [u8],
        truncated: bool,
        served: Served,
    ) -> Review<'a> {
        self.review_since(body, truncated, served, &Baseline::new())
    }

    /// Reviews a file, leaving out what `baseline` has accepted.
    pub fn review_since<'a>(
        &'a self,
        body: &'a [u8],
        truncated: bool,
        served: Served,
        baseline: &Baseline,
    ) -> Review<'a> {
        let policy = Policy::new(whole_lines(body, truncated), &self.audience);
        let file = File::new(self, &policy, body, truncated, served);
        let (findings, accepted) = self.findings_since(&file, baseline);
        let agent = |name: &Name| {
            let Cut { token, class, reason } = name.cut;
            let value = name.value.to_str_lossy().into_owned();
            Agent { line: name.line.number, value, token: token.to_owned(), class, reason }
        };
        let agents = file.names.iter().map(agent).collect();
        drop(file);
        Review { agents, findings, accepted, body, policy }
    }

    /// The review of an address that served no file. `message` says what happened instead, and
    /// `is_absent` that the site has none, as opposed to one that could not be read.
    pub fn review_missing(&self, message: &str, is_absent: bool) -> Review<'_> {
        // Having no file allows everything, which may break an expectation.
        let mut review = self.review(b"", false);
        review.findings.retain(|_| is_absent);
        let finding = rules::no_file::finding(message, is_absent);
        if !self.config.ignores_rule(finding.rule) {
            review.findings.insert(0, finding);
        }
        review
    }

    /// The baseline that accepts all that is wrong with a file now, except unmet expectations.
    pub fn baseline(&self, body: &[u8], truncated: bool, served: Served) -> Baseline {
        let policy = Policy::new(whole_lines(body, truncated), &self.audience);
        let (file, mut all) = (File::new(self, &policy, body, truncated, served), Baseline::new());
        self.run(&file, Wanted::Lines, &Baseline::new(), |rule, report| {
            let lines = report.lines.into_iter().filter(|_| rule.reads != Reads::Settings);
            all.extend(lines.map(|number| Accepted::of(&file, rule, number)));
        });
        all
    }

    /// The rules that [`Self::review`] would report, each once and in the order of [`RULES`], at a
    /// fraction of its cost. `policy` holds the [`whole_lines`] of `body`, for any audience.
    pub fn broken_rules(&self, policy: &Policy, body: &[u8], truncated: bool) -> Vec<&'static str> {
        let (file, mut broken) = (self.brief_file(policy, body, truncated), Vec::new());
        self.run(&file, Wanted::FirstLine, &Baseline::new(), |rule, report| {
            broken.extend(report.lines.first().map(|_| rule.name));
        });
        broken
    }

    /// The findings of [`Self::review`] in short, for a `policy` as [`Self::broken_rules`] takes it.
    pub fn headlines(&self, policy: &Policy, body: &[u8], truncated: bool) -> Vec<Headline> {
        let (findings, _) =
            self.findings_since(&self.brief_file(policy, body, truncated), &Baseline::new());
        findings.into_iter().map(Headline::from).collect()
    }

    fn brief_file<'a, 'p>(
        &'a self,
        policy: &'a Policy<'p>,
        body: &'a [u8],
        truncated: bool,
    ) -> File<'a, 'p> {
        // What the policy was asked before must not change what is found.
        policy.refill_budget();
        let mut file = File::new(self, policy, body, truncated, Served::default());
        file.is_brief = true;
        file
    }

    fn findings_since(&self, file: &File, baseline: &Baseline) -> (Vec<Finding>, usize) {
        let mut findings = Vec::new();
        let accepted = self.run(file, Wanted::Findings, baseline, |_, report| {
            findings.extend(folded(file, report.findings));
        });
        findings.sort_by_key(|finding| finding.line);
        for finding in findings.iter_mut().filter(|_| !file.is_brief) {
            let start = finding.span.as_ref().map_or(0, |span| span.start);
            finding.column = file.column(finding.line, start);
        }
        (findings, accepted)
    }

    /// Hands `take` each rule's report, less what is silenced. Returns how much `baseline` silenced.
    pub(super) fn run(
        &self,
        file: &File,
        wanted: Wanted,
        baseline: &Baseline,
        mut take: impl FnMut(&'static Rule, Report),
    ) -> usize {
        let accepted = Cell::new(0);
        for rule in RULES {
            let can_be_accepted = rule.reads != Reads::Settings;
            if self.config.ignores_rule(rule.name)
                || !rule.reads.suits(file)
                || can_be_accepted && file.comments.silence(rule, WHOLE_FILE)
            {
                continue;
            }
            let in_baseline = |number| {
                !baseline.is_empty() && baseline.contains(&Accepted::of(file, rule, number))
            };
            let is_accepted = |number| {
                let holds = in_baseline(number);
                accepted.set(accepted.get() + usize::from(holds));
                holds
            };
            let is_silenced = |number| {
                can_be_accepted
                    && (rule.reads == Reads::Names && self.passes_over_name(file, number)
                        || file.comments.silence(rule, number)
                        || is_accepted(number))
            };
            let mut report = Report::new(wanted, &is_silenced, &in_baseline);
            (rule.check)(file, &mut report);
            take(rule, report);
        }
        accepted.get()
    }

    fn passes_over_name(&self, file: &File, number: usize) -> bool {
        // Markup in a page's User-agent lines is the page's fault, which is said once.
        file.name_on(number).is_some_and(|name| {
            self.config.ignores_value(name.value)
                || file.foreign.is_some() && name.value.contains(&b'<')
        })
    }
}

impl<'a> Review<'a> {
    /// What the file means, with all that the rules have already worked out.
    pub fn policy(&self) -> &Policy<'a> {
        &self.policy
    }
}
