//! What is wrong with a robots.txt file, and how to mend it. No I/O.

mod catalogue;
mod cut;
mod managed;
mod sniff;

pub use catalogue::{Catalogue, CatalogueError, Crawler, Purpose};
pub use cut::{Class, Cut, Reason};
pub use managed::{ManagedBlock, managed_blocks};
pub use sniff::{Foreign, sniff};
