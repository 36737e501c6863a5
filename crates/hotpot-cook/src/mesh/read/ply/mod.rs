//! Stanford PLY, as text or binary.

mod header;

use header::{Element, Encoding, Header, Scalar};
use hotpot_runtime::mesh::{NONE, Semantic, Slot, TextureUse, Topology};

use super::Wanted;
use super::text::{Cursor, NOT_FINITE, Parsed, is_finite};
use crate::error::bail;
use crate::mesh::geometry::Triangulator;
use crate::mesh::scene::{Geometry, Key, MAX_ELEMENTS, Material, Scene, Stream, Vertices};
use crate::mesh::source::resolve;
use crate::{Error, Result};

/// The scalars of one vertex, edge or face, and last a place for those that mean nothing here.
type Row = [f64; 16];
const POSITION: usize = 0;
const NORMAL: usize = 3;
const UV: usize = 6;
const COLOR: usize = 8;
const EDGE: usize = 12;
const TEXTURE: usize = 14;
const UNUSED: usize = 15;

/// A value, or what is wrong with the item that it is from.
type Checked<T> = std::result::Result<T, String>;

/// Where a scalar property goes in a [`Row`].
fn place(name: &str) -> usize {
    match name.strip_prefix("diffuse_").or(name.strip_prefix("texture_")).unwrap_or(name) {
        "x" => POSITION,
        "y" => POSITION + 1,
        "z" => POSITION + 2,
        "nx" | "normal_x" => NORMAL,
        "ny" | "normal_y" => NORMAL + 1,
        "nz" | "normal_z" => NORMAL + 2,
        "s" | "u" => UV,
        "t" | "v" => UV + 1,
        "red" | "r" => COLOR,
        "green" | "g" => COLOR + 1,
        "blue" | "b" => COLOR + 2,
        "alpha" | "a" => COLOR + 3,
        "vertex1" => EDGE,
        "vertex2" => EDGE + 1,
        "texnumber" => TEXTURE,
        _ => UNUSED,
    }
}

/// Where a list property goes: among the indices, the texture coordinates or the unused.
fn list_place(name: &str) -> usize {
    match name {
        "vertex_indices" | "vertex_index" => 0,
        "texcoord" => 1,
        _ => 2,
    }
}

/// Faces as they are in the file, to be cut up once all positions are known.
#[derive(Default)]
struct Faces {
    sizes: Vec<u32>,
    corners: Vec<u32>,
    /// These three are for each corner, face and face, or empty.
    uvs: Vec<f32>,
    colors: Vec<f32>,
    textures: Vec<u32>,
}

#[derive(Default)]
struct Body {
    vertices: Vertices,
    faces: Faces,
    edges: Vec<u32>,
}

pub fn read(bytes: &[u8], wanted: Wanted) -> Result<Scene> {
    let mut cursor = Cursor::new(bytes);
    let header = Header::parse(&mut cursor).map_err(|fault| fault.in_text(bytes))?;
    let mut scene = Scene::default();
    for path in &header.textures {
        let image = scene.add_image_file(resolve("", path));
        scene.materials.push(Material {
            textures: vec![TextureUse::new(Slot::BaseColor, image)],
            ..Material::default()
        });
    }
    if wanted == Wanted::Materials {
        return Ok(scene);
    }
    let vertex_count =
        header.elements.iter().find(|element| element.name == "vertex").map_or(0, |vertex| vertex.count);
    let mut body = Body::default();
    for element in
        header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty())
    {
        let reader = Reader { element, encoding: header.encoding, vertex_count };
        reader.read(&mut cursor, &mut body, &mut scene).map_err(|fault| match header.encoding {
            Encoding::Text => fault.in_text(bytes),
            _ => Error::new(format_args!("{}, at byte {}", fault.message, fault.at)),
        })?;
    }
    let Body { vertices, faces, edges } = body;
    if vertices.positions.len() != vertex_count {
        bail!("it must have one `vertex` element, with x, y and z");
    } else if vertex_count.max(3 * faces.corners.len()) > MAX_ELEMENTS {
        bail!("it has more than {MAX_ELEMENTS} vertices or corners");
    }

    let mesh = scene.add_object("");
    if !edges.is_empty() {
        scene.geometries.push(Geometry::new(Topology::Lines, vertices.clone(), edges).with_group(mesh, NONE));
    }
    if !faces.sizes.is_empty() {
        let geometry = faces.into_geometry(vertices, mesh, &mut scene);
        scene.geometries.push(geometry);
    } else if scene.geometries.is_empty() {
        let points = (0..vertex_count as u32).collect();
        scene.geometries.push(Geometry::new(Topology::Points, vertices, points).with_group(mesh, NONE));
    }
    Ok(scene)
}

