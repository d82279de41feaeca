//! Survey, lint and check robots.txt files as seven real parsers read them.

mod atomic;
mod capture;
#[doc(hidden)]
pub mod cli;
mod digest;
mod host;
mod import;
pub mod lint;
mod list;
mod manifest;
mod parallel;
pub mod robots;
mod store;
