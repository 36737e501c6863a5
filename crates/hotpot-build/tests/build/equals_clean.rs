//! Whatever happens to a project, building it again gives what building it from nothing does.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::models::TRIANGLE;
use crate::project::{Project, digests, png};

const FILES: [&str; 12] = [
    "a.png",
    "a.tga",
    "d/b_normal.png",
    "d/c.png",
    "d/e/f.png",
    "s/1.png",
    "s/2.png",
    "t.txt",
    "d/t.txt",
    "m.obj",
    "d/n.obj",
    "m.mtl",
];
const TABLES: [&str; 8] = [
    "[platform.desktop]\nids = ['c']\npack = true",
    "[platform.gles1]\npack = true\npack-compression = 'lz4'",
    "[platform.raylib]",
    "[[rule]]\nmatch = 'd/**'\nmax-size = 4",
    "[[rule]]\nmatch = '**/*.png'\nplatforms = 'desktop'\ncontainer = 'ktx2'",
    "[[rule]]\nmatch = 'd/*'\nskip = true",
    "[[rule]]\nmatch = ['a.*', '*.mtl']\nkind = 'copy'",
    "[[atlas]]\nname = 'd/sheet'\nmatch = 's/*.png'\nmax-size = 16",
];

#[derive(Clone, Debug)]
enum Change {
    Write(usize, u8),
    Break(usize),
    Delete(usize),
    Rename(usize, usize),
    Toggle(usize),
    DeleteOutput(usize),
    SpoilOutput(usize),
}

fn change() -> impl Strategy<Value = Change> {
    let file = || 0..FILES.len();
    prop_oneof![
        8 => (file(), 0..4u8).prop_map(|(file, seed)| Change::Write(file, seed)),
        1 => file().prop_map(Change::Break),
        3 => file().prop_map(Change::Delete),
        2 => (file(), file()).prop_map(|(from, to)| Change::Rename(from, to)),
        5 => (0..TABLES.len()).prop_map(Change::Toggle),
        1 => any::<usize>().prop_map(Change::DeleteOutput),
        1 => any::<usize>().prop_map(Change::SpoilOutput),
    ]
}

fn content(path: &str, seed: u8) -> Vec<u8> {
    match path.rsplit('.').next() {
        Some("obj") => {
            format!("mtllib {}m.mtl\nv {seed} 2 3\n{TRIANGLE}", if path.contains('/') { "../" } else { "" })
                .into()
        }
        Some("mtl") => format!(
            "newmtl m\n{}\n",
            ["map_Kd a.png", "norm d/c.png", "map_Kd s/1.png", "Kd 1 0 0"][usize::from(seed)]
        )
        .into(),
        _ => png(seed),
    }
}

fn apply(project: &Project, tables: &mut [bool; TABLES.len()], change: &Change) {
    let exists = |file: usize| project.path(FILES[file]).exists();
    let output = |index: usize| {
        let outputs = project.outputs();
        Some(format!("cooked/{}", outputs[index.checked_rem(outputs.len())?]))
    };
    match *change {
        Change::Write(file, seed) => _ = project.write(FILES[file], content(FILES[file], seed)),
        Change::Break(file) => _ = project.write(FILES[file], "f 9 9 9"),
        Change::Delete(file) if exists(file) => _ = project.remove(FILES[file]),
        Change::Rename(from, to) if exists(from) => _ = project.rename(FILES[from], FILES[to]),
        Change::Toggle(table) => tables[table] ^= true,
        Change::DeleteOutput(index) => _ = output(index).map(|path| project.remove(&path)),
        Change::SpoilOutput(index) => _ = output(index).map(|path| project.write(&path, "spoilt")),
        Change::Delete(_) | Change::Rename(..) => {}
    }
    let chosen: Vec<_> = TABLES.iter().zip(*tables).filter_map(|(table, on)| on.then_some(*table)).collect();
    project.manifest(&chosen.join("\n"));
}

#[test]
fn every_incremental_build_equals_a_clean_one() {
    let config = Config { cases: 24, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let histories = proptest::collection::vec(proptest::collection::vec(change(), 1..5), 12);
    let check = |history: Vec<Vec<Change>>| {
        let (project, mut tables) = (Project::new(), [false; TABLES.len()]);
        for changes in history {
            changes.iter().for_each(|change| apply(&project, &mut tables, change));
            let built = project.build();
            // A spoilt output stays if it is no longer planned, since it may be someone's work.
            let spoilt = project.outputs().into_iter().map(|path| format!("cooked/{path}"));
            for path in spoilt.filter(|path| project.read(path) == b"spoilt") {
                prop_assert!(built.summary.failed > 0 || built.warnings.contains("not removed"));
                project.remove(&path);
                let folders = std::path::Path::new(&path)
                    .ancestors()
                    .skip(1)
                    .filter(|folder| folder.iter().count() > 1);
                folders.for_each(|folder| _ = std::fs::remove_dir(project.path("").join(folder)));
            }
            let (incremental, clean) = (digests(&project.path("cooked")), project.clean_build());
            if built.summary.failed == 0 {
                prop_assert_eq!(incremental, clean);
            } else {
                // What fails keeps its last good outputs, which a clean build never had.
                prop_assert!(
                    clean
                        .keys()
                        .filter(|path| !path.ends_with(".mtl") && !path.contains("raylib"))
                        .all(|path| incremental.contains_key(path))
                );
            }
            prop_assert_eq!(
                project.build().counts(),
                [0, 0, built.counts()[..3].iter().sum(), built.summary.failed]
            );
        }
        Ok(())
    };
    runner.run(&histories, check).unwrap();
}
