use hotpot_cook::mesh::Format;

use super::support::*;

/// A cube that stands on the origin, in a file whose unit is `centimetres` long.
pub fn cube(centimetres: f32, is_z_up: bool, properties: &str) -> String {
    let side = 100.0 / centimetres;
    let corner = |bits: u32| {
        let [x, up, forward] = [0, 1, 2].map(|axis| (bits >> axis & 1) as f32 * side);
        if is_z_up { format!("{x},{},{up}", -forward) } else { format!("{x},{up},{forward}") }
    };
    let vertices = (0..8).map(corner).collect::<Vec<_>>().join(",");
    let (up, front, front_sign) = if is_z_up { (2, 1, -1) } else { (1, 2, 1) };
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
GlobalSettings: {{
  Properties70: {{
    P: "UpAxis", "int", "Integer", "",{up}
    P: "UpAxisSign", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",{front}
    P: "FrontAxisSign", "int", "Integer", "",{front_sign}
    P: "CoordAxis", "int", "Integer", "",0
    P: "CoordAxisSign", "int", "Integer", "",1
    P: "UnitScaleFactor", "double", "Number", "",{centimetres}
  }}
}}
Objects: {{
  Geometry: 1, "Geometry::", "Mesh" {{
    Vertices: *24 {{
      a: {vertices}
    }}
    PolygonVertexIndex: *24 {{
      a: 0,2,3,-2,4,5,7,-7,0,1,5,-5,2,6,7,-4,0,4,6,-3,1,3,7,-6
    }}
  }}
  Model: 2, "Model::Cube", "Mesh" {{
    Properties70: {{
      {properties}
    }}
  }}
}}
Connections: {{
  C: "OO",2,0
  C: "OO",1,2
}}
"#
    )
}

#[track_caller]
fn assert_bounds(text: String, min: [f32; 3]) {
    let cooked = cook(Format::Fbx, text, "");
    let bounds = open(&cooked).header().bounds;
    assert_near(bounds.min, min, 1e-4);
    assert_near(bounds.max, Vec3::from(min) + 1.0, 1e-4);
    let centre = Vec3::from(min) + 0.5;
    assert!(triangles(&cooked).iter().all(|face| cross(face).dot(face[0].position - centre) > 0.0));
    assert_eq!((cooked.summary.triangles, cooked.summary.vertices), (12, 24));
}

#[test]
fn a_metre_cube_is_a_metre_with_y_up_whatever_the_file_uses() {
    assert_bounds(cube(1.0, true, ""), [0.0; 3]);
    assert_bounds(cube(100.0, false, ""), [0.0; 3]);
}

#[test]
fn pivots_and_geometric_offsets_place_the_mesh() {
    let half_turn_about_pivot = r#"P: "RotationPivot", "Vector3D", "Vector", "",200,0,0
      P: "Lcl Rotation", "Lcl Rotation", "", "A",0,180,0"#;
    assert_bounds(cube(1.0, false, half_turn_about_pivot), [3.0, 0.0, -1.0]);
    assert_bounds(
        cube(1.0, true, r#"P: "GeometricTranslation", "Vector3D", "Vector", "",0,0,50"#),
        [0.0, 0.5, 0.0],
    );
}

#[test]
fn an_index_out_of_range_is_refused() {
    assert_refused(Format::Fbx, cube(1.0, false, "").replace("a: 0,2,3", "a: 0,2,8"), "in:", "index");
    assert_refused(Format::Fbx, "not a model", "in:", "FBX");
}
