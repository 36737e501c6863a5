//! Every feature of a build on projects of one size, to show which are slow or grow faster than the project.

use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;

use crate::measure::{Cost, run};
use crate::project::{Project, write_image};
use crate::{program, time_watcher};

/// Runs of a step that can be repeated. A build from nothing is run once.
const REPEATS: usize = 3;
const SOUND: &str = r#""failed":0}"#;

struct Sweep {
    project: Project,
    assets: usize,
}

/// Times each group of features whose name `wants`.
pub fn measure(work: &Path, assets: usize, wants: impl Fn(&str) -> bool) -> io::Result<()> {
    let sweep = Sweep { project: Project::new(work, assets)?, assets };
    let groups: [(_, fn(&Sweep) -> _); 7] = [
        ("default", Sweep::default_path),
        ("rules", Sweep::rules_and_platforms),
        ("generated", Sweep::ids_and_packs),
        ("budgets", Sweep::budgets),
        ("report", Sweep::report),
        ("xml", Sweep::resources),
        ("models", Sweep::models),
    ];
    let all = !groups.iter().any(|(name, _)| wants(name));
    for (_, group) in groups.iter().filter(|(name, _)| all || wants(name)) {
        sweep.project.configure("", "")?;
        group(&sweep)?;
    }
    Ok(())
}

impl Sweep {
    /// hotpot in the project's folder, with arguments that are split at spaces.
    fn hotpot(&self, arguments: &str) -> Command {
        let mut command = Command::new(program());
        command.current_dir(&self.project.folder).env("HOTPOT_CACHE_DIR", ".cache");
        command.args(arguments.split(' ')).args(["--message-format", "json"]);
        command
    }

    fn show(&self, name: &str, Cost { wall_ms, peak_mib, .. }: Cost) {
        println!("{:>6} assets  {name:<38} {wall_ms:8.1} ms {peak_mib:6.1} MiB", self.assets);
    }

    fn once(&self, name: &str, arguments: &str, expected: &str) -> io::Result<()> {
        run(&mut self.hotpot(arguments), expected).map(|cost| self.show(name, cost))
    }

    /// The best of a few runs, each after `change`, which is told which it is.
    fn best(
        &self,
        name: &str,
        arguments: &str,
        expected: &str,
        change: impl Fn(usize) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut best = Cost::WORST;
        for round in 0..REPEATS {
            change(round)?;
            best = best.with(run(&mut self.hotpot(arguments), expected)?);
        }
        self.show(name, best);
        Ok(())
    }

