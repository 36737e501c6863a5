//! Every reader, shape, setting and command, beside gltfpack where it can do the same, and beside
//! merely reading the input.

use std::time::Duration;

use crate::inputs::Bench;
use crate::measure::{milliseconds, peak_memory, race, read_through, time, time_command};

/// Each row is a command without its output, the output's extension, and gltfpack's flags for that work.
const ROWS: &[(&str, &str, Option<&str>)] = &[
    ("mesh tiny.obj", "hmesh", Some("")),
    ("mesh tiny.glb", "glb", Some("")),
    ("mesh tiny.fbx", "hmesh", None),
    ("mesh medium.obj", "hmesh", Some("")),
    ("mesh medium.glb", "hmesh", Some("")),
    ("mesh medium.ply", "hmesh", None),
    ("mesh medium.text.ply", "hmesh", None),
    ("mesh medium.stl", "hmesh", None),
    ("mesh medium.text.stl", "hmesh", None),
    ("mesh medium.fbx", "hmesh", None),
    ("mesh small.text.fbx", "hmesh", None),
    ("mesh small.lua", "hmesh", None),
    ("mesh scan.obj", "hmesh", Some("")),
    ("mesh scan.ply", "hmesh", None),
    ("mesh points.ply", "hmesh", None),
    ("mesh boxes.obj", "hmesh", Some("")),
    ("mesh boxes.glb", "glb", Some("-kn")),
    ("mesh boxes.glb --batch", "hmesh", Some("-mm")),
    ("mesh materials.obj", "hmesh", Some("")),
    ("mesh cogs.obj", "hmesh", Some("")),
    ("mesh bigcog.obj", "hmesh", Some("")),
    ("mesh cones.obj", "hmesh", Some("")),
    ("mesh bigcone.obj", "hmesh", None),
    ("mesh soup.obj", "hmesh", Some("")),
    ("mesh soup.stl", "hmesh", None),
    ("mesh medium.glb --normals=smooth", "hmesh", None),
    ("mesh medium.glb --normals=flat", "hmesh", None),
    ("mesh medium.glb --tangents", "hmesh", None),
    ("mesh medium.glb --lods=1", "hmesh", Some("-si 0.5")),
    ("mesh medium.glb --lods=4", "hmesh", None),
    ("mesh medium.glb --meshlets", "hmesh", None),
    ("mesh medium.glb --indices=u16", "hmesh", None),
    ("mesh medium.glb --vertices=float", "hmesh", Some("-noq")),
    ("mesh medium.glb --vertices=fixed", "hmesh", None),
    ("mesh medium.glb --convention=d3d", "hmesh", None),
    ("mesh medium.glb", "glb", Some("")),
    ("mesh medium.glb --compress", "glb", Some("-c")),
    ("decode medium.hmesh", "obj", None),
    ("decode medium.hmesh", "glb", None),
    ("info medium.hmesh", "", None),
    ("info boxes.hmesh", "", None),
    ("info medium.glb", "", None),
    ("build medium.obj", "", None),
    ("build medium.glb", "", None),
    ("build medium.fbx", "", None),
    ("build small.lua", "", None),
    ("mesh huge.obj", "hmesh", Some("")),
    ("mesh hugescan.ply", "hmesh", None),
    ("mesh hugescan.stl", "hmesh", None),
    ("mesh hugescan.ply --indices=u16 --meshlets", "hmesh", None),
];

/// Runs the rows that are `wanted`.
pub fn run(bench: &Bench, wanted: &dyn Fn(&str) -> bool) {
    for &(command, extension, peer_flags) in ROWS {
        let name =
            if extension.is_empty() { command.to_owned() } else { format!("{command} to {extension}") };
        if wanted(&format!("sweep {name}")) {
            println!("{name:<52}{}", row(bench, command, extension, peer_flags));
        }
    }
}

fn row(bench: &Bench, command: &str, extension: &str, peer_flags: Option<&str>) -> String {
    let mut ours: Vec<_> = [&*bench.hotpot].into_iter().chain(command.split(' ')).collect();
    let (folder, input, out) = (&bench.folder, bench.input(ours[2]), format!("ours.{extension}"));
    let project = folder.join("project");
    let start_afresh = || {
        let _ = std::fs::remove_dir_all(&project);
        std::fs::create_dir(&project).unwrap();
        std::fs::hard_link(folder.join(input), project.join(input)).unwrap();
    };
    match ours[1] {
        "build" => drop(ours.splice(2.., ["project", "--no-cache"])),
        "info" => {}
        _ => ours.extend(["-o", &out]),
    }
    let peer = peer_flags.map(|flags| {
        ["gltfpack", "-i", input, "-o", "peer.glb"]
            .into_iter()
            .chain(flags.split_whitespace())
            .collect::<Vec<_>>()
    });
    let [own_time, peer_time, reading] = race(
        Duration::from_millis(300),
        [
            &mut || {
                start_afresh();
                time_command(folder, &ours, &out)
            },
            &mut || peer.as_ref().map_or(Duration::ZERO, |peer| time_command(folder, peer, "peer.glb")),
            &mut || time(|| read_through(&folder.join(input))),
        ],
    )
    .map(milliseconds);
    start_afresh();
    let own = format!("{own_time:>8.1} ms{:>6.0} MiB   read{reading:>6.1} ms", peak_memory(folder, &ours));
    let Some(peer) = peer else { return own };
    format!(
        "{own}   gltfpack{peer_time:>8.1} ms{:>6.0} MiB{:>6.2}x",
        peak_memory(folder, &peer),
        peer_time / own_time
    )
}
