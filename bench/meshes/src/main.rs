//! `bench-meshes [WORD]…` runs the rows whose names hold any of the words, or all of them.
//!
//! It needs `gltfpack`, `lua5.4`, `assimp` and GNU `time`, and takes the binary and the corpus from
//! `HOTPOT` and `HOTPOT_CORPUS`. Generated inputs are kept in `bench/target/meshes`.

mod inputs;
mod measure;

use std::path::{Path, PathBuf};
use std::time::Duration;

use hotpot_runtime::mesh::Model;
use inputs::Torus;
use measure::{glb_miss_ratio, hmesh_miss_ratio, peak_memory, race, run, time, time_command};

const LARGE: u32 = 1001;
const SMALL: u32 = 196;

struct Bench {
    hotpot: String,
    folder: PathBuf,
}

/// Prints one figure of ours beside the peer's, and whether the peer's is at least `target` times ours.
fn row(what: &str, unit: &str, [ours, peers]: [f64; 2], target: Option<f64>) {
    let ratio = peers / ours;
    let verdict = target.map_or(String::new(), |target| {
        format!("target {target:.2}x: {}", if ratio >= target { "met" } else { "MISSED" })
    });
    println!("  {what:<22}{ours:>11.3} {unit:<4}{peers:>12.3} {unit:<4}{ratio:>10.2}x  {verdict}");
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Bench {
    fn generated<'n>(&self, name: &'n str, make: impl FnOnce(&Path)) -> &'n str {
        if !self.folder.join(name).exists() {
            let partial = self.folder.join(format!("partial.{name}"));
            make(&partial);
            std::fs::rename(partial, self.folder.join(name)).unwrap();
        }
        name
    }

    fn torus<'n>(&self, name: &'n str, torus: Torus) -> &'n str {
        self.generated(name, |path| torus.write(path).unwrap())
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.join(name)).unwrap()
    }

    /// Times hotpot, with its defaults, beside a peer that writes `peer.glb`.
    fn beside(&self, input: &str, peer: &[&str], speed: Option<f64>, memory: Option<f64>) {
        let (folder, ours) = (&self.folder, [&self.hotpot, "mesh", input, "-o", "ours.hmesh"]);
        let times = race([&mut || time_command(folder, &ours, "ours.hmesh"), &mut || {
            time_command(folder, peer, "peer.glb")
        }]);
        row("time", "ms", times.map(milliseconds), speed);
        row("memory", "MiB", [&ours, peer].map(|words| peak_memory(folder, words)), memory);
    }

    /// `alike` makes hotpot keep the attributes that gltfpack does, for the rows that depend on them.
    fn beside_gltfpack(&self, input: &str, speed: Option<f64>, memory: Option<f64>, alike: &[&str]) {
        self.beside(input, &["gltfpack", "-i", input, "-o", "peer.glb"], speed, memory);
        let (default, peer) = (self.read("ours.hmesh"), self.read("peer.glb"));
        if !alike.is_empty() {
            let (folder, ours) =
                (&self.folder, [&[&self.hotpot, "mesh", input, "-o", "ours.hmesh"], alike].concat());
            let peer = ["gltfpack", "-i", input, "-o", "peer.glb"];
            let times = race([&mut || time_command(folder, &ours, "ours.hmesh"), &mut || {
                time_command(folder, &peer, "peer.glb")
            }]);
            row("time, same attributes", "ms", times.map(milliseconds), speed);
        }
        let ours = self.read("ours.hmesh");
        row("cache misses", "", [hmesh_miss_ratio(&ours), glb_miss_ratio(&peer)], Some(1.0 / 1.03));
        let sizes = |ours: &[u8]| [ours, &peer].map(|file| file.len() as f64 / 1024.0);
        row("size", "KiB", sizes(&default), Some(1.0));
        if !alike.is_empty() {
            row("size, same attributes", "KiB", sizes(&ours), Some(1.0));
        }
    }

    fn beside_assimp(&self, input: &str) {
        self.beside(
            input,
            &["assimp", "export", input, "peer.glb", "-fglb2", "-tri", "-jiv", "-icl"],
            None,
            None,
        );
    }

    fn lua(&self) {
        let (folder, input) = (&self.folder, self.torus("torus.lua", Torus::new(85)));
        let ours = [&self.hotpot, "mesh", input, "-o", "ours.hmesh"];
        // Lua's own clock, so that starting it and freeing the table are not counted against it.
        let script = format!("local t = os.clock() dofile('{input}') print(os.clock() - t)");
        let mut lua =
            || Duration::from_secs_f64(run(folder, &["lua5.4", "-e", &script]).trim().parse().unwrap());
        let [cooking, lua] = race([&mut || time_command(folder, &ours, "ours.hmesh"), &mut lua]);
        row("time", "ms", [cooking, lua].map(milliseconds), Some(10.0));
        row(
            "size, to the source",
            "KiB",
            ["ours.hmesh", input].map(|name| self.read(name).len() as f64 / 1024.0),
            Some(20.0),
        );

        let open = || {
            Model::open(&self.read("ours.hmesh"))
                .map(|model| model.vertex_data().len() + model.index_data().len())
        };
        let [opening, reading] =
            race([&mut || time(|| open().unwrap()), &mut || time(|| self.read("ours.hmesh"))]);
        row("load, to a plain read", "ms", [opening, reading].map(milliseconds), Some(1.0 / 1.2));
        row("load, to Lua", "ms", [opening, lua].map(milliseconds), Some(5000.0));
    }
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let from_env = |name, default: &str| {
        std::path::absolute(std::env::var_os(name).map_or(root.join(default), PathBuf::from)).unwrap()
    };
    let pandora = from_env("HOTPOT_CORPUS", "../shared/corpus").join("meshes/obj/pandora/pandora.obj");
    let bench = Bench {
        hotpot: from_env("HOTPOT", "target/release/hotpot").display().to_string(),
        folder: root.join("bench/target/meshes"),
    };
    std::fs::create_dir_all(&bench.folder).unwrap();
    // Without a texture, gltfpack drops UVs.
    std::fs::write(bench.folder.join("torus.mtl"), "newmtl skin\nmap_Kd skin.png\n").unwrap();

    let large = || bench.torus("large.obj", Torus::new(LARGE));
    let converted = |name, input: &str, tool: &str, options: &[&str]| {
        bench.generated(name, |out| {
            let out = out.to_str().unwrap();
            let files: &[&str] =
                if tool == "assimp" { &["export", input, out] } else { &["-i", input, "-o", out] };
            run(&bench.folder, &[&[tool], files, options].concat());
        })
    };
    let rows: [(&str, &dyn Fn()); 9] = [
        ("large OBJ, 2M triangles; gltfpack", &|| bench.beside_gltfpack(large(), Some(3.0), Some(1.0), &[])),
        ("shuffled OBJ, 2M triangles; gltfpack", &|| {
            bench.beside_gltfpack(
                bench.torus("shuffled.obj", Torus { side: LARGE, shuffled: true }),
                None,
                None,
                &[],
            );
        }),
        ("small OBJ, 7 MB; gltfpack", &|| {
            bench.beside_gltfpack(bench.torus("small.obj", Torus::new(SMALL)), Some(2.0), None, &[])
        }),
        ("pandora.obj; gltfpack", &|| {
            bench.beside_gltfpack(
                pandora.to_str().unwrap(),
                Some(2.0),
                None,
                &["--normals", "none", "--uv-error", "0.02"],
            );
        }),
        ("Lua, 7 MB; Lua 5.4", &|| bench.lua()),
        ("GLB, 2M triangles; gltfpack", &|| {
            bench.beside_gltfpack(converted("large.glb", large(), "gltfpack", &["-noq"]), None, None, &[])
        }),
        ("PLY, 500k triangles; assimp", &|| bench.beside_assimp(bench.torus("medium.ply", Torus::new(501)))),
        ("STL, 500k triangles; assimp", &|| bench.beside_assimp(bench.torus("medium.stl", Torus::new(501)))),
        ("text FBX, 76k triangles; assimp", &|| {
            bench.beside_assimp(converted(
                "small.fbx",
                bench.torus("small.obj", Torus::new(SMALL)),
                "assimp",
                &["-ffbxa", "-jiv"],
            ));
        }),
    ];
    let words: Vec<String> = std::env::args().skip(1).collect();
    println!("{:24}{:>11}{:>17}{:>16}", "", "hotpot", "peer", "peer/hotpot");
    for (name, measure) in
        rows.iter().filter(|(name, _)| words.is_empty() || words.iter().any(|word| name.contains(word)))
    {
        println!("{name}");
        measure();
    }
}
