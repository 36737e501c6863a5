use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::fmt::Write;

use hotpot_cook::mesh::Format;

use super::support::*;

const FLOAT: &str = "vertices = 'float'";

#[test]
fn negative_indices_count_back_from_their_own_line() {
    let mut text = String::new();
    for x in 0..12_000 {
        writeln!(text, "v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nvt {x} 0\nf -3/-1 -2/-1 -1/-1").unwrap();
    }
    let triangles = triangles(&cook_obj(text, FLOAT));
    let mut seen: Vec<_> = triangles.iter().map(|[first, ..]| first.position.x as u32).collect();
    seen.sort_unstable();
    assert!(seen.into_iter().eq(0..12_000));
    for triangle in triangles {
        assert_eq!(cross(&triangle), Vec3::X);
        assert!(triangle.iter().all(|corner| corner.uv[0] == corner.position.x));
    }
}

#[test]
fn concave_faces_cover_their_own_area_in_every_plane_and_from_every_corner() {
    let dart = [(4, 0), (1, 1), (0, 4), (0, 0)];
    let comb =
        [(0, 0), (5, 0), (5, 3), (4, 3), (4, 1), (3, 1), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    for (ring, area) in [(&dart[..], 4.0), (&comb[..], 11.0)] {
        for (axis, first, sign) in
            (0..3 * 4 * 2).map(|case| (case % 3, case / 3 % 4, 1 - 2 * (case as i32 / 12)))
        {
            let mut text = String::new();
            for &(across, up) in ring {
                let mut position = [0; 3];
                (position[(axis + 1) % 3], position[(axis + 2) % 3]) = (across * sign, up);
                writeln!(text, "v {} {} {}", position[0], position[1], position[2]).unwrap();
            }
            text = (0..ring.len())
                .fold(text + "f", |text, at| format!("{text} {}", (at + first) % ring.len() + 1));
            let areas: Vec<_> =
                triangles(&cook_obj(text, "")).iter().map(|t| cross(t)[axis] * sign as f32 / 2.0).collect();
            assert!(areas.len() <= ring.len() - 2 && areas.iter().all(|&area| area >= 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<f32>(), area);
        }
    }
}

#[test]
fn a_bent_face_keeps_the_corner_that_hides_behind_another() {
    assert_eq!(
        cook_obj("v -5 0 5\nv 5 0 5\nv 5 0 -5\nv -5 0 -5\nv 0 5 -5\nf 1 2 3 4 5", "").summary.triangles,
        3
    );
}

#[test]
fn a_face_may_have_hundreds_of_corners() {
    let angles = (0..300).map(|corner| corner as f32 * TAU / 300.0);
    let text: String = angles.map(|angle| format!("v {} {} 0\n", angle.cos(), angle.sin())).collect();
    let text = (1..=300).fold(text + "f", |text, corner| format!("{text} {corner}"));
    assert_eq!(cook_obj(text, "").summary.triangles, 298);
}

#[test]
fn smoothing_groups_decide_which_edges_are_soft() {
    let folded = |first: &str, second: &str| {
        cook_obj(format!("{TRIANGLE}v 0 0 1\n{first}\nf 1 2 3\n{second}\nf 2 1 4"), FLOAT)
    };
    let smooth = folded("s 1", "");
    assert_eq!(smooth.summary.vertices, 4);
    for corner in [corners_at(&smooth, [0.0; 3]), corners_at(&smooth, [1.0, 0.0, 0.0])].concat() {
        assert_near(corner.normal, [0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2], 1e-6);
    }
    for flat in [folded("s off", ""), folded("s 1", "s 2"), folded("", "")] {
        assert_eq!(flat.summary.vertices, 6);
        triangles(&flat)
            .iter()
            .for_each(|triangle| assert!(triangle.iter().all(|corner| corner.normal == cross(triangle))));
    }
}

#[test]
fn faces_are_smooth_through_their_neighbours_in_any_order() {
    // Around a spike, each face is within the angle of its neighbours alone.
    let rim = (0..12).map(|step| (step as f32 * TAU / 12.0).sin_cos());
    let mut text: String = rim.map(|(sin, cos)| format!("v {cos} {sin} 0\n")).collect();
    text += "v 0 0 50\nf 13 13 1\n";
    for step in (0..12).map(|step| step * 5 % 12) {
        writeln!(text, "f 13 {} {}", step + 1, (step + 1) % 12 + 1).unwrap();
    }
    let cooked = cook_obj(&text, "vertices = 'float'; smooth-angle = 35");
    assert_eq!(cooked.summary.vertices, 13);
    assert_near(corners_at(&cooked, [0.0, 0.0, 50.0])[0].normal, Vec3::Z, 1e-3);
    assert_eq!(cook_obj(&text, "smooth-angle = 25").summary.vertices, 36);
}

#[test]
fn a_cap_of_many_triangles_leaves_no_crease_in_the_wall_beside_it() {
    let rim = (0..600).map(|step| (step as f32 * TAU / 600.0).sin_cos());
    let text: String = rim.map(|(sin, cos)| format!("v {cos} {sin} 0\n")).collect();
    let text = (1..=600).fold(text + "v 1 0 -1\nf 2 1 601\nf", |text, corner| format!("{text} {corner}"));
    let cooked = cook_obj(text + "\nf 1 600 601", FLOAT);
    let corners = corners_at(&cooked, [1.0, 0.0, 0.0]).into_iter();
    let wall: Vec<_> = corners.map(|corner| corner.normal).filter(|normal| normal.x > 0.9).collect();
    assert!(wall.len() == 2 && wall[0] == wall[1], "{wall:?}");
}

#[test]
fn only_missing_normals_are_made() {
    let cooked = cook_obj(format!("{TRIANGLE}v 5 5 0\nvn 0 2 0\nf 1 2 3\nf 2//1 4//1 3//1"), FLOAT);
    assert_eq!(corners_at(&cooked, [0.0; 3])[0].normal, Vec3::Z);
    assert_eq!(corners_at(&cooked, [5.0, 5.0, 0.0])[0].normal, Vec3::Y);
}

#[test]
fn a_uv_seam_is_no_crease() {
    let cooked =
        cook_obj(format!("{TRIANGLE}v 0 0 1\nvt 0 0\nvt 1 1\ns 1\nf 1/1 2/1 3/1\nf 2/2 1/2 4/2"), "");
    let [a, b] = corners_at(&cooked, [0.0; 3])[..] else { panic!() };
    assert!(a.uv != b.uv && a.normal == b.normal);
}

#[test]
fn colours_stay_with_their_own_vertices() {
    let cooked =
        cook_obj(format!("{TRIANGLE}f 1 2 3\nv 1 2 3 1 0 0\nv 2 2 3 1 0 0\nv 1 3 3 1 0 0\nf 4 5 6"), "");
    assert_eq!(corners_at(&cooked, [1.0, 2.0, 3.0])[0].color, [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(corners_at(&cooked, [0.0; 3])[0].color, [1.0; 4]);
}

#[test]
fn a_file_cooks_the_same_however_it_was_saved() {
    let (obj, mtl) = (
        format!("mtllib a.mtl\n{TRIANGLE}vn 0 0 1\nusemtl red\nf 1//1 2//1 3//1\n"),
        "newmtl red\nKd 1 0 0\n",
    );
    let cook = |change: &dyn Fn(&str) -> String| {
        let cooked =
            try_cook(Format::Obj, change(&obj).as_bytes(), "", &[("a.mtl", change(mtl).as_bytes())]).unwrap();
        (cooked.bytes, cooked.warnings)
    };
    let clean = cook(&str::to_owned);
    assert_eq!(cook(&|text| format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"))), clean);
    assert_eq!(cook(&|text| text.replace('\n', "\r")), clean);
    assert_eq!(cook(&|text| text.replace("usemtl red", "usemtl red\0")), clean);
    assert_eq!(cook(&|text| text.replace('\n', "\n\u{FEFF}")), clean);
    assert_eq!(cook(&|text| text.replace('\n', " \n\n\t").replace(' ', " \t")), clean);
    assert_eq!(cook(&|text| format!("# C:\\models\\\n{}", text.replace("0\n", "0 # zero\n"))), clean);
    assert_eq!(
        cook_obj(format!("\u{FEFF}{TRIANGLE}f 1 2 3"), "").bytes,
        cook_obj(format!("{TRIANGLE}f 1 2 3\n"), "").bytes
    );
}

#[test]
fn a_backslash_continues_a_line_even_between_threads() {
    for end in ["\n", "\r\n"] {
        let clean = grid(70) + "vn 0 1 0\nf 1//1 2//1 72//1\n";
        let continued = clean.replace('\n', end).replace(' ', &format!("\\{end}"));
        assert!(cook_obj(continued, "").bytes == cook_obj(clean, "").bytes);
    }
}

#[test]
fn points_lines_and_objects_are_kept_and_degenerate_faces_are_not() {
    let cooked = cook_obj(
        format!("{TRIANGLE}v 0 0 0\no a\nf 1 2 3\nf 1 1 2\nf 1 4 2\no b\nl 1 2 3\np 1 2 3\ncurv 0 1 1 2"),
        "",
    );
    assert_eq!((cooked.summary.triangles, cooked.summary.lines, cooked.summary.points), (1, 2, 3));
    let model = open(&cooked);
    assert_eq!(
        model.meshes().iter().map(|mesh| (model.text(mesh.name), mesh.part_count)).collect::<Vec<_>>(),
        [("a", 1), ("b", 2)]
    );
    assert_warns(&cooked, "`curv`");
    assert_eq!(cook_obj(TRIANGLE, "").summary.points, 3);
}

#[test]
fn any_number_of_triangles_may_share_a_vertex() {
    assert_eq!(cook_obj(TRIANGLE.to_owned() + &"f 1 2 3\n".repeat(60_000), "").summary.triangles, 60_000);
}

#[test]
fn repeated_values_weld() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1.0 -0 0\nv 1 1 0\nv 0 1e0 0\nvn 0 0 1\nvn 0 0 1\n";
    assert_eq!(cook_obj(format!("{text}f 1//1 2//1 3//1\nf 4//2 5//2 6//2"), "").summary.vertices, 4);
}

#[test]
fn faults_are_refused_at_their_line() {
    let long = grid(90);
    for (statement, words) in [
        ("f 1 2 9999", "out of range"),
        ("f 1 2 -9999", "out of range"),
        ("f 1 2 99999999999", "out of range"),
        ("f 0 1 2", "counts from 1"),
        ("f 1/1 2/1 3/1", "0 texture coordinates"),
        ("l 1 9999", "out of range"),
        ("f 1 2", "three corners"),
        ("f 1 2 3x", "`3x`"),
        ("v 1 nan 2", "finite"),
        ("v 1 1e39 2", "finite"),
        ("v 1,5 0 0", "`1,5`"),
        ("v 1 2", "the line ends"),
        ("<html>", "OBJ statement"),
    ] {
        assert_refused(Format::Obj, format!("{TRIANGLE}{statement}\nf 1 2 3\n"), "in:4:", words);
        let place = format!("in:{}:", long.lines().count() + 1);
        assert_refused(
            Format::Obj,
            format!("{long}{statement}\nf 1 2 3\n").replace('\n', "\r\n"),
            &place,
            words,
        );
    }
    assert_refused(Format::Obj, "", "in:", "empty");
    assert_refused(Format::Obj, "# nothing\n", "in:", "nothing to cook");
}
