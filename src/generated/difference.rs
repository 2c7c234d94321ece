//! A place at which two texts differ.

use std::ops::Range;

#[derive(Debug, Clone)]
pub struct Difference {
    pub first: Range<usize>,
    pub second: Range<usize>,
}
