//! The threads that visit sites, which take the network's events in batches.
//!
//! A thread that wakes for each packet finds its caches cold every time. One that lets packets
//! gather for a moment does the same work in less CPU time.

use std::io;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::{Rates, Slots};

/// With few sockets open there is nothing to gather.
const FEWEST_SOCKETS: usize = 16;
const WAIT_PER_SOCKET: Duration = Duration::from_micros(25);
/// A small part of a real round trip.
const LONGEST_WAIT: Duration = Duration::from_millis(10);
/// A request's turn may come during a wait, which slows a busy address by this part at most.
const PART_OF_AN_INTERVAL: u32 = 10;
/// A visit costs more CPU time than this, so requests do not queue behind a shorter interval.
const SHORTEST_BINDING_INTERVAL: Duration = Duration::from_micros(100);

pub fn runtime(slots: Arc<Slots>, rates: Rates) -> io::Result<Runtime> {
    let longest = longest_wait(rates);
    let gather = move || sleep(wait_for(slots.in_use()).min(longest));
    Builder::new_multi_thread().enable_all().on_thread_park(gather).build()
}

fn wait_for(sockets: usize) -> Duration {
    let gathering = u32::try_from(sockets.saturating_sub(FEWEST_SOCKETS)).unwrap_or(u32::MAX);
    WAIT_PER_SOCKET.saturating_mul(gathering)
}

fn longest_wait(rates: Rates) -> Duration {
    let binding = rates.intervals().filter(|&interval| interval >= SHORTEST_BINDING_INTERVAL);
    binding.map(|interval| interval / PART_OF_AN_INTERVAL).fold(LONGEST_WAIT, Duration::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_short_beside_every_rate_and_none_is_made_for_a_few_sockets() {
        let longest = |address| longest_wait(Rates { address, ..Rates::DEFAULT }).as_micros();
        assert_eq!([0.0, 1.0, 20.0, 200.0, 1e6].map(longest), [10_000, 10_000, 5_000, 500, 10_000]);
        assert_eq!(wait_for(FEWEST_SOCKETS), Duration::ZERO);
    }
}
