//! What a file means: whom each line was written for, how far each crawler gets, and what an edit
//! changes. Every answer holds for all paths, not for a sample of them.
//!
//! ```
//! use robocensus_engine::policy::{Audience, Policy, Reach, Reading};
//!
//! let audience = Audience::builtin().only(["GPTBot", "CCBot"]);
//! let policy = Policy::new(b"User-agent: GPTBot CCBot\nDisallow: /\n", &audience);
//! assert_eq!(policy.table(Reading::Asked).reaches(), [Reach::Closed, Reach::Closed]);
//! assert_eq!(policy.table(Reading::Answer).reaches(), [Reach::Closed, Reach::Open]);
//! ```

mod audience;
mod budget;
mod collisions;
mod compare;
mod cut;
mod example;
mod file;
mod index;
mod meant;
mod named;
mod needless;
mod paths;
mod reach;
mod rules;
mod search;
mod sets;
mod table;
mod usage;

pub use audience::Audience;
pub use budget::Undecided;
pub use collisions::Collision;
pub use compare::{Comparison, CrawlerChanges, compare};
pub use cut::{Class, Cut, Reason};
pub(crate) use file::full_names;
pub use file::{Policy, Reading};
pub use meant::{meant_names, swallowed_directive};
pub(crate) use named::NamedRules;
pub use reach::{Exception, Reach};
pub use rules::{Decision, Rules};
pub use search::{Example, IdleRule, PathChange};
pub use table::{Table, Treatment};
pub use usage::{Preference, Usage, UsageKey, UsageLine};
