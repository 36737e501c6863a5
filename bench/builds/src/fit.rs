//! What fitting to a budget adds to a build from nothing.

use std::path::Path;
use std::{fs, io};

use crate::measure::{Cost, run};
use crate::{ROUNDS, corpus, hotpot, verdict};

pub fn measure(work: &Path) -> io::Result<()> {
    fs::create_dir_all(work)?;
    let source = corpus().join("game").canonicalize()?;
    let build = |keys: &str| {
        fs::write(work.join("hotpot.toml"), format!("source = {source:?}\n[platform.desktop]\n{keys}"))?;
        let _ = fs::remove_dir_all(work.join("cooked"));
        run(hotpot(work).arg("--no-cache"), r#""cached":0,"fresh":0,"failed":0"#)
    };
    let (mut plain, mut fitted) = (Cost::WORST, Cost::WORST);
    for _ in 0..ROUNDS {
        plain = plain.with(build("")?);
        // Half of what the textures take by default.
        fitted = fitted.with(build("budget = \"9.1 MiB\"\nover-budget = \"fit\"")?);
    }
    let ratio = fitted.wall_ms / plain.wall_ms;
    println!(
        "game from nothing: fitted to half {:.0} ms, plain {:.0} ms  {ratio:.2}x of at most 2x: {}",
        fitted.wall_ms,
        plain.wall_ms,
        verdict(ratio <= 2.0)
    );
    Ok(())
}
