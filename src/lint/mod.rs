//! What is wrong with a robots.txt file, and how to mend it. No I/O.

mod cut;

pub use cut::{Class, Cut, Reason};
