//! The loop a Rust programmer writes first: tokio, reqwest with default features, `buffer_unordered`.
//!
//! With `--x25519-first`, one thing changes: the order of rustls's key exchange groups.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use futures_util::{StreamExt, stream};
use reqwest::{Client, redirect::Policy};
use rustls::NamedGroup;
use sha2::{Digest, Sha256};

const BODY_LIMIT: usize = 512_000;

async fn body_hash(client: &Client, domain: &str) -> reqwest::Result<String> {
    let request = client.get(format!("https://{domain}/robots.txt"));
    let mut response = request.send().await?.error_for_status()?;
    let (mut hash, mut room) = (Sha256::new(), BODY_LIMIT);
    while room > 0 {
        let Some(chunk) = response.chunk().await? else {
            break;
        };
        let kept = chunk.len().min(room);
        hash.update(&chunk[..kept]);
        room -= kept;
    }
    Ok(format!("{:x}", hash.finalize()))
}

/// reqwest takes up the process's default provider when there is one.
fn put_x25519_first() -> Result<(), &'static str> {
    let mut provider = rustls::crypto::aws_lc_rs::default_provider();
    provider.kx_groups.sort_by_key(|group| group.name() != NamedGroup::X25519);
    provider.install_default().map_err(|_| "a provider is installed already")
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    if env::args().any(|argument| argument == "--x25519-first") {
        put_x25519_first()?;
    }
    let list = fs::read_to_string(env::var("LAB_LIST")?)?;
    let concurrency = env::var("LAB_CONCURRENCY")?.parse()?;
    let out = Path::new(&env::var("LAB_OUT")?).join("sites.csv");
    let mut out = BufWriter::new(fs::File::create(out)?);

    // No host is visited twice, so a pool would only run the process out of descriptors.
    let client = &Client::builder()
        .user_agent("lab-peer-reqwest")
        .redirect(Policy::limited(5))
        .timeout(Duration::from_secs(10))
        .pool_max_idle_per_host(0)
        .build()?;

    let mut results = stream::iter(list.lines().filter_map(|line| line.split_once(',')))
        .map(|(_, domain)| async move { (domain, body_hash(client, domain).await) })
        .buffer_unordered(concurrency);

    writeln!(out, "domain,outcome,body_sha256")?;
    while let Some((domain, result)) = results.next().await {
        match result {
            Ok(hash) => writeln!(out, "{domain},ok,{hash}")?,
            Err(_) => writeln!(out, "{domain},failed,")?,
        }
    }
    Ok(out.flush()?)
}
