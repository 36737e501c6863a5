//! `bench-meshes [WORD]…` runs the rows whose names hold any of the words. Names start with `target` or
//! `sweep`. The rows of 20 million triangles, which take 4 GB of disk, run only for a word with `huge` in it.
//!
//! It needs `gltfpack`, `lua5.4`, `assimp` and GNU `time`, and takes the binary and the corpus from
//! `HOTPOT` and `HOTPOT_CORPUS`. Generated inputs are kept in `HOTPOT_INPUTS`, or `bench/target/meshes`.

mod formats;
mod inputs;
mod measure;
mod shapes;
mod sweep;
mod targets;

fn main() {
    let bench = inputs::Bench::from_environment();
    let mut words: Vec<String> = std::env::args().skip(1).collect();
    if words.is_empty() {
        words.push(String::new());
    }
    let wanted = |name: &str| {
        words.iter().any(|word| name.contains(word) && name.contains("huge") == word.contains("huge"))
    };
    targets::run_rows(&bench, &wanted);
    sweep::run(&bench, &wanted);
}
