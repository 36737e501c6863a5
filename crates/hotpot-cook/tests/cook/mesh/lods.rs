//! Levels of detail keep the shape. checks/lods.py measures real models' silhouettes.

use std::fmt::Write;

use hotpot_cook::mesh::{self, Cooked, Format, NoFiles};
use serde_json::json;

use super::nodes::reread;
use super::support::*;

fn at_level(cooked: &Cooked, level: usize) -> Vec<[Corner; 3]> {
    triangles(&reread(&mesh::hmesh_to_glb(&cooked.bytes, level, &NoFiles).unwrap()))
}

/// A square tube between two points, cut into `rings` lengths, as OBJ text.
fn tube(from: Vec3, to: Vec3, width: f32, rings: usize) -> String {
    let (across, up) = (to - from).normalize().any_orthonormal_pair();
    let mut text = String::new();
    for ring in 0..=rings {
        for offset in [across, up, -across, -up] {
            let [x, y, z] = (from.lerp(to, ring as f32 / rings as f32) + offset * width / 2.0).to_array();
            writeln!(text, "v {x} {y} {z}").unwrap();
        }
        for side in (0..4).filter(|_| ring > 0) {
            let next = (side + 1) % 4;
            writeln!(text, "f {} {} {} {}", side - 8, next - 8, next - 4, side - 4).unwrap();
        }
    }
    text
}

#[test]
fn masts_and_rails_outlast_the_rough_ground_under_them() {
    let mast = tube(Vec3::new(10.0, 10.0, 0.0), Vec3::new(10.0, 10.0, 20.0), 0.05, 8);
    let rail = tube(Vec3::new(5.0, 30.0, 5.0), Vec3::new(35.0, 30.0, 5.0), 0.05, 1);
    let text = grid(60) + &mast + &rail;
    for settings in ["lods = 3", "lods = 3; normals = 'none'", "lods = 3; normals = 'flat'"] {
        let cooked = cook_obj(&text, &format!("vertices = 'float'; {settings}"));
        let (whole, simple) = (at_level(&cooked, 0), at_level(&cooked, 3));
        assert!(simple.len() < whole.len() / 6, "{settings}: {}", simple.len());
        // The area that each shows from two sides.
        for (y, sides) in [(10.0, [Vec3::X, Vec3::Y]), (30.0, [Vec3::Y, Vec3::Z])] {
            for side in sides {
                let shown = |triangles: &[[Corner; 3]]| -> f32 {
                    let is_its = |triangle: &&[Corner; 3]| {
                        triangle.iter().any(|at| at.position.z > 1.0)
                            && (triangle[0].position.y - y).abs() < 1.0
                    };
                    triangles.iter().filter(is_its).map(|triangle| cross(triangle).dot(side).abs()).sum()
                };
                assert!(
                    shown(&simple) > 0.6 * shown(&whole),
                    "{settings}: {} of {}",
                    shown(&simple),
                    shown(&whole)
                );
            }
        }
    }
}

#[test]
fn walls_keep_their_corners_and_levels_stop_before_they_would_not() {
    let cooked = cook_obj(tube(Vec3::ZERO, Vec3::Z * 3.0, 4.0, 32), "vertices = 'float'; lods = 16");
    let last = open(&cooked).parts()[0].lods.count as usize;
    let area = |level| at_level(&cooked, level).iter().map(|triangle| cross(triangle).length()).sum::<f32>();
    assert_eq!(at_level(&cooked, last).len(), 8);
    assert!((area(last) / area(0) - 1.0).abs() < 1e-4);
}

#[test]
fn a_flat_sheet_keeps_its_painted_line_and_its_hinge() {
    const SIDE: usize = 17;
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE != SIDE - 1);
    let corners =
        Vec::from_iter(cells.flat_map(|at| [at, at + 1, at + SIDE + 1, at, at + SIDE + 1, at + SIDE]));
    for attribute in ["COLOR_0", "JOINTS_0"] {
        let mut file = Gltf::default();
        let positions =
            Vec::from_iter(corners.iter().map(|at| [(at % SIDE) as f32, (at / SIDE) as f32, 0.0]));
        let steps = Vec::from_iter(corners.iter().map(|at| [f32::from(at % SIDE > 5), 0.0, 0.0, 1.0]));
        let mut attributes = json!({"POSITION": file.add(&positions), attribute: file.add(&steps)});
        attributes["WEIGHTS_0"] = file.add(&vec![[1.0, 0.0, 0.0, 0.0]; corners.len()]).into();
        let source = file.finish(json!({
            "meshes": [{"primitives": [{"attributes": attributes}]}],
            "nodes": [{"mesh": 0, "skin": 0}, {}, {}],
            "skins": [{"joints": [1, 2]}],
        }));
        let simple = at_level(&cook(Format::Gltf, source, "lods = 4"), 4);
        for triangle in simple.iter().map(|triangle| triangle.map(|corner| corner.position.x)) {
            let crosses = triangle.iter().any(|&x| x < 5.5) && triangle.iter().any(|&x| x > 5.5);
            assert!(!crosses || triangle.iter().all(|x| (4.9..6.1).contains(x)), "{attribute}: {triangle:?}");
        }
    }
}