    /// The first build with a feature, then one with nothing changed and one after an edit.
    fn feature(&self, name: &str, arguments: &str) -> io::Result<()> {
        self.once(&format!("{name}, first"), arguments, SOUND)?;
        self.best(&format!("{name}, nothing changed"), arguments, r#""cooked":0,"cached":0"#, |_| Ok(()))?;
        self.best(&format!("{name}, one edit"), arguments, SOUND, |_| self.project.edit())
    }

    fn discard(&self, folders: &[&str]) {
        folders.iter().for_each(|folder| drop(fs::remove_dir_all(self.project.folder.join(folder))));
    }

    fn default_path(&self) -> io::Result<()> {
        let counted = |kind: &str| format!(r#""{kind}":{}"#, self.assets);
        self.discard(&["cooked", ".cache"]);
        self.once("--dry-run from nothing", "build --dry-run", &counted("cooked"))?;
        self.feature("default", "build")?;
        self.best("--explain", "build --explain", &counted("fresh"), |_| Ok(()))?;
        self.best("--dry-run", "build --dry-run", &counted("fresh"), |_| Ok(()))?;

        let extra = |name: &str, round| self.project.folder.join(format!("assets/{name}{round}.png"));
        let add = |round| write_image(&extra("new", round), 8, u64::MAX - round as u64);
        self.best("add a file", "build", r#""summary","cooked":1"#, add)?;
        let rename = |round| fs::rename(extra("new", round), extra("renamed", round));
        self.best("rename a file", "build", r#""cached":1"#, rename)?;
        self.best("delete a file", "build", r#""removed""#, |round| {
            fs::remove_file(extra("renamed", round))
        })?;
        let wall_ms = time_watcher(self.hotpot("build --watch"), REPEATS, "cached", add)?;
        self.show("--watch, from adding to output", Cost { wall_ms, ..Cost::WORST });
        (0..REPEATS).try_for_each(|round| fs::remove_file(extra("new", round)))?;

        self.once("clean", "clean", r#""cleaned""#)?;
        self.once("restore from the local cache", "build", &counted("cached"))?;
        let manifest = self.project.folder.join("assets/hotpot.toml");
        self.best("init", "init assets", "written", |_| fs::remove_file(&manifest).or(Ok(())))?;
        fs::remove_file(manifest)
    }

    fn rules_and_platforms(&self) -> io::Result<()> {
        run(&mut self.hotpot("build"), SOUND)?;
        // Each matches one file, or none in a small project, and changes no output.
        let rule =
            |index| format!("[[rule]]\nmatch = \"**/item{:06}_*.png\"\neffort = \"fast\"\n", index * 7);
        self.project.configure("", &(0..1000).map(rule).collect::<String>())?;
        self.feature("1,000 rules", "build")?;
        let platform = |name| format!("[platform.{name}]\neffort = \"fast\"\n");
        self.project.configure("", &["gles3", "gles1", "d3d"].map(platform).concat())?;
        self.feature("4 platforms", "build")
    }

    fn ids_and_packs(&self) -> io::Result<()> {
        run(&mut self.hotpot("build"), SOUND)?;
        self.project.configure(r#"ids = ["c", "cpp", "rust"]"#, "")?;
        self.feature("ids", "build")?;
        for compression in ["none", "lz4", "zstd"] {
            self.project.configure(&format!("pack = true\npack-compression = \"{compression}\""), "")?;
            self.feature(&format!("pack, {compression}"), "build")?;
        }
        self.best("info on the pack", "info cooked/desktop.hpak", ".dds", |_| Ok(()))
    }

    fn budgets(&self) -> io::Result<()> {
        run(&mut self.hotpot("build"), SOUND)?;
        self.project.configure("budget = \"1 GiB\"", "")?;
        self.feature("budget", "build")?;
        self.project.configure(&format!("budget = {}\nover-budget = \"fit\"", self.assets * 56), "")?;
        self.discard(&["cooked", ".cache"]);
        self.feature("fit", "build")?;
        self.project.configure("min-psnr = 35", "")?;
        self.discard(&["cooked", ".cache"]);
        self.feature("min-psnr", "build")
    }

    fn report(&self) -> io::Result<()> {
        run(&mut self.hotpot("build"), SOUND)?;
        self.best("report", "report", SOUND, |_| Ok(()))?;
        let page = self.project.folder.join("cooked/report.html");
        crate::report::time_page(&page)?;
        self.once("report --json", "report -o cooked/before.json", SOUND)?;
        self.project.edit()?;
        self.once("report --against", "report --against cooked/before.json", SOUND)
    }

    fn resources(&self) -> io::Result<()> {
        self.project.list_resources()?;
        self.discard(&["xml"]);
        self.feature("Resources.xml", "build Resources.xml --out xml")
    }

    /// A quarter as many models, each with a material library and a texture of its own.
    fn models(&self) -> io::Result<()> {
        self.discard(&["models/cooked", ".cache"]);
        for index in 0..self.assets.div_ceil(4) {
            let file = |ending| self.project.folder.join(format!("models/{}/{index}.{ending}", index / 100));
            write_image(&file("png"), 8, index as u64)?;
            fs::write(file("mtl"), format!("newmtl m\nmap_Kd {index}.png\n"))?;
            let mesh = format!("v 0 0 0\nv 1 0 0\nv 0 1 {index}\nvt 0 0\nf 1/1 2/1 3/1\n");
            fs::write(file("obj"), format!("mtllib {index}.mtl\nusemtl m\n{mesh}"))?;
        }
        self.once("a quarter as many models, first", "build models", SOUND)?;
        self.best("models, nothing changed", "build models", r#""cooked":0,"cached":0"#, |_| Ok(()))
    }
}
