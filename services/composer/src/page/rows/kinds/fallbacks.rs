//! Rows whose titles promise nothing but stock, and so suit any product.

use super::proposals::Proposals;
use crate::page::rows::row::RowSpec;

pub fn propose(proposals: &mut Proposals) {
    proposals.add(RowSpec::fallback(0));
    proposals.add(RowSpec::fallback(1));
}
