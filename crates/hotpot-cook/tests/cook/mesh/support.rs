use std::fmt::Write;
use std::io;

pub use glam::Vec3;
use hotpot_cook::mesh::{self, Cooked, Files, Format, MeshSettings, Recipe, Source, Target};
pub use hotpot_runtime::mesh::Model;
use hotpot_runtime::mesh::{Deformer, Matrix, Semantic, Topology, Transform};
use serde_json::{Value, json};

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

/// Files in memory, around a model whose name is `model`. Those above its folder are refused, as in a build.
pub struct Folder<'a>(pub &'a [(&'a str, &'a [u8])]);

impl Files for Folder<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path.starts_with("..") {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "outside the source folder"));
        }
        let found = self.0.iter().find(|(name, _)| *name == path);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn has_folder(&self, path: &str) -> bool {
        path.starts_with("..") || self.0.iter().any(|(name, _)| name.starts_with(&format!("{path}/")))
    }

    fn stem(&self) -> Option<String> {
        Some("model".into())
    }
}

/// Settings as in a manifest, with `;` between them.
pub fn settings(text: &str) -> MeshSettings {
    toml::from_str(&text.replace(';', "\n")).unwrap()
}

pub fn recipe(text: &str) -> Recipe {
    Recipe::new(&settings(text), &Target::default()).unwrap()
}

pub fn try_cook(
    format: Format,
    bytes: &[u8],
    settings: &str,
    files: &[(&str, &[u8])],
) -> hotpot_cook::Result<Cooked> {
    mesh::cook(&Source { format, input: &bytes, files: &Folder(files) }, &recipe(settings), None)
}

#[track_caller]
pub fn cook(format: Format, bytes: impl AsRef<[u8]>, settings: &str) -> Cooked {
    try_cook(format, bytes.as_ref(), settings, &[]).unwrap()
}

#[track_caller]
pub fn cook_obj(text: impl AsRef<[u8]>, settings: &str) -> Cooked {
    cook(Format::Obj, text, settings)
}

/// Asserts that cooking fails with `words` in a message that starts with `place`.
#[track_caller]
pub fn assert_refused(format: Format, bytes: impl AsRef<[u8]>, place: &str, words: &str) {
    let message = try_cook(format, bytes.as_ref(), "", &[]).map(drop).unwrap_err().located("in");
    assert!(message.starts_with(place) && message.contains(words), "{message}");
}

#[track_caller]
pub fn assert_warns(cooked: &Cooked, words: &str) {
    assert!(cooked.warnings.iter().any(|warning| warning.contains(words)), "{:?}", cooked.warnings);
}

#[track_caller]
pub fn assert_near(actual: impl Into<Vec3>, expected: impl Into<Vec3>, tolerance: f32) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(actual.abs_diff_eq(expected, tolerance), "{actual} is not {expected}");
}

#[track_caller]
pub fn open(cooked: &Cooked) -> Model<'_> {
    let model = Model::open(&cooked.bytes).unwrap();
    model.check_indices().unwrap();
    model
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: [f32; 4],
    pub uv: [f32; 2],
    pub color: [f32; 4],
    pub material: u32,
}

/// Every triangle as a renderer would place it, at rest or at a time in the first clip.
pub fn posed(cooked: &Cooked, time: Option<f32>) -> Vec<[Corner; 3]> {
    let model = open(cooked);
    let moment = time.map(|time| (&model.clips()[0], time));
    let mut worlds = vec![Matrix::IDENTITY; model.nodes().len()];
    model.pose(moment, &mut vec![Transform::IDENTITY; worlds.len()], &mut worlds);
    let mut triangles = Vec::new();
    for (index, node) in model.nodes().iter().enumerate() {
        let joints: Vec<_> = model.joint_matrices(node, &worlds).collect();
        let mut weights = vec![0.0; node.weights.count as usize];
        model.morph_weights(index, moment, &mut weights);
        for part in model.parts_of(node).iter().filter(|part| part.topology == Topology::Triangles) {
            let deformer = Deformer::new(model, part, worlds[index], &joints, &weights);
            let (uvs, colors) =
                (model.attribute(part, Semantic::Uv0), model.attribute(part, Semantic::Color0));
            let corner = |vertex| Corner {
                position: deformer.position(vertex).into(),
                normal: deformer.normal(vertex).unwrap_or_default().into(),
                tangent: deformer.tangent(vertex).unwrap_or_default(),
                uv: uvs.map_or([0.0; 2], |uvs| uvs.get(vertex).as_chunks().0[0]),
                color: colors.map_or([1.0; 4], |colors| colors.get(vertex)),
                material: part.material,
            };
            for &[a, b, c] in model.indices(part, 0).collect::<Vec<_>>().as_chunks().0 {
                triangles.push(if worlds[index].mirrors() { [a, c, b] } else { [a, b, c] }.map(corner));
            }
        }
    }
    triangles
}

