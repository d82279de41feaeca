//! Captures to outcomes, rows, counts and differences. No I/O.

mod body;
mod census;
mod clusters;
mod collisions;
mod counts;
pub mod effects;
mod endings;
pub mod escape;
mod outcome;
mod reliability;
mod row;
mod share;
mod tally;

pub use body::{AgentRow, BodyFacts};
pub use census::Census;
pub use clusters::{Cluster, Grouping};
pub use collisions::collisions;
pub use counts::{Counts, Lines, Measure, Reasons};
pub use endings::Endings;
pub use outcome::{Detail, Outcome, Standing};
pub use reliability::{Doubt, doubts};
pub use row::{KeptBody, SiteRow};
pub use share::Share;
pub use tally::Tally;
