//! Folders of robots.txt files that are named by host.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::capture::{BODY_LIMIT, Body, Capture, Ending, Site};
use crate::host::Host;
use crate::parallel::map_in_order;
use crate::store::{Batch, SealedCapture};

/// What people add to the host's name. None is a top-level domain, so no host ends this way.
const ENDINGS: [&str; 5] = [".robots.txt", "-robots.txt", "_robots.txt", ".robots", ".txt"];

/// Extensions of other files that lie about in such folders. None is a top-level domain.
const OTHER_EXTENSIONS: [&str; 24] = [
    "bak", "csv", "db", "err", "gz", "headers", "htm", "html", "ini", "ipynb", "json", "jsonl",
    "log", "orig", "parquet", "pdf", "tar", "tmp", "toml", "tsv", "txt", "xlsx", "yaml", "yml",
];

/// These would otherwise be Moldovan sites.
const DOCUMENTS: [&str; 5] = ["changelog.md", "license.md", "notes.md", "readme.md", "sources.md"];

/// Most files fit, which saves asking each for its size.
const USUAL_BYTES: usize = 16 << 10;

/// One file for each host, in the order of the hosts' names.
#[derive(Default)]
pub struct Listing {
    files: Vec<(Host, PathBuf)>,
    skipped: BTreeMap<String, u64>,
}

impl Listing {
    /// Of two files for one host, that of the earlier folder wins, and then the first by name.
    pub fn of(folders: &[PathBuf]) -> Result<Self> {
        let mut listing = Self::default();
        for folder in folders {
            let start = listing.files.len();
            fs::read_dir(folder)
                .and_then(|mut entries| entries.try_for_each(|entry| listing.add(&entry?)))
                .with_context(|| format!("cannot read the folder {}", folder.display()))?;
            listing.files.split_at_mut(start).1.sort_unstable();
        }
        listing.files.sort_by(|a, b| a.0.cmp(&b.0));
        let found = listing.files.len();
        listing.files.dedup_by(|a, b| a.0 == b.0);
        listing.skip("second file for a host", found - listing.files.len());
        Ok(listing)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    fn add(&mut self, entry: &DirEntry) -> io::Result<()> {
        let host = entry.file_name().to_str().and_then(host_named_by);
        let path = entry.path();
        let mut kind = entry.file_type()?;
        if kind.is_symlink() {
            kind = fs::metadata(&path).map_or(kind, |target| target.file_type());
        }
        match host {
            Some(host) if kind.is_file() => self.files.push((host, path)),
            Some(host) if path.join("robots.txt").is_file() => {
                self.files.push((host, path.join("robots.txt")));
            }
            _ if kind.is_dir() => self.skip("subfolder that is not HOST/robots.txt", 1),
            Some(_) => self.skip("not a regular file", 1),
            None => self.skip("file not named by host", 1),
        }
        Ok(())
    }

    fn skip(&mut self, reason: &str, count: usize) {
        if count > 0 {
            *self.skipped.entry(reason.to_owned()).or_default() += count as u64;
        }
    }

    /// Stores every file, and says what was left out.
    pub fn store(self, batch: &Batch, date: Option<Date>) -> Result<BTreeMap<String, u64>> {
        let fetched_at = date.map(|day| Offset::UTC.to_timestamp(day.into())).transpose()?;
        let ending = Ending { fetched_at, ..Ending::default() };
        let seal = |(position, (host, path)): (u64, (Host, PathBuf))| {
            let body = read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let capture = Capture { ending: ending.clone(), hops: Vec::new(), body: Some(body) };
            let sealed = SealedCapture::from(capture);
            sealed.compressed()?;
            Ok((Site { position, rank: position, host }, sealed))
        };
        map_in_order((1..).zip(self.files).map(Ok), seal, |(site, sealed)| {
            batch.add_site(&site)?;
            batch.add_visit(site.position, 1, &sealed)
        })?;
        Ok(self.skipped)
    }
}

fn read(path: &Path) -> io::Result<Body> {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    File::open(path)?.take(BODY_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Body::capped(bytes))
}

fn host_named_by(file_name: &str) -> Option<Host> {
    let name = file_name.to_ascii_lowercase();
    let stem = ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    let host: Host = stem.parse().ok()?;
    let is_other = host.tld().is_some_and(|last| OTHER_EXTENSIONS.contains(&last));
    (!is_other && !DOCUMENTS.contains(&name.as_str())).then_some(host)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_to_name_a_file_give_its_host() {
        for name in ["a.test", "A.Test.TXT", "a.test-robots.txt", "a.test.robots.txt"] {
            assert_eq!(host_named_by(name).unwrap().as_str(), "a.test", "{name}");
        }
        for name in ["x.org_443", "192.0.2.1", "point.md", "my-robots.com"] {
            assert_eq!(host_named_by(name).unwrap().as_str(), name);
        }
    }

    #[test]
    fn other_files_are_not_sites() {
        for name in ["robots.txt", "README.md", ".DS_Store", "._a.test", "index.json", "a.test~"] {
            assert_eq!(host_named_by(name), None, "{name}");
        }
    }
}
