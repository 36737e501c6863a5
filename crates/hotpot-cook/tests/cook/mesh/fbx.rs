use hotpot_cook::mesh::Format;

use super::nodes::{drawn, node, reread};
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

/// The cube in centimetres, with more objects and connections.
fn cube_with(properties: &str, objects: &str, connections: &str) -> String {
    cube(1.0, false, properties)
        .replace("}\nConnections: {\n", &format!("{objects}\n}}\nConnections: {{\n{connections}\n"))
}

/// A take in which a property of the object `target` goes through `values`, a second apart.
fn take(target: u32, property: &str, values: &[f32], is_stepped: bool) -> (String, String) {
    let list = |items: Vec<String>| format!("*{} {{\na: {}\n}}", items.len(), items.join(","));
    let times = list((0..values.len() as u64).map(|second| (second * 46_186_158_000).to_string()).collect());
    let objects = format!(
        r#"AnimationStack: 90, "AnimStack::Take", "" {{
}}
AnimationLayer: 91, "AnimLayer::Base", "" {{
}}
AnimationCurveNode: 92, "AnimCurveNode::{property}", "" {{
}}
AnimationCurve: 93, "AnimCurve::", "" {{
KeyTime: {times}
KeyValueFloat: {}
KeyAttrFlags: {}
KeyAttrDataFloat: {}
KeyAttrRefCount: {}
}}
"#,
        list(values.iter().map(f32::to_string).collect()),
        list(vec![if is_stepped { "2" } else { "4" }.into()]),
        list(vec!["0".into(); 4]),
        list(vec![values.len().to_string()]),
    );
    let connections = format!(
        "C: \"OO\",91,90\nC: \"OO\",92,91\nC: \"OP\",92,{target},\"{property}\"\nC: \"OP\",93,92,\"d|{property}\"\n"
    );
    (objects, connections)
}

const HIDDEN: &str = r#"P: "Visibility", "Visibility", "", "A",0"#;

