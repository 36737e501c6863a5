//! A cooked mesh made ready to upload, against a plain read of its file and against its Lua source.

use std::ffi::{CString, c_char};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use hotpot_runtime::mesh::Model;
use hotpot_runtime::vfs::Asset;

use crate::race::{Score, race, verdict};
use crate::{Result, hotpot, read};

/// Quads along each side of the terrain, which makes about 7 MB of Lua.
const SIDE: usize = 84;

/// Prints the best of three times to load a file, in seconds.
const LUA_TIMER: &str = "local best = math.huge
for _ = 1, 3 do
  collectgarbage()
  local started = os.clock()
  assert(dofile('terrain.lua').vertices)
  best = math.min(best, os.clock() - started)
end
io.write(best)";

unsafe extern "C" {
    fn c_loose(files: *const *const c_char, count: usize, every_byte: bool) -> u64;
    fn c_read_mesh(file: *const c_char) -> u64;
    fn c_map_mesh(file: *const c_char) -> u64;
}

/// Hills as exporters write them: each triangle has three vertices of its own.
fn terrain() -> Result<String> {
    let mut lua = String::from("return {\n  vertices = {\n");
    for quad in 0..SIDE * SIDE {
        for (across, down) in [(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)] {
            let [u, v] = [quad % SIDE + across, quad / SIDE + down].map(|step| step as f32 / SIDE as f32);
            let (x, z) = (u * 20.0, v * 20.0);
            let (y, slope) = (x.sin() * z.cos(), [-x.cos() * z.cos(), 1.0, x.sin() * z.sin()]);
            let [nx, ny, nz] =
                slope.map(|part| part / slope.iter().map(|part| part * part).sum::<f32>().sqrt());
            writeln!(
                lua,
                "    {{ position = {{ {x:.6}, {y:.6}, {z:.6} }}, normal = {{ {nx:.6}, {ny:.6}, {nz:.6} }}, \
                 uv = {{ {u:.6}, {v:.6} }}, color = {{ {u:.3}, {v:.3}, 1, 1 }} }},"
            )?;
        }
    }
    lua += "  },\n  indices = {\n";
    for first in (0..SIDE * SIDE * 6).step_by(3) {
        writeln!(lua, "    {first}, {}, {},", first + 1, first + 2)?;
    }
    Ok(lua + "  },\n}\n")
}

/// All that an upload needs: both buffers, and each part's range and layout.
fn prepare_upload(bytes: &[u8]) -> u64 {
    let model = Model::open(bytes).unwrap();
    let layouts = model.parts().iter().map(|part| {
        part.index_count
            + model.get(part.attributes).iter().map(|attribute| attribute.format.info().vulkan).sum::<u32>()
    });
    read(model.vertex_data(), false) + read(model.index_data(), false) + layouts.map(u64::from).sum::<u64>()
}

pub fn run(root: &Path) -> Result<()> {
    std::env::set_current_dir(root)?;
    let source = terrain()?;
    std::fs::write("terrain.lua", &source)?;
    let file = "terrain.hmesh";
    hotpot(root, &["mesh", "terrain.lua", "-o", file])?;
    let lua: f64 =
        String::from_utf8(Command::new("lua5.4").args(["-e", LUA_TIMER]).output()?.stdout)?.parse()?;
    let c_file = CString::new(file)?;
    // SAFETY: the string ends with a NUL.
    let scores = unsafe {
        race(
            2000,
            [
                ("plain read, Rust", &|| std::fs::read(file).unwrap().len() as u64),
                ("plain read, C", &|| c_loose(&c_file.as_ptr(), 1, false)),
                ("read and opened, Rust", &|| prepare_upload(&std::fs::read(file).unwrap())),
                ("read and opened, C", &|| c_read_mesh(c_file.as_ptr())),
                ("mapped and opened, Rust", &|| prepare_upload(&Asset::map(file).unwrap())),
                ("mapped and opened, C", &|| c_map_mesh(c_file.as_ptr())),
            ],
        )
    };
    assert!(
        scores[2..].iter().all(|score| score.sum == scores[2].sum),
        "the contestants read different meshes"
    );

    let size = std::fs::metadata(file)?.len();
    println!(
        "\nA mesh of {} KB, from {:.1} MB of Lua that loads in {:.0} ms\n",
        size / 1000,
        source.len() as f64 / 1e6,
        lua * 1e3
    );
    println!("| Way | Time | Of a plain read (1.2x at most) | Against Lua (5,000x) |\n|---|---|---|---|");
    let plain = scores[0].seconds.min(scores[1].seconds);
    for (index, Score { name, seconds, .. }) in scores.iter().enumerate() {
        let (cost, gain) = (seconds / plain, lua / seconds);
        let rest = format!("{cost:.2}x, {} | {gain:.0}x, {}", verdict(cost <= 1.2), verdict(gain >= 5000.0));
        println!("| {name} | {:.1} µs | {} |", seconds * 1e6, if index < 2 { "|" } else { &rest });
    }
    Ok(())
}
