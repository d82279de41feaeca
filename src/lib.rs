//! Survey, lint and check robots.txt files as seven real parsers read them.
//!
#![doc = include_str!("../docs/library.md")]

mod analysis;
mod atomic;
mod capture;
#[doc(hidden)]
pub mod cli;
mod counter;
mod crawl;
mod demo;
mod diff;
mod digest;
mod document;
mod export;
mod fetch;
mod host;
mod import;
pub mod lint;
mod list;
#[doc(hidden)]
pub mod loopback;
mod manifest;
mod parallel;
mod render;
mod report;
pub mod robots;
mod signal;
mod store;
mod survey;
mod sync;
mod terminal;
mod warc;
mod web;