#[test]
fn hidden_nodes_are_not_drawn_and_stay_as_markers() {
    let under_hidden = |properties: &str| {
        let group = format!("Model: 3, \"Model::Group\", \"Null\" {{\nProperties70: {{\n{HIDDEN}\n}}\n}}");
        cube_with(properties, &group, "C: \"OO\",3,0").replace("\"OO\",2,0", "\"OO\",2,3")
    };
    let layer = "CollectionExclusive: 4, \"DisplayLayer::Off\", \"DisplayLayer\" {\nProperties70: {\nP: \"Show\", \"bool\", \"\", \"\",0\n}\n}";
    let from_blender = "FBXVersion: 7400\nCreator: \"Blender (stable FBX IO) - 3.4.1 - 4.37.5\"";
    for (text, expected) in [
        (cube(1.0, false, HIDDEN), 0),
        (cube(1.0, false, r#"P: "Show", "bool", "", "",0"#), 0),
        (cube_with("", layer, "C: \"OO\",2,4"), 0),
        (under_hidden(""), 0),
        (under_hidden(r#"P: "Visibility Inheritance", "Visibility Inheritance", "", "",0"#), 12),
        (under_hidden("").replace("FBXVersion: 7400", from_blender), 12),
        (cube(1.0, false, r#"P: "Visibility", "Visibility", "", "A",0.5"#), 12),
    ] {
        let cooked = cook(Format::Fbx, &text, "");
        let model = open(&cooked);
        assert_eq!(drawn(&cooked, None), expected, "{text}");
        assert!(model.nodes().iter().any(|node| model.text(node.name) == "Cube"));
    }
}

#[test]
fn a_take_shows_and_hides_a_node() {
    let (objects, connections) = take(2, "Visibility", &[0.0, 1.0, 0.0], true);
    let cooked = cook(Format::Fbx, cube_with(HIDDEN, &objects, &connections), "");
    assert_eq!(
        [None, Some(0.9), Some(1.1), Some(1.9), Some(2.0)].map(|time| drawn(&cooked, time)),
        [0, 0, 12, 12, 0]
    );
}

/// The cube with one channel, whose shapes each move the vertices at x = 1 and y = 1 by that many centimetres.
fn with_shapes(offsets: &[[f32; 3]], full_weights: &str, percent: f32, take: (String, String)) -> String {
    let (mut objects, mut connections) = take;
    let count = full_weights.split(',').count();
    objects += &format!(
        "Deformer: 10, \"Deformer::\", \"BlendShape\" {{\n}}\nDeformer: 11, \"SubDeformer::Lift\", \"BlendShapeChannel\" {{\nDeformPercent: {percent}\nFullWeights: *{count} {{\na: {full_weights}\n}}\n}}\n"
    );
    connections += "C: \"OO\",10,1\nC: \"OO\",11,10\n";
    for ([x, y, z], id) in offsets.iter().zip(20..) {
        objects += &format!(
            "Geometry: {id}, \"Geometry::\", \"Shape\" {{\nIndexes: *2 {{\na: 3,7\n}}\nVertices: *6 {{\na: {x},{y},{z},{x},{y},{z}\n}}\n}}\n"
        );
        connections += &format!("C: \"OO\",{id},11\n");
    }
    cube_with("", &objects, &connections)
}

#[test]
fn blenders_vertex_groups_weigh_a_shapes_offsets() {
    let text = with_shapes(&[[0.0, 100.0, 0.0]], "25,50", 100.0, Default::default());
    let from_blender = "FBXVersion: 7400\nCreator: \"Blender (stable FBX IO) - 4.2.0 - 5.12.3\"";
    let cooked = cook(Format::Fbx, text.replace("FBXVersion: 7400", from_blender), "");
    corners_at(&cooked, [1.0, 1.25, 0.0]);
    corners_at(&cooked, [1.0, 1.5, 1.0]);
}

#[test]
fn a_channel_passes_through_its_in_between_shapes_and_normals_follow() {
    let text = with_shapes(
        &[[100.0, 0.0, 0.0], [0.0, 100.0, 0.0]],
        "50,100",
        25.0,
        take(11, "DeformPercent", &[0.0, 100.0], false),
    );
    let cooked = cook(Format::Fbx, text, "vertices = 'float'");
    for (time, corner) in
        [(None, [1.5, 1.0]), (Some(0.5), [2.0, 1.0]), (Some(0.75), [1.5, 1.5]), (Some(1.0), [1.0, 2.0])]
    {
        let corners = posed(&cooked, time).into_flattened();
        assert!(
            corners.iter().any(|at| at.position.abs_diff_eq(Vec3::new(corner[0], corner[1], 0.0), 1e-3)),
            "{time:?}"
        );
    }
    for face in posed(&cooked, Some(1.0)) {
        assert_near(face[0].normal, cross(&face).normalize(), 1e-3);
    }
    let model = open(&cooked);
    assert_eq!(model.text(model.get(model.meshes()[0].morph_names)[0]), "Lift");
}

#[test]
fn cameras_and_lights_reach_a_glb_with_no_mesh_beside_them() {
    let objects = r#"Model: 3, "Model::View", "Camera" {
}
NodeAttribute: 4, "NodeAttribute::", "Camera" {
Properties70: {
P: "ApertureMode", "enum", "", "",2
P: "FieldOfView", "FieldOfView", "", "A",45
P: "NearPlane", "double", "Number", "",50
}
}
Model: 5, "Model::Lamp", "Light" {
}
NodeAttribute: 6, "NodeAttribute::", "Light" {
Properties70: {
P: "LightType", "enum", "", "",2
P: "Intensity", "Number", "", "A",300
P: "OuterAngle", "Number", "", "A",60
}
}"#;
    let text = cube_with("", objects, "C: \"OO\",3,0\nC: \"OO\",4,3\nC: \"OO\",5,0\nC: \"OO\",6,5")
        .replace("C: \"OO\",1,2", "");
    let glb = cook(Format::Fbx, text, "container = 'glb'");
    let (json, hmesh) = (json_of(&glb), reread(&glb));
    let number = |pointer| json.pointer(pointer).unwrap().as_f64().unwrap() as f32;
    let light = ["intensity", "spot/outerConeAngle"]
        .map(|name| format!("/extensions/KHR_lights_punctual/lights/0/{name}"));
    assert_near(
        [number("/cameras/0/perspective/yfov").to_degrees(), number("/cameras/0/perspective/znear"), 0.0],
        [45.0, 0.5, 0.0],
        1e-4,
    );
    assert_near([number(&light[0]), number(&light[1]).to_degrees(), 0.0], [3.0, 30.0, 0.0], 1e-4);
    assert_eq!((&node(&json, "View")["camera"], glb.warnings.len()), (&0.into(), 0));
    // In FBX a camera looks along X, and a light shines down.
    let model = open(&hmesh);
    for (name, forward) in [("View", Vec3::X), ("Lamp", Vec3::NEG_Y)] {
        let node = model.nodes().iter().find(|node| model.text(node.name) == name).unwrap();
        assert_near(node.world.vector([0.0, 0.0, -1.0]), forward, 1e-5);
    }
}

#[test]
fn a_nurbs_surface_becomes_triangles() {
    let surface = r#"Model: 3, "Model::Sheet", "NurbsSurface" {
}
Geometry: 4, "Geometry::", "NurbsSurface" {
NurbsSurfaceOrder: 2,2
Dimensions: 2,2
Step: 4,4
Form: "Open", "Open"
Points: *16 {
a: 0,0,300,1,200,0,300,1,0,200,300,1,200,200,300,1
}
KnotVectorU: *4 {
a: 0,0,1,1
}
KnotVectorV: *4 {
a: 0,0,1,1
}
}"#;
    let cooked = cook(Format::Fbx, cube_with("", surface, "C: \"OO\",3,0\nC: \"OO\",4,3"), "");
    let sheet = triangles(&cooked).into_iter().filter(|face| (face[0].position.z - 3.0).abs() < 1e-3);
    assert!((sheet.map(|face| cross(&face).length() / 2.0).sum::<f32>() - 4.0).abs() < 1e-3);
}

#[test]
fn a_small_mesh_at_map_coordinates_keeps_its_shape_and_place() {
    let text = cube(100.0, false, "");
    let near = text.lines().find(|line| line.contains("a: 0,0,0")).unwrap();
    let far = (0..8).map(|bits| {
        format!("500000.{},{},4000000.{}", 1 + bits % 2, f64::from(bits / 2 % 2) / 10.0, 1 + bits / 4)
    });
    let text = text.replace(near, &format!("a: {}", Vec::from_iter(far).join(",")));
    for settings in ["", "batch = true"] {
        let cooked = cook(Format::Fbx, &text, settings);
        let model = open(&cooked);
        let (bounds, world) = (model.parts()[0].bounds, model.nodes().last().unwrap().world);
        assert_eq!(cooked.summary.triangles, 12);
        assert_near(bounds.size(), [0.1; 3], 1e-3);
        assert!((f64::from(world.0[3][2]) + f64::from(bounds.min[2]) - 4_000_000.1).abs() < 1e-3);
    }
}
