//! What is wrong with a robots.txt file, and how to mend it. No I/O. Start with [`Linter`].

mod address;
mod config;
mod expectation;
mod file;
mod finding;
mod fix;
mod group;
mod keys;
mod linter;
mod managed;
mod name;
mod path;
mod proof;
mod report;
mod rules;
mod silence;
mod sniff;
mod watched;
#[doc(hidden)]
pub mod words;

pub use crate::crawlers::{Catalogue, CatalogueError, Crawler, Purpose};
pub use crate::policy::{Class, Cut, Reason};
pub use crate::text::visible;
pub use config::{Config, FailOn, UnknownRule};
pub use expectation::Expectation;
pub use finding::{Detail, Finding, Headline, Severity};
pub use fix::{Change, Fixed};
pub use linter::{Agent, Linter, Review, Served};
pub use managed::{ManagedBlock, managed_blocks};
pub use report::MOST_DETAILS;
pub use rules::{RULES, Rule};
pub use silence::{Accepted, Baseline};
pub use sniff::{Foreign, sniff};
