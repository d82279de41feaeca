//! Making a survey from stored data instead of the network.

mod folder;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::civil::Date;

use crate::manifest::{ImportInfo, Kind, Manifest};
use crate::store::{Claim, Store};

/// What the user says about the data.
pub struct Options {
    /// The day that the data stands for.
    pub date: Option<Date>,
    pub command: String,
}

/// Inputs that were looked at and found fit, before anything is written.
pub struct Inputs {
    paths: Vec<PathBuf>,
    files: folder::Listing,
}

impl Inputs {
    pub fn find(paths: &[PathBuf]) -> Result<Self> {
        let files = folder::Listing::of(paths)?;
        ensure!(
            !files.is_empty(),
            "found no file that is named by host, such as example.com, example.com.txt or \
             example.com/robots.txt"
        );
        Ok(Self { paths: paths.to_vec(), files })
    }

    pub fn import(self, claim: &Claim, options: Options) -> Result<Store> {
        Store::create(claim, |batch| {
            let mut manifest = Manifest::begin(Kind::Folder, options.command);
            let skipped = self.files.store(batch, options.date)?;
            let sources = self.paths.iter().map(|path| source_name(path)).collect();
            manifest.import = Some(ImportInfo { sources, skipped });
            manifest.date = options.date;
            manifest.finished_at = Some(jiff::Timestamp::now());
            Ok(manifest)
        })
    }
}

/// The last part of a path: the rest says more about the machine than about the data.
fn source_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
