//! Compresses the tag, and tells Cargo that the crate holds the files under `console/`.

use std::fs::File;
use std::path::Path;
use std::{env, io};

const TAG: &str = "tag/vitrine.min.js";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=console");
    println!("cargo::rerun-if-changed={TAG}");
    let folder = env::var_os("OUT_DIR").expect("Cargo sets it for a build script");
    let gzipped = File::create(Path::new(&folder).join("vitrine.js.gz"))?;
    // Zopfli is slow, but its gzip is 3% smaller than zlib's, and every shopper downloads it.
    zopfli::compress(zopfli::Options::default(), zopfli::Format::Gzip, File::open(TAG)?, gzipped)
}
