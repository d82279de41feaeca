//! Captures to outcomes, rows, counts and differences. No I/O.

pub mod effects;