struct Reader<'a> {
    element: &'a Element,
    encoding: Encoding,
    vertex_count: usize,
}

impl Reader<'_> {
    fn has(&self, wanted: usize) -> bool {
        self.element
            .properties
            .iter()
            .any(|property| property.length.is_none() && place(&property.name) == wanted)
    }

    /// Calls `take` with the scalars and the lists of each item. Colours come as 0 to 1.
    #[inline(always)]
    fn each(
        &self,
        cursor: &mut Cursor,
        mut take: impl FnMut(&Row, &[Vec<f64>; 3]) -> Checked<()>,
    ) -> Parsed<()> {
        let plan: Vec<_> = (self.element.properties.iter())
            .map(|property| {
                let place = if property.length.is_some() { list_place } else { place }(&property.name);
                let scale = match property.scalar {
                    _ if !(COLOR..COLOR + 4).contains(&place) => 1.0,
                    Scalar::F32 | Scalar::F64 => 1.0,
                    Scalar::U16 => 1.0 / 65535.0,
                    _ => 1.0 / 255.0,
                };
                (property.length, property.scalar, place, scale)
            })
            .collect();
        let (mut row, mut lists): (Row, [Vec<f64>; 3]) = Default::default();
        row[COLOR..COLOR + 4].fill(1.0);
        for _ in 0..self.element.count {
            for &(length, scalar, place, scale) in &plan {
                let Some(length) = length else {
                    row[place] = scalar.read(cursor, self.encoding)? * scale;
                    continue;
                };
                lists[place].clear();
                for _ in 0..length.read(cursor, self.encoding)? as u32 {
                    lists[place].push(scalar.read(cursor, self.encoding)?);
                }
            }
            take(&row, &lists).map_err(|message| cursor.fault(message))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn index(&self, value: f64) -> Checked<u32> {
        let index = value as u32;
        if f64::from(index) == value && (index as usize) < self.vertex_count {
            return Ok(index);
        }
        Err(format!("index {value} is out of range: the file has {} vertices", self.vertex_count))
    }

    fn read(&self, cursor: &mut Cursor, body: &mut Body, scene: &mut Scene) -> Parsed<()> {
        let Element { name, properties, .. } = self.element;
        let unused = properties.iter().filter(|property| match property.length {
            None => place(&property.name) == UNUSED,
            Some(_) => list_place(&property.name) == 2,
        });
        let unused: Vec<_> = unused.take(8).map(|property| property.name.as_str()).collect();
        if !unused.is_empty() {
            scene.warn(format!("these properties of `{name}` are left out: {}", unused.join(", ")));
        }
        match name.as_str() {
            "vertex" if (POSITION..POSITION + 2).all(|axis| self.has(axis)) => {
                self.vertices(cursor, &mut body.vertices)
            }
            "face" => self.faces(cursor, &mut body.faces),
            "tristrips" => self.each(cursor, |_, [indices, ..]| {
                for (index, corners) in
                    indices.split(|&index| index < 0.0).flat_map(|strip| strip.windows(3).enumerate())
                {
                    body.faces.sizes.push(3);
                    for corner in [0, 1 + index % 2, 2 - index % 2] {
                        body.faces.corners.push(self.index(corners[corner])?);
                    }
                }
                Ok(())
            }),
            "edge" if self.has(EDGE) => self.each(cursor, |row, _| {
                body.edges.extend([self.index(row[EDGE])?, self.index(row[EDGE + 1])?]);
                Ok(())
            }),
            _ => self.each(cursor, |_, _| Ok(())),
        }
    }

    fn vertices(&self, cursor: &mut Cursor, vertices: &mut Vertices) -> Parsed<()> {
        let count = self.element.count;
        let mut columns: Vec<_> =
            [(Semantic::Normal, NORMAL), (Semantic::Uv0, UV), (Semantic::Color0, COLOR)]
                .into_iter()
                .filter(|&(_, first)| self.has(first))
                .map(|(semantic, first)| {
                    (
                        semantic,
                        first..first + semantic.components(),
                        Vec::with_capacity(count * semantic.components()),
                    )
                })
                .collect();
        vertices.positions.reserve(count);
        self.each(cursor, |row, _| {
            let row = row.map(|value| value as f32);
            let position = [row[0], row[1], row[2]];
            vertices.positions.push(position);
            columns.iter_mut().for_each(|(_, places, values)| values.extend(&row[places.clone()]));
            if is_finite(position) { Ok(()) } else { Err(NOT_FINITE.into()) }
        })?;
        columns.into_iter().for_each(|(semantic, _, values)| vertices.add(semantic, values));
        Ok(())
    }

    fn faces(&self, cursor: &mut Cursor, faces: &mut Faces) -> Parsed<()> {
        let (has_colors, has_textures) = (self.has(COLOR), self.has(TEXTURE));
        self.each(cursor, |row, [indices, uvs, _]| {
            if indices.len() < 3 {
                return Err("a face needs at least three corners".into());
            }
            if uvs.len() == 2 * indices.len() {
                faces.uvs.resize(2 * faces.corners.len(), 0.0);
                faces.uvs.extend(uvs.iter().map(|&value| value as f32));
            }
            if has_colors {
                faces.colors.resize(4 * faces.sizes.len(), 1.0);
                faces.colors.extend(row[COLOR..COLOR + 4].iter().map(|&value| value as f32));
            }
            if has_textures {
                faces.textures.push(row[TEXTURE] as u32);
            }
            faces.sizes.push(indices.len() as u32);
            indices.iter().try_for_each(|&index| self.index(index).map(|index| faces.corners.push(index)))
        })
    }
}

impl Faces {
    fn into_geometry(mut self, vertices: Vertices, mesh: u32, scene: &mut Scene) -> Geometry {
        if !self.colors.is_empty() && vertices.has(Semantic::Color0) {
            scene.warn("the colours of faces are left out, as the vertices have their own");
            self.colors.clear();
        }
        let mut geometry =
            Geometry::new(Topology::Triangles, vertices, Vec::with_capacity(self.corners.len()));
        let (mut triangulator, mut first) = (Triangulator::default(), 0);
        let (mut uv_corners, mut color_corners) = (Vec::new(), Vec::new());
        for (face, &size) in self.sizes.iter().enumerate() {
            let ring = &self.corners[first..][..size as usize];
            let places = triangulator.cut(&geometry.vertices.positions, ring);
            geometry.indices.extend(places.iter().map(|&place| ring[place as usize]));
            if !self.uvs.is_empty() {
                uv_corners.extend(places.iter().map(|place| first as u32 + place));
            }
            if !self.colors.is_empty() {
                color_corners.resize(geometry.indices.len(), face as u32);
            }
            let texture = self.textures.get(face).copied().unwrap_or(0);
            let material = if (texture as usize) < scene.materials.len() { texture } else { NONE };
            geometry.end_group(mesh, material, geometry.indices.len());
            first += ring.len();
        }
        for (semantic, mut values, count, corners) in [
            (Semantic::Uv0, self.uvs, self.corners.len(), uv_corners),
            (Semantic::Color0, self.colors, self.sizes.len(), color_corners),
        ] {
            if !values.is_empty() {
                values.resize(count * semantic.components(), 0.0);
                geometry.vertices.remove(semantic);
                geometry.vertices.streams.push(Stream {
                    key: Key::Plain(semantic),
                    values,
                    corners: Some(corners),
                });
            }
        }
        geometry
    }
}
