//! Cargo cannot otherwise tell that the crate holds the files under `console/`.

fn main() {
    println!("cargo::rerun-if-changed=console");
}
