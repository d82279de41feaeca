//! Bytes to lines, groups and verdicts, as real parsers read them. No I/O.

mod agent_lines;
mod dialects;
mod line;
mod space;
mod split;

pub use agent_lines::{AgentLine, agent_lines, is_catch_all, token};
pub use line::{Key, Line};
pub use split::{SIZE_LIMIT, split_lines, whole_lines};
