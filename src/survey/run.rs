//! Runs the crawl: one thread reads the queue, the runtime visits, and this thread writes.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::stream::{self, StreamExt, TryStreamExt};
use jiff::Timestamp;
use tokio::sync::mpsc::{self, Sender};

use super::progress::Progress;
use super::writer::{Visited, Writer};
use super::{Plan, Survey, stop};
use crate::evidence::capture::Site;
use crate::evidence::store::Store;
use crate::support::terminal::notice;
use crate::survey::crawl::{self, Events, Pass, PassEnd, Rates, Slots, Surveyor};

const NOTICEABLE_PAUSE: Duration = Duration::from_secs(2);
const SITES_FOR_THE_RESOLVER_TEST: usize = 8;
const SITES_PER_PAGE: usize = 1024;
const VISITS_AWAITING_THE_WRITER: usize = 1024;
/// A lookup may be open at two servers, and a closed one lingers for a moment.
const FILES_PER_SLOT: u64 = 2;
const FILES_BESIDE_SLOTS: u64 = 40;

/// Raises the open-file limit as far as needed, and returns the concurrency that it allows.
pub fn fit_concurrency(wanted: u32) -> Result<usize> {
    let needed = u64::from(wanted) * FILES_PER_SLOT + FILES_BESIDE_SLOTS;
    let granted =
        rlimit::increase_nofile_limit(2 * needed).context("cannot read the open-file limit")?;
    let fitting =
        (granted.saturating_sub(FILES_BESIDE_SLOTS) / FILES_PER_SLOT).clamp(1, wanted.into());
    if granted < needed {
        notice(format_args!(
            "note: the open-file limit (ulimit -n) is {granted}, so the concurrency is {fitting}, not {wanted}"
        ));
    }
    Ok(fitting.try_into()?)
}

impl Survey {
    /// Visits every site that is pending. After an error, what was stored stands.
    pub fn run(&mut self, plan: Plan) -> Result<()> {
        let (listed, pending) = self.store.progress()?;
        let folder = self.claim.folder().display();
        notice(match pending {
            0 => format!("All {listed} sites in {folder} have their outcome"),
            _ if self.is_resumed => {
                format!("Resuming {folder}: {pending} of {listed} sites to visit")
            }
            _ => format!("Surveying {listed} sites into {folder}"),
        });
        let crawled =
            if pending > 0 { self.crawl(plan, Progress::new(listed, pending)) } else { Ok(()) };
        self.store.end_log();
        crawled?;
        let mut manifest = self.store.manifest()?;
        if manifest.finished_at.is_none() {
            manifest.finished_at = Some(Timestamp::now());
            self.store.write(|batch| batch.set_manifest(&manifest))?;
        }
        Ok(())
    }

    fn crawl(&mut self, plan: Plan, mut progress: Progress) -> Result<()> {
        let Plan { network, guard, rates, concurrency, shard, .. } = plan;
        // Any shard may meet any address, so each takes an equal part of its rate.
        let shards = shard.map_or(1.0, |shard| shard.count.into());
        let rates = Rates { address: rates.address / shards, ..rates };
        let (tell, events) = std::sync::mpsc::channel();
        let slots = Arc::new(Slots::new(concurrency));
        let runtime = crawl::runtime(slots.clone(), rates)?;
        let first_sites = self.store.pending(0, SITES_FOR_THE_RESOLVER_TEST)?;
        let hosts: Vec<_> = first_sites.into_iter().map(|site| site.host).collect();
        let surveyor = Surveyor::start(network, guard, rates, slots, &hosts, Events(tell));
        let surveyor = Arc::new(runtime.block_on(surveyor)?);
        let mut manifest = self.store.manifest()?;
        self.store.begin_log()?;
        for (host, until) in self.store.holds()? {
            surveyor.hold(&host, until);
        }
        if self.is_resumed {
            // The run before may have sent its last requests only a moment ago.
            let pause = rates.longest_interval();
            if pause > NOTICEABLE_PAUSE {
                progress.say(&format!("Waiting {} s first, to keep the rates", pause.as_secs()));
            }
            thread::sleep(pause);
        }

        let stop = stop::on_signal()?;
        let _next_signal_exits = stop.clone().drop_guard();
        for pass in [Pass::First, Pass::Last] {
            let (send_page, mut pages) = mpsc::channel(1);
            let (results, visits) = mpsc::channel(VISITS_AWAITING_THE_WRITER);
            let queue = Store::open(self.claim.folder())?;
            let reader = thread::Builder::new().spawn(move || feed(&queue, &send_page))?;
            let pages = stream::poll_fn(move |context| pages.poll_recv(context));
            let sites = pages.map_ok(|page: Vec<Site>| stream::iter(page).map(Ok)).try_flatten();
            let crawl = runtime.spawn(crawl::crawl(
                surveyor.clone(),
                sites,
                pass,
                Visited::new,
                results,
                stop.clone(),
            ));

            let written = Writer {
                visits,
                events: &events,
                manifest: &mut manifest,
                progress: &mut progress,
            }
            .run(&mut self.store);
            if written.is_err() {
                crawl.abort();
            }
            let end = runtime.block_on(crawl);
            // It has nothing to report, but must close its connection before the log is folded.
            let _ = reader.join();
            let folder = self.claim.folder().display();
            written.with_context(|| format!("cannot store results in {folder}"))?;
            match end?? {
                PassEnd::Complete => break,
                PassEnd::SomePutOff => {}
                PassEnd::Stopped => bail!("interrupted"),
            }
        }
        Ok(())
    }
}

/// Sends the pending sites page by page, each from a read of its own, so that the log can be recycled.
fn feed(queue: &Store, pages: &Sender<Result<Vec<Site>>>) {
    let mut after = Some(0);
    while let Some(position) = after {
        let page = queue.pending(position, SITES_PER_PAGE);
        after = page.iter().flatten().last().map(|site| site.position);
        if pages.blocking_send(page).is_err() {
            return;
        }
    }
}
