//! Compiles `proto/vitrine/mesh` without `protoc`.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

const ROOT: &str = "../../../proto";
const PACKAGE: &str = "vitrine.mesh.v1";

fn main() -> Result<(), Box<dyn Error>> {
    let folder = format!("{ROOT}/vitrine/mesh/v1");
    println!("cargo::rerun-if-changed={folder}");
    println!("cargo::rerun-if-changed={ROOT}/vitrine/store/v1");
    let mut files =
        fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    let mut compiler = protox::Compiler::new([ROOT])?;
    compiler.include_source_info(true).include_imports(true).open_files(files)?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    fs::write(out.join("lists.rs"), lists(&compiler)?)?;
    tonic_prost_build::configure()
        .build_transport(false)
        .btree_map(".")
        .bytes(".")
        .extern_path(".vitrine.store.v1", "::vitrine_records::pb")
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// Lists the package's methods and messages as calls of two macros, which `pb.rs` defines.
fn lists(compiler: &protox::Compiler) -> Result<String, std::fmt::Error> {
    let mut methods = String::new();
    let mut messages = String::new();
    for file in compiler.file_descriptor_set().file.iter().filter(|file| file.package() == PACKAGE) {
        for message in &file.message_type {
            writeln!(messages, "{},", message.name())?;
        }
        for service in &file.service {
            for method in &service.method {
                let options = method.options.clone().unwrap_or_default();
                let is_idempotent = options.idempotency_level().as_str_name() != "IDEMPOTENCY_UNKNOWN";
                let is_streaming = method.server_streaming();
                writeln!(
                    methods,
                    "({:?}, {:?}, {is_idempotent}, {is_streaming}),",
                    service.name(),
                    method.name()
                )?;
            }
        }
    }
    Ok(format!("methods! {{ {methods} }} messages! {{ {messages} }}"))
}
