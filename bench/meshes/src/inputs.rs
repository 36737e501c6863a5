//! The input files, each made when it is first wanted.

use std::path::{Path, PathBuf};

use crate::formats::library;
use crate::measure::run;
use crate::shapes::Shape;

/// The program under test, and the folder of its inputs.
pub struct Bench {
    pub hotpot: String,
    pub folder: PathBuf,
    pub corpus: PathBuf,
}

/// The shape that the first word of a file's name stands for.
fn shape(word: &str) -> Shape {
    match word {
        "tiny" => Shape::torus(4),
        "lua" => Shape::torus(85),
        "small" => Shape::torus(196),
        "medium" => Shape::torus(501),
        "large" => Shape::torus(1001),
        "huge" => Shape::torus(3163),
        "shuffled" => Shape::torus(1001).shuffled(),
        "scan" => Shape::scan(503),
        "hugescan" => Shape::scan(3178),
        "points" => Shape { corners: Vec::new(), ..Shape::scan(1000) },
        "boxes" => Shape::boxes(20_000),
        "materials" => Shape { materials: Some(5000), ..Shape::torus(501) },
        "cogs" => Shape::cogs(5000, 25),
        "bigcog" => Shape::cogs(1, 25_000),
        "cones" => Shape::cones(250, 1000),
        "bigcone" => Shape::cones(1, 250_000),
        "soup" => Shape::soup(500_000),
        _ => panic!("there is no shape called {word}"),
    }
}

impl Bench {
    pub fn from_environment() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let from_env = |name, default: &str| {
            std::path::absolute(std::env::var_os(name).map_or(root.join(default), PathBuf::from)).unwrap()
        };
        let folder = from_env("HOTPOT_INPUTS", "bench/target/meshes");
        std::fs::create_dir_all(&folder).unwrap();
        // Without a texture, gltfpack drops UVs.
        std::fs::write(folder.join("skin.mtl"), "newmtl skin\nmap_Kd skin.png\n").unwrap();
        std::fs::write(folder.join("many.mtl"), library()).unwrap();
        let hotpot = from_env("HOTPOT", "target/release/hotpot").display().to_string();
        Self { hotpot, folder, corpus: from_env("HOTPOT_CORPUS", "../shared/corpus") }
    }

    /// Makes the file `SHAPE[.text].EXTENSION` unless it is there. What this program cannot write is
    /// converted from OBJ.
    pub fn input<'n>(&self, name: &'n str) -> &'n str {
        if self.folder.join(name).exists() {
            return name;
        }
        let (word, kind) = name.split_once('.').unwrap();
        let (obj, partial) = (format!("{word}.obj"), &format!("partial.{name}"));
        let convert = |words: &[&str]| drop(run(&self.folder, words));
        match kind {
            "glb" if word == "boxes" => convert(&["assimp", "export", self.input(&obj), partial, "-fglb2"]),
            "glb" => convert(&["gltfpack", "-i", self.input(&obj), "-o", partial, "-noq"]),
            "text.fbx" => convert(&["assimp", "export", self.input(&obj), partial, "-ffbxa", "-jiv"]),
            "hmesh" => convert(&[&self.hotpot, "mesh", self.input(&obj), "-o", partial]),
            _ => shape(word).write(&self.folder.join(partial)).unwrap(),
        }
        std::fs::rename(self.folder.join(partial), self.folder.join(name)).unwrap();
        name
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.join(name)).unwrap()
    }
}
