//! Compiles `proto/` without `protoc`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const ROOT: &str = "../../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}/vitrine/v1");
    let services = [
        "admin",
        "catalog",
        "collector",
        "diagnosis",
        "engagement",
        "event",
        "export",
        "feed",
        "home",
        "lookup",
        "merchandising",
        "mixcard",
        "overview",
        "picks",
        "profile",
        "related",
    ]
    .map(|name| format!("vitrine/v1/{name}.proto"));
    let mut compiler = protox::Compiler::new([ROOT])?;
    compiler.include_source_info(true).include_imports(true).open_files(services)?;

    let descriptors = compiler.encode_file_descriptor_set();
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), &descriptors)?;
    tonic_prost_build::configure()
        .compile_well_known_types(true)
        .extern_path(".google.protobuf", "::pbjson_types")
        .extern_path(".google.protobuf.Struct", "crate::Struct")
        .compile_fds(compiler.file_descriptor_set())?;
    // Default values are written too, so that JSON has one shape.
    pbjson_build::Builder::new().register_descriptors(&descriptors)?.emit_fields().build(&[".vitrine"])?;
    Ok(())
}
