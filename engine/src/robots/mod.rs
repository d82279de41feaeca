//! Bytes to lines, groups and verdicts, as seven real parsers read them. No I/O.
//!
//! [`Robots`] reads a file in one [`Dialect`] and gives [`Verdict`]s. To ask many files the same
//! question, prepare [`Agents`] and a [`Target`] once. [`agent_lines()`] is a much quicker way to
//! only the User-agent lines. Nothing here limits a file's size: [`whole_lines`] does.

mod agent_lines;
mod agents;
mod applied;
mod chosen;
mod dialects;
mod digits;
mod encoding;
mod file;
mod gist;
mod glob;
mod layout;
mod line;
mod names;
mod parser;
mod scan;
mod sort_key;
mod space;
mod split;
mod target;
mod verdict;

pub use agent_lines::{AgentLine, agent_lines, is_catch_all, token};
pub use agents::Agents;
pub(crate) use applied::{Applied, Choices};
pub(crate) use chosen::Chosen;
pub use dialects::{Dialect, UnknownDialect};
pub(crate) use encoding::before_slash;
pub use file::Robots;
pub use gist::gist;
pub use line::{Key, Line};
pub(crate) use names::Names;
pub(crate) use sort_key::SortKey;
pub use split::{SIZE_LIMIT, split_lines, whole_lines};
pub use target::Target;
pub(crate) use target::{Prepared, is_taken_as_written};
pub(crate) use verdict::Hit;
pub use verdict::{Access, Scope, Verdict};
