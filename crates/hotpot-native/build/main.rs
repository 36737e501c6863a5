//! Compiles C and C++ libraries from the sources in the crates that bind them, but with our flags.
//!
//! A crate cannot choose another's compiler flags, and `.cargo/config.toml` is not read by `cargo install
//! --git`, nor for a package's dependencies.

mod sources;

use std::env;
use std::error::Error;
use std::path::Path;

use sources::crate_folder;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/astcenc.cpp");
    if cfg!(feature = "astc") {
        astcenc(&crate_folder("ctt-astcenc", "0.6.1")?.join("cpp"));
    }
    if cfg!(feature = "meshes") && may_fuse() {
        let meshopt = crate_folder("meshopt", "0.7.0")?.join("vendor/src").read_dir()?.flatten();
        let meshopt =
            meshopt.map(|entry| entry.path()).filter(|path| path.extension() == Some("cpp".as_ref()));
        compiler().cpp(true).std("c++11").define("NDEBUG", None).files(meshopt).compile("hotpot_meshopt");
        compiler().file(crate_folder("ufbx", "0.11.5")?.join("ufbx/ufbx.c")).compile("hotpot_ufbx");
    }
    Ok(())
}

/// The whole of what it makes is linked, ahead of the crates that this one depends on. So the linker never
/// needs their copies of the same functions.
fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build.warnings(false).link_lib_modifier("+whole-archive");
    if !is_msvc() {
        build.flag("-ffp-contract=off");
    }
    build
}

fn is_msvc() -> bool {
    cc::Build::new().get_compiler().is_like_msvc()
}

fn is_x86_64() -> bool {
    env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "x86_64")
}

/// GCC and Clang fuse a multiplication with an addition wherever the CPU can, which changes the rounding.
fn may_fuse() -> bool {
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    !is_msvc() && (!is_x86_64() || features.split(',').any(|feature| feature == "fma"))
}

fn astcenc(sources: &Path) {
    let build = |name| {
        let mut build = compiler();
        build.cpp(true).std("c++14").file("src/astcenc.cpp").include(sources);
        build.define("NDEBUG", None).define("ASTCENC_SVE", "0").define("HOTPOT_LIBRARY", name);
        build
    };
    // Of a standard library function that both have, the linker keeps the first, which must run on any CPU.
    build("hotpot_astcenc_baseline").compile("hotpot_astcenc_baseline");
    if is_x86_64() {
        let flags: &[_] = if is_msvc() { &["/arch:AVX2"] } else { &["-mavx2", "-mf16c", "-mpopcnt"] };
        let mut avx2 = build("hotpot_astcenc_avx2");
        for (name, value) in
            [("SSE", "41"), ("AVX", "2"), ("F16C", "1"), ("POPCNT", "1"), ("X86_GATHERS", "0")]
        {
            avx2.define(&format!("ASTCENC_{name}"), value);
        }
        avx2.flags(flags).compile("hotpot_astcenc_avx2");
    }
}
