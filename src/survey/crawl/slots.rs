//! The bound on open sockets, which follows what the link can carry.
//!
//! A slot is held while the network is in use and never while waiting a turn. A full link queues
//! packets or drops them, and either makes handshakes slow long before it makes them time out.
//! So the number of slots grows while handshakes are quick, and shrinks when many are slow.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep};

use super::Interruption;
use crate::net::Error;
use crate::support::sync::lock;

const FIRST_WIDTH: usize = 32;
const LEAST_WIDTH: usize = 4;
/// Handshakes that are judged together. If over a quarter were slow, the link is full.
const ROUND: usize = 32;
/// Over the fastest handshake so far. Distance alone adds less than this to most.
const SLOW: Duration = Duration::from_secs(1);
/// With no handshake for this long, the slots are waiting for dead servers and the link is idle.
pub(super) const IDLE: Duration = Duration::from_secs(1);

const SHORTAGE_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_SHORTAGE: Duration = Duration::from_secs(90);

pub(super) type Slot = OwnedSemaphorePermit;

pub struct Slots {
    free: Arc<Semaphore>,
    pub(super) most: usize,
    window: Mutex<Window>,
}

struct Window {
    width: usize,
    /// Slots beyond the width, which are dropped as they come free.
    surplus: usize,
    fastest: Duration,
    handshakes: usize,
    slow: usize,
    handshake_at: Instant,
    narrowed_at: Option<Instant>,
}

impl Slots {
    /// `most` is the most connections and lookups that may be open at once.
    pub fn new(most: usize) -> Self {
        let width = most.min(FIRST_WIDTH);
        let window = Window {
            width,
            surplus: 0,
            fastest: Duration::MAX,
            handshakes: 0,
            slow: 0,
            handshake_at: Instant::now(),
            narrowed_at: None,
        };
        Self { free: Arc::new(Semaphore::new(width)), most, window: Mutex::new(window) }
    }

    /// The slot that is already `held`, or the next free one.
    pub(super) async fn take(&self, held: Option<Slot>) -> Slot {
        if let Some(slot) = held {
            return slot;
        }
        loop {
            let Ok(slot) = self.free.clone().acquire_owned().await else {
                return std::future::pending().await; // The semaphore is never closed.
            };
            let mut window = lock(&self.window);
            if window.surplus == 0 {
                return slot;
            }
            window.surplus -= 1;
            slot.forget();
        }
    }

    /// Notes a handshake that has just succeeded.
    pub(super) fn note_handshake(&self, began: Instant) {
        let (mut window, now) = (lock(&self.window), Instant::now());
        (window.fastest, window.handshake_at) = (window.fastest.min(now - began), now);
        if window.narrowed_at >= Some(began) {
            return; // It met the queue that has been dealt with.
        }
        window.handshakes += 1;
        window.slow += usize::from(now - began > window.fastest + SLOW);
        if window.slow > ROUND / 4 {
            let narrower = (window.width * 2 / 3).max(LEAST_WIDTH).min(window.width);
            window.surplus += window.width - narrower;
            (window.width, window.narrowed_at) = (narrower, Some(now));
        } else if window.handshakes == ROUND {
            // Until the link has been full once, the width doubles with each turnover of the slots.
            let step = if window.narrowed_at.is_none() { ROUND } else { window.width / 32 + 1 };
            self.widen(&mut window, step);
        } else {
            return;
        }
        (window.handshakes, window.slow) = (0, 0);
    }

    pub(super) fn widen_if_idle(&self) {
        let mut window = lock(&self.window);
        if window.narrowed_at.is_none() && window.handshake_at.elapsed() >= IDLE {
            let step = window.width;
            self.widen(&mut window, step);
        }
    }

    /// Slots that are not in use have not been put to the test, so they earn no more.
    fn widen(&self, window: &mut Window, step: usize) {
        if self.free.available_permits() <= window.width / 4 {
            let step = step.min(self.most - window.width);
            window.width += step;
            self.free.add_permits(step);
        }
    }

    pub(super) fn in_use(&self) -> usize {
        let window = lock(&self.window);
        (window.width + window.surplus).saturating_sub(self.free.available_permits())
    }

    /// Whether the link has been found full since then.
    pub(super) fn narrowed_since(&self, moment: Instant) -> bool {
        lock(&self.window).narrowed_at >= Some(moment)
    }
}

/// Sits out a shortage of descriptors, ports or buffers, for longer than a closed port takes to
/// come free. The caller keeps its slot meanwhile, which lowers the concurrency.
pub(super) async fn despite_shortage<T, F: Future<Output = Result<T, Error>>>(
    attempt: impl Fn() -> F,
) -> Result<T, Error<Interruption>> {
    let mut since = None;
    loop {
        let error = match attempt().await {
            Ok(done) => return Ok(done),
            Err(Error::Site(failure)) => return Err(failure.into()),
            Err(Error::Ours(error)) => error,
        };
        if since.get_or_insert_with(Instant::now).elapsed() > LONGEST_SHORTAGE {
            let advice = "raise `ulimit -n` or lower --concurrency";
            let message = format!("this machine cannot open more sockets: {error}; {advice}");
            return Err(Error::Ours(Interruption::Broken(message.into())));
        }
        sleep(SHORTAGE_PAUSE).await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep_until;

    use super::*;

    /// Sends handshakes through a link that takes `each` for one, and 80 ms for the way.
    /// Returns how long all took, and the slowest.
    async fn through_link(each: Duration, count: u32) -> (Duration, Duration) {
        let (slots, start) = (Arc::new(Slots::new(512)), Instant::now());
        let (mut link_free_at, mut handshakes) = (start, Vec::new());
        for _ in 0..count {
            let (slot, slots, began) = (slots.take(None).await, slots.clone(), Instant::now());
            link_free_at = link_free_at.max(began) + each;
            let done_at = link_free_at + Duration::from_millis(80);
            handshakes.push(tokio::spawn(async move {
                sleep_until(done_at).await;
                slots.note_handshake(began);
                drop(slot);
                began.elapsed()
            }));
        }
        let times = futures::future::try_join_all(handshakes).await.unwrap();
        (start.elapsed(), times.into_iter().max().unwrap())
    }

    #[tokio::test(start_paused = true)]
    async fn any_link_is_kept_busy_and_none_is_flooded() {
        for microseconds in [200, 2_000, 40_000, 100_000] {
            let each = Duration::from_micros(microseconds);
            let (took, slowest) = through_link(each, 20_000).await;
            assert!(took < each * 20_000 * 11 / 10, "{each:?}: {took:?}");
            assert!(slowest < Duration::from_secs(5), "{each:?}: {slowest:?}");
        }
    }
}
