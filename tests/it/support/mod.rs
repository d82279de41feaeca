//! What several test modules share.

pub mod surveys;
pub mod web;

use std::path::{Path, PathBuf};
use std::process::Command;

const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

/// The binary, in an environment that says nothing about proxies, roots or colour.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_robocensus"));
    for name in PROXY_VARIABLES {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    command.env_remove("SSL_CERT_FILE").env_remove("CLICOLOR_FORCE");
    command
}

/// [`command`], with assertions on how it ends.
pub fn robocensus() -> assert_cmd::Command {
    assert_cmd::Command::from_std(command())
}

/// A path in the material beside the project. Only `#[ignore]` tests may ask for one.
pub fn shared(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path);
    assert!(path.exists(), "this test needs {}", path.display());
    path
}
