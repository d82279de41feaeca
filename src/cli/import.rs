//! `import`: a survey from stored data.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use jiff::civil::Date;

use super::{notice, typed_command};
use crate::import::{Inputs, Options};
use crate::store::Claim;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of files named by host
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The folder for the new survey and its report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The day on which the data was collected, as YYYY-MM-DD
    #[arg(long)]
    date: Option<Date>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let inputs = Inputs::find(&args.paths)?;
    let claim = Claim::take(&args.out, &[])?;
    let store = inputs.import(&claim, Options { date: args.date, command: typed_command() })?;
    for (reason, count) in store.manifest()?.import.unwrap_or_default().skipped {
        notice(format_args!("Skipped {count}: {reason}"));
    }
    Ok(ExitCode::SUCCESS)
}
