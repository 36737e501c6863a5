//! The rows that have targets, and the other readers beside assimp.

use std::time::Duration;

use hotpot_runtime::mesh::Model;

use crate::inputs::Bench;
use crate::measure::{
    glb_miss_ratio, hmesh_miss_ratio, milliseconds, peak_memory, race, run, time, time_command,
};

const SPAN: Duration = Duration::from_secs(2);

/// Runs the rows that are `wanted`.
pub fn run_rows(bench: &Bench, wanted: &dyn Fn(&str) -> bool) {
    let pandora = bench.corpus.join("meshes/obj/pandora/pandora.obj");
    let gltfpack = |name, speed, memory| bench.beside_gltfpack(bench.input(name), speed, memory, &[]);
    let assimp = |name| bench.beside_assimp(bench.input(name));
    let rows: [(&str, &dyn Fn()); 9] = [
        ("large OBJ, 2M triangles; gltfpack", &|| gltfpack("large.obj", Some(3.0), Some(1.0))),
        ("shuffled OBJ, 2M triangles; gltfpack", &|| gltfpack("shuffled.obj", None, None)),
        ("small OBJ, 7 MB; gltfpack", &|| gltfpack("small.obj", Some(2.0), None)),
        ("pandora.obj; gltfpack", &|| {
            let alike = ["--normals=none", "--uv-error=0.3", "--merge-materials"];
            bench.beside_gltfpack(pandora.to_str().unwrap(), Some(2.0), None, &alike);
        }),
        ("Lua, 7 MB; Lua 5.4", &|| bench.lua()),
        ("GLB, 2M triangles; gltfpack", &|| gltfpack("large.glb", None, None)),
        ("PLY, 500k triangles; assimp", &|| assimp("medium.ply")),
        ("STL, 500k triangles; assimp", &|| assimp("medium.stl")),
        ("text FBX, 76k triangles; assimp", &|| assimp("small.text.fbx")),
    ];
    for (name, measure) in rows.iter().filter(|(name, _)| wanted(&format!("target {name}"))) {
        println!("{name:<40}hotpot, peer, peer/hotpot");
        measure();
    }
}

/// Prints one figure of ours beside the peer's, and whether the peer's is at least `target` times ours.
fn row(what: &str, unit: &str, [ours, peers]: [f64; 2], target: Option<f64>) {
    let ratio = peers / ours;
    let verdict = target.map_or(String::new(), |target| {
        format!("target {target:.2}x: {}", if ratio >= target { "met" } else { "MISSED" })
    });
    println!("  {what:<22}{ours:>11.3} {unit:<4}{peers:>12.3} {unit:<4}{ratio:>10.2}x  {verdict}");
}

impl Bench {
    /// Times hotpot, with its defaults, beside a peer that writes `peer.glb`.
    fn beside(&self, input: &str, peer: &[&str], speed: Option<f64>, memory: Option<f64>) {
        let (folder, ours) = (&self.folder, [&self.hotpot, "mesh", input, "-o", "ours.hmesh"]);
        let times = race(
            SPAN,
            [&mut || time_command(folder, &ours, "ours.hmesh"), &mut || {
                time_command(folder, peer, "peer.glb")
            }],
        );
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
            let times = race(
                SPAN,
                [&mut || time_command(folder, &ours, "ours.hmesh"), &mut || {
                    time_command(folder, &peer, "peer.glb")
                }],
            );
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
        let (folder, input) = (&self.folder, self.input("lua.lua"));
        let ours = [&self.hotpot, "mesh", input, "-o", "ours.hmesh"];
        // Lua's own clock, so that starting it and freeing the table are not counted against it.
        let script = format!("local t = os.clock() dofile('{input}') print(os.clock() - t)");
        let mut lua =
            || Duration::from_secs_f64(run(folder, &["lua5.4", "-e", &script]).trim().parse().unwrap());
        let [cooking, lua] = race(SPAN, [&mut || time_command(folder, &ours, "ours.hmesh"), &mut lua]);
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
            race(SPAN, [&mut || time(|| open().unwrap()), &mut || time(|| self.read("ours.hmesh"))]);
        row("load, to a plain read", "ms", [opening, reading].map(milliseconds), Some(1.0 / 1.2));
        row("load, to Lua", "ms", [opening, lua].map(milliseconds), Some(5000.0));
    }
}
