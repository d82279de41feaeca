//! Standard output, whose reader may leave early without changing what a command does or returns.

use std::io::{self, Write};

use anstream::AutoStream;
use anyhow::{Context, Result};

/// Prints results, in colour if standard output takes it.
pub fn print(text: &str) -> Result<()> {
    if AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never {
        // Stripping first makes one write of what would be one for each run of colour.
        return print_bytes(anstream::adapter::strip_str(text).to_string().as_bytes());
    }
    unless_closed(anstream::stdout().lock().write_all(text.as_bytes()))
}

pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut output = io::stdout().lock();
    unless_closed(output.write_all(bytes).and_then(|()| output.flush()))
}

/// A reader that has seen enough must not turn a failing file into a passing one.
pub fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
