fn main() {
    println!("cargo::rerun-if-changed=src/load.c");
    println!("cargo::rerun-if-changed=../../crates/hotpot-capi/include");
    cc::Build::new().file("src/load.c").include("../../crates/hotpot-capi/include").compile("load");
}
