//! What every other module builds on: sources, diagnostics, units and limits.

pub mod diagnostic;
pub mod digest;
pub mod json;
pub mod limits;
pub mod parallel;
pub mod small_map;
pub mod source;
pub mod units;
pub mod wording;

pub use small_map::SmallMap;