pub fn triangles(cooked: &Cooked) -> Vec<[Corner; 3]> {
    posed(cooked, None)
}

/// Twice a triangle's area, along the way that it faces.
pub fn cross([a, b, c]: &[Corner; 3]) -> Vec3 {
    (b.position - a.position).cross(c.position - a.position)
}

/// The corners at a position.
#[track_caller]
pub fn corners_at(cooked: &Cooked, position: [f32; 3]) -> Vec<Corner> {
    let corners = triangles(cooked).into_flattened().into_iter();
    let found: Vec<_> = corners.filter(|corner| corner.position.abs_diff_eq(position.into(), 1e-3)).collect();
    assert!(!found.is_empty(), "no corner is at {position:?}");
    found
}

/// A bumpy square of `side` by `side` vertices, a unit apart.
pub fn grid(side: usize) -> String {
    let mut text = String::new();
    for index in 0..side * side {
        let (x, y) = (index % side, index / side);
        writeln!(text, "v {x} {y} 0.{}", (x * x + 3 * y * y + x * y) % 4).unwrap();
    }
    for at in (0..side * (side - 1)).filter(|at| at % side != side - 1).map(|at| at + 1) {
        writeln!(text, "f {at} {} {}\nf {at} {1} {}", at + 1, at + side + 1, at + side).unwrap();
    }
    text
}

/// A glTF file under construction, whose accessors are all floats.
#[derive(Default)]
pub struct Gltf {
    data: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Gltf {
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len()}));
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    pub fn add<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        let view = self.view(bytemuck::cast_slice(rows.as_flattened()));
        self.accessors
            .push(json!({"bufferView": view, "componentType": 5126, "count": rows.len(), "type": kind}));
        self.accessors.len() - 1
    }

    /// The attributes of one triangle that faces +Z.
    pub fn triangle(&mut self) -> Value {
        json!({
            "POSITION": self.add(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
            "NORMAL": self.add(&[[0.0, 0.0, 1.0]; 3]),
            "TANGENT": self.add(&[[1.0, 0.0, 0.0, 1.0]; 3]),
            "TEXCOORD_0": self.add(&[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]),
        })
    }

    /// A `.glb` of `root`, whose own accessors come after those that were added.
    pub fn finish(mut self, mut root: Value) -> Vec<u8> {
        self.accessors.extend(root["accessors"].as_array().cloned().unwrap_or_default());
        root["asset"]["version"] = "2.0".into();
        root["buffers"] = json!([{"byteLength": self.data.len()}]);
        (root["bufferViews"], root["accessors"]) = (self.views.into(), self.accessors.into());
        let text = root.to_string();
        let text = format!("{text:0$}", text.len().next_multiple_of(4));
        let word = |number: usize| (number as u32).to_le_bytes();
        let size = 28 + text.len() + self.data.len();
        [
            b"glTF",
            &word(2),
            &word(size),
            &word(text.len()),
            b"JSON",
            text.as_bytes(),
            &word(self.data.len()),
            b"BIN\0",
            &self.data,
        ]
        .concat()
    }
}

/// The JSON of a cooked `.glb`.
pub fn json_of(cooked: &Cooked) -> Value {
    let size = u32::from_le_bytes(*cooked.bytes[12..].first_chunk().unwrap()) as usize;
    serde_json::from_slice(&cooked.bytes[20..20 + size]).unwrap()
}

pub fn image(format: image::ImageFormat) -> Vec<u8> {
    let mut file = io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(2, 2, [200, 100, 50].into()).write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// The binary chunk of a cooked `.glb`.
pub fn binary_chunk(cooked: &Cooked) -> &[u8] {
    &cooked.bytes[28 + u32::from_le_bytes(*cooked.bytes[12..].first_chunk().unwrap()) as usize..]
}
