//! Timing programs, and judging what they write.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use hotpot_runtime::mesh::Model;
use serde_json::Value;

/// A command line, to be run in a folder.
pub type Words<'a> = &'a [&'a str];

/// Runs a command, which must succeed, and returns its standard output.
pub fn run(folder: &Path, words: Words) -> String {
    let output = Command::new(words[0]).args(&words[1..]).current_dir(folder).stdin(Stdio::null()).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {}: {error}", words[0]));
    assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Each contestant's best time, over interleaved rounds: as many as start within `span`, and a second
/// unless the first takes seconds.
pub fn race<const N: usize>(
    span: Duration,
    mut contestants: [&mut dyn FnMut() -> Duration; N],
) -> [Duration; N] {
    let (mut best, started) = ([Duration::MAX; N], Instant::now());
    for _ in
        (0..).take_while(|&round| started.elapsed() < if round < 2 { Duration::from_secs(3) } else { span })
    {
        for (best, contestant) in best.iter_mut().zip(&mut contestants) {
            *best = contestant().min(*best);
        }
    }
    best
}

pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed()
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Reads a file through a small buffer, which is the least that any program must do with it.
pub fn read_through(path: &Path) {
    let (mut file, mut buffer) = (std::fs::File::open(path).unwrap(), vec![0; 1 << 17]);
    while std::io::Read::read(&mut file, &mut buffer).unwrap() > 0 {}
}

/// The time of a command that makes the file `out` anew.
pub fn time_command(folder: &Path, words: Words, out: &str) -> Duration {
    let _ = std::fs::remove_file(folder.join(out));
    time(|| run(folder, words))
}

/// A command's peak resident memory in MiB, by GNU time.
pub fn peak_memory(folder: &Path, words: Words) -> f64 {
    run(folder, &[&["time", "-f", "%M", "-o", "peak"], words].concat());
    std::fs::read_to_string(folder.join("peak")).unwrap().trim().parse::<f64>().unwrap() / 1024.0
}

/// Misses a triangle in a first-in, first-out cache of 16 vertices.
fn miss_ratio(draws: impl Iterator<Item = Vec<u32>>) -> f64 {
    let (mut misses, mut corners) = (0_u64, 0);
    for indices in draws {
        let mut entered = HashMap::new();
        for index in &indices {
            if entered.get(index).is_none_or(|&at| misses - at > 16) {
                entered.insert(*index, misses);
                misses += 1;
            }
        }
        corners += indices.len();
    }
    3.0 * misses as f64 / corners as f64
}

pub fn hmesh_miss_ratio(file: &[u8]) -> f64 {
    let model = Model::open(file).unwrap();
    miss_ratio(model.parts().iter().map(|part| model.indices(part, 0).collect()))
}

pub fn glb_miss_ratio(file: &[u8]) -> f64 {
    let (text, binary) = file[20..].split_at(u32::from_le_bytes(*file[12..].first_chunk().unwrap()) as usize);
    let root: Value = serde_json::from_slice(text).unwrap();
    let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let primitives =
        root["meshes"].as_array().unwrap().iter().flat_map(|mesh| mesh["primitives"].as_array().unwrap());
    miss_ratio(primitives.map(|primitive| {
        let accessor = &root["accessors"][number(&primitive["indices"])];
        let start = 8
            + number(&root["bufferViews"][number(&accessor["bufferView"])]["byteOffset"])
            + number(&accessor["byteOffset"]);
        let indices = binary[start..]
            .chunks(if accessor["componentType"] == 5125 { 4 } else { 2 })
            .take(number(&accessor["count"]));
        indices.map(|bytes| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte))).collect()
    }))
}
