//! Compressing what a shop's products have in common, such as the start of their URLs.

use std::fmt;
use std::sync::Arc;

use fsst::{Compressor, Symbol};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Symbols", into = "Symbols")]
pub(crate) struct Compression(pub Arc<Compressor>);

/// Each symbol, and each one's length.
#[derive(Serialize, Deserialize)]
struct Symbols(Vec<u64>, Vec<u8>);

impl Compression {
    pub fn train(sample: &[Vec<u8>]) -> Self {
        Self(Arc::new(Compressor::train(&sample.iter().map(Vec::as_slice).collect())))
    }
}

impl From<Compression> for Symbols {
    fn from(Compression(codes): Compression) -> Self {
        Self(codes.symbol_table().iter().map(|it| it.to_u64()).collect(), codes.symbol_lengths().into())
    }
}

impl From<Symbols> for Compression {
    fn from(Symbols(symbols, lengths): Symbols) -> Self {
        let symbols: Vec<_> = symbols.iter().map(|it| Symbol::from_slice(&it.to_le_bytes())).collect();
        Self(Arc::new(Compressor::rebuild_from(symbols, lengths)))
    }
}

impl fmt::Debug for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Compression")
    }
}
