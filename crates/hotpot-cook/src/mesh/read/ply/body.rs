//! The items of a PLY file's elements.

use glam::DVec3;
use hotpot_runtime::mesh::Semantic;

use super::faces::Faces;
use super::header::{Element, Encoding, Scalar};
use crate::mesh::geometry::check_face;
use crate::mesh::read::far_off::relative;
use crate::mesh::read::stretches::in_stretches;
use crate::mesh::read::text::{Cursor, NOT_FINITE, Parsed, is_finite};
use crate::mesh::read::{Wanted, normalize_colors};
use crate::mesh::scene::{Scene, Vertices, concatenate};

/// How many items are parsed at a time.
const STRETCH: usize = 8192;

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

#[derive(Default)]
pub struct Body {
    pub vertices: Vertices,
    pub faces: Faces,
    pub edges: Vec<u32>,
}

/// Reads one element.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub element: &'a Element,
    /// How many of its items to read.
    pub count: usize,
    pub encoding: Encoding,
    pub vertex_count: usize,
    /// What is subtracted from every position.
    pub origin: DVec3,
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
        outer: &mut Cursor,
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
        let cursor = &mut { *outer };
        for _ in 0..self.count {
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
        if self.encoding == Encoding::Text {
            cursor.skip_whitespace();
        }
        *outer = *cursor;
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

    /// Puts what the element holds in `body`.
    pub fn read(
        &self,
        cursor: &mut Cursor,
        body: &mut Body,
        scene: &mut Scene,
        wanted: Wanted,
    ) -> Parsed<()> {
        let Element { name, properties, .. } = self.element;
        let unused = properties.iter().filter(|property| match property.length {
            None => place(&property.name) == UNUSED,
            Some(_) => list_place(&property.name) == 2,
        });
        let unused: Vec<_> = unused.take(8).map(|property| property.name.as_str()).collect();
        if !unused.is_empty() {
            scene.warn(format!("these properties of `{name}` are left out: {}", unused.join(", ")));
        }
        let starts = self.guess_starts(*cursor);
        let runs = in_stretches(cursor, &starts, |number, cursor| {
            let count = if number + 1 < starts.len() { STRETCH } else { self.count - number * STRETCH };
            let mut run = Body::default();
            Self { count, ..*self }.items(cursor, &mut run).map(|()| run)
        })?;
        let (mut vertices, mut faces) = (Vec::new(), vec![std::mem::take(&mut body.faces)]);
        for run in runs {
            vertices.push(run.vertices);
            faces.push(run.faces);
            body.edges.extend(run.edges);
        }
        body.faces = Faces::join(faces);
        let has_vertices = !vertices[0].positions.is_empty();
        if has_vertices {
            body.vertices = join(vertices);
        }

        // Whole numbers have their type's range, but floats count to 1 in some files and to 255 in others.
        let is_float = |scalar| matches!(scalar, Scalar::F32 | Scalar::F64);
        if properties.iter().any(|property| place(&property.name) == COLOR && is_float(property.scalar)) {
            let own =
                body.vertices.streams.iter_mut().find(|stream| stream.key.semantic() == Semantic::Color0);
            let own = own.filter(|_| has_vertices).map(|stream| &mut stream.values);
            normalize_colors(own.unwrap_or(&mut body.faces.colors), wanted);
        }
        Ok(())
    }

    /// Where each stretch starts if text has an item a line, or binary items are all as long as the first.
    fn guess_starts(&self, cursor: Cursor) -> Vec<usize> {
        let (stretches, mut after_first) = (self.count.div_ceil(STRETCH), cursor);
        if stretches == 1 || (Self { count: 1, ..*self }).each(&mut after_first, |_, _| Ok(())).is_err() {
            return vec![cursor.at];
        }
        if self.encoding != Encoding::Text {
            let step = (after_first.at - cursor.at).saturating_mul(STRETCH);
            return (cursor.at..cursor.text.len()).step_by(step).take(stretches).collect();
        }
        let ends = memchr::memchr_iter(b'\n', cursor.rest()).skip(STRETCH - 1).step_by(STRETCH);
        let mut starts = vec![cursor.at];
        for end in ends.take(stretches - 1) {
            // Held to the last start, so that a run of blank lines is stepped over only once.
            let mut next = Cursor { at: starts[starts.len() - 1].max(cursor.at + end), ..cursor };
            next.skip_whitespace();
            starts.push(next.at);
        }
        starts
    }

    fn items(&self, cursor: &mut Cursor, body: &mut Body) -> Parsed<()> {
        match self.element.name.as_str() {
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
        let count = self.count;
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
            let position = relative([row[0], row[1], row[2]], self.origin);
            vertices.positions.push(position);
            columns.iter_mut().for_each(|(_, places, values)| {
                values.extend(row[places.clone()].iter().map(|&value| value as f32))
            });
            if is_finite(position) { Ok(()) } else { Err(NOT_FINITE.into()) }
        })?;
        columns.into_iter().for_each(|(semantic, _, values)| vertices.add(semantic, values));
        Ok(())
    }

    fn faces(&self, cursor: &mut Cursor, faces: &mut Faces) -> Parsed<()> {
        let (has_colors, has_textures) = (self.has(COLOR), self.has(TEXTURE));
        faces.sizes.reserve(self.count);
        faces.corners.reserve(3 * self.count);
        self.each(cursor, |row, [indices, uvs, _]| {
            check_face(indices.len())?;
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

/// Joins the vertices of consecutive stretches.
fn join(mut runs: Vec<Vertices>) -> Vertices {
    let positions = concatenate(runs.iter_mut().map(|run| std::mem::take(&mut run.positions)).collect());
    let mut vertices = Vertices { positions, streams: Vec::new() };
    for at in 0..runs[0].streams.len() {
        let values = runs.iter_mut().map(|run| std::mem::take(&mut run.streams[at].values)).collect();
        vertices.add(runs[0].streams[at].key.semantic(), concatenate(values));
    }
    vertices
}
