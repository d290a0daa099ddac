//! Cargo cannot otherwise tell that the crate holds the files under `web/`.

fn main() {
    println!("cargo::rerun-if-changed=web");
}
