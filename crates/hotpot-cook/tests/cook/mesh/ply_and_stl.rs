use hotpot_cook::mesh::Format;

use super::support::*;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

/// A red square as one face.
pub fn ply(encoding: &str) -> Vec<u8> {
    let mut file = format!(
        "ply\nformat {encoding} 1.0\ncomment a square\nelement vertex 4\nproperty float x\nproperty float y\n\
         property double z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nproperty short quality\n\
         element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    )
    .into_bytes();
    let mut put = |text: &dyn std::fmt::Display, little: &[u8]| match encoding {
        "ascii" => file.extend(format!("{text}\n").bytes()),
        "binary_big_endian" => file.extend(little.iter().rev()),
        _ => file.extend(little),
    };
    for [x, y, z] in SQUARE {
        [x, y].iter().for_each(|value| put(value, &value.to_le_bytes()));
        put(&z, &f64::from(z).to_le_bytes());
        [255, 0, 0].iter().for_each(|byte| put(byte, &[*byte]));
        put(&-1, &[255; 2]);
    }
    put(&4, &[4]);
    (0..4_i32).for_each(|index| put(&index, &index.to_le_bytes()));
    file
}

/// A square whose header starts as a text file's does.
pub fn binary_stl() -> Vec<u8> {
    let mut file = [format!("{:80}", "solid").as_bytes(), &2_u32.to_le_bytes()].concat();
    for corners in [[0, 1, 2], [0, 2, 3]] {
        file.extend([0; 12]);
        file.extend(corners.iter().flat_map(|&corner| SQUARE[corner]).flat_map(f32::to_le_bytes));
        file.extend([0; 2]);
    }
    file
}

pub fn text_stl() -> String {
    let vertex = |corner: usize| {
        format!("vertex {:e} {} {}\n", SQUARE[corner][0], SQUARE[corner][1], SQUARE[corner][2])
    };
    let facet = |corners: [usize; 3]| {
        format!("facet normal 0 0 1\nouter loop\n{}endloop\nendfacet\n", corners.map(vertex).concat())
    };
    format!("solid\n{}{}endsolid\n", facet([0, 1, 2]), facet([0, 2, 3]))
}

#[test]
fn every_ply_encoding_gives_the_same_mesh() {
    let cooked = cook(Format::Ply, ply("ascii"), "");
    assert!(
        triangles(&cooked)
            .iter()
            .all(|triangle| cross(triangle) == Vec3::Z && triangle[0].color == [1.0, 0.0, 0.0, 1.0])
    );
    assert_eq!((cooked.summary.triangles, cooked.summary.vertices), (2, 4));
    assert_warns(&cooked, "quality");
    let crlf = String::from_utf8(ply("ascii")).unwrap().replace('\n', "\r\n");
    for file in [ply("binary_little_endian"), ply("binary_big_endian"), crlf.into()] {
        assert_eq!(cook(Format::Ply, file, "").bytes, cooked.bytes);
    }
}

#[test]
fn ply_faces_may_carry_uvs_and_colours() {
    let text = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty uchar red\n\
        end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 1 51\n";
    let corner = corners_at(&cook(Format::Ply, text, ""), [1.0, 0.0, 0.0])[0];
    assert_eq!((corner.uv, corner.color[0]), ([1.0, 1.0], 0.2));
    assert_refused(Format::Ply, text.replace("3 0 1 2", "3 0 1 3"), "in:15:", "index 3 is out of range");
    assert_refused(Format::Ply, text.replace("\n1 0 0", "\n1 inf 0"), "in:13:", "finite");
}

#[test]
fn float_colours_in_ply_may_count_to_1_or_to_255() {
    let text = String::from_utf8(ply("ascii")).unwrap().replace("property uchar", "property float");
    for (red, green) in [("255", "51"), ("1", "0.2")] {
        let cooked = cook(Format::Ply, text.replace("\n255\n0\n", &format!("\n{red}\n{green}\n")), "");
        assert_eq!((triangles(&cooked)[0][0].color, cooked.warnings.len()), ([1.0, 0.2, 0.0, 1.0], 1));
    }
}

#[test]
fn both_stl_encodings_give_the_same_welded_mesh() {
    let cooked = cook(Format::Stl, binary_stl(), "");
    assert_eq!((cooked.summary.triangles, cooked.summary.vertices), (2, 4));
    assert_eq!(cook(Format::Stl, text_stl(), "").bytes, cooked.bytes);
    assert_eq!(cook(Format::Stl, text_stl().to_uppercase().replace('\n', "\r\n"), "").bytes, cooked.bytes);
}

#[test]
fn broken_stl_is_refused() {
    let utf_16: Vec<_> =
        format!("\u{FEFF}{}", text_stl()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(Format::Stl, utf_16, "in:", "UTF-16");
    assert_refused(Format::Stl, &binary_stl()[..150], "in:", "cut short");
    assert_refused(Format::Stl, [&[0; 80][..], &[255; 4]].concat(), "in:", "4294967295 triangles");
    assert_refused(Format::Stl, text_stl().replacen("1e0", "nan", 1), "in:5:", "finite");
    assert_refused(
        Format::Stl,
        text_stl().replacen("endloop", "vertex 1 1 1\nendloop", 1),
        "in:8:",
        "three vertices",
    );
}
