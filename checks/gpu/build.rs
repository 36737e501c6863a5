//! Writes each Rust sample in the manual to a file, as a block that `tests/gpu/samples.rs` includes.

use std::path::Path;

const PAGES: [&str; 3] = ["formats/hmesh", "runtime", "upload"];

fn main() -> std::io::Result<()> {
    let out = std::env::var_os("OUT_DIR").expect("Cargo sets it");
    for page in PAGES {
        let path = format!("../../docs/{page}.md");
        println!("cargo::rerun-if-changed={path}");
        for (index, rest) in std::fs::read_to_string(path)?.split("```rust\n").skip(1).enumerate() {
            let code = rest.split("```").next().unwrap_or(rest);
            let name = format!("{}-{index}.rs", page.replace('/', "-"));
            std::fs::write(Path::new(&out).join(name), format!("{{\n{code}}}\n"))?;
        }
    }
    Ok(())
}
