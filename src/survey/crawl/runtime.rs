//! The threads that visit sites, which take the network's events in batches.
//!
//! A thread that wakes for each packet finds its caches cold every time. One that lets packets
//! gather for a moment does the same work for about a sixth less.

use std::io;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::Slots;

/// With few sockets open there is nothing to gather, and a wait would only slow a busy address.
const FEWEST_SOCKETS: usize = 16;
const WAIT_PER_SOCKET: Duration = Duration::from_micros(25);
/// A small part of a real round trip.
const LONGEST_WAIT: Duration = Duration::from_millis(12);

pub fn runtime(slots: Arc<Slots>) -> io::Result<Runtime> {
    let gather = move || sleep(wait_for(slots.in_use()));
    Builder::new_multi_thread().enable_all().on_thread_park(gather).build()
}

fn wait_for(sockets: usize) -> Duration {
    let gathering = u32::try_from(sockets.saturating_sub(FEWEST_SOCKETS)).unwrap_or(u32::MAX);
    WAIT_PER_SOCKET.saturating_mul(gathering).min(LONGEST_WAIT)
}
