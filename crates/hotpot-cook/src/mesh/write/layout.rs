//! Choosing how each attribute of each part is stored.

use glam::Vec3;
use hotpot_runtime::mesh::{Attribute, Bounds, IndexFormat, Semantic, VertexFormat};
use rayon::prelude::*;

use crate::Result;
use crate::error::bail;
use crate::mesh::parts::Part;
use crate::mesh::recipe::MAX_U16_VERTICES;
use crate::mesh::scene::{self, GRAIN, Geometry, Key, Stream};
use crate::mesh::{Container, Indices, Recipe, Vertices, colors};

const FIXED_ERROR: f32 = 0.5 / 65536.0;

/// Every part, with the layout of its bytes.
pub struct Encoded<'a> {
    pub parts: Vec<EncodedPart<'a>>,
    /// What positions are rounded to, if they are compact.
    pub grid: Option<Grid>,
    pub position_error: f32,
    pub uv_error: f32,
}

/// A part with the layout of its bytes.
pub struct EncodedPart<'a> {
    pub part: &'a Part,
    pub pool: &'a scene::Vertices,
    /// Positions come first.
    pub attributes: Vec<Attribute>,
    pub stride: usize,
    pub index_format: IndexFormat,
    /// Around the positions as they decode.
    pub bounds: Bounds,
    uv_error: f32,
}

/// One lattice for a whole model, so that a vertex decodes to the same bits in every part.
///
/// The step is a power of two and the origin a multiple of it, so every point is exactly a float and
/// round coordinates, such as the edges of tiles, do not move at all.
#[derive(Clone, Copy)]
pub struct Grid {
    pub origin: [f32; 3],
    pub step: f32,
}

impl Grid {
    fn covering(bounds: Bounds) -> Option<Self> {
        let (min, max) = (Vec3::from(bounds.min), Vec3::from(bounds.max));
        // No finer than floats are at the far end.
        let least = ((max - min).max_element() / 65535.0).max(min.abs().max(max.abs()).max_element() / 16e6);
        if !(1e-30..1e30).contains(&least) {
            return None;
        }
        let power_of_two = f32::from_bits((least.to_bits() + 0x7F_FFFF) & 0xFF80_0000);
        [power_of_two, 2.0 * power_of_two].into_iter().find_map(|step| {
            let origin = (min / step).floor() * step;
            ((max - origin).max_element() <= 65535.0 * step).then_some(Self { origin: origin.into(), step })
        })
    }

    /// How far from the grid the coordinates that `picks` names lie, unless one is beyond `limit`.
    fn farthest(&self, rows: &[[f32; 2]], picks: &[u32], limit: f32) -> Option<f32> {
        let steps_in_unit = 1.0 / self.step;
        let distance = |value: f32| {
            let steps = (value * steps_in_unit).abs();
            let fraction = steps - steps as i32 as f32;
            fraction.min(1.0 - fraction) * self.step
        };
        picks.iter().try_fold(0.0, |farthest: f32, &pick| {
            let [across, down] = rows[pick as usize].map(distance);
            Some(farthest.max(across.max(down))).filter(|&farthest| farthest <= limit)
        })
    }

    /// Whether the shapes in some parts would survive rounding to this grid.
    fn suits(&self, parts: &[EncodedPart]) -> bool {
        let extent = Vec3::from(parts.iter().fold(Bounds::EMPTY, |all, part| all.union(part.bounds)).size());
        let (mut sampled, mut tiny) = (0, 0);
        for EncodedPart { part, pool, .. } in parts.iter().filter(|part| part.part.topology.corners() > 1) {
            let elements = part.indices.chunks_exact(part.topology.corners());
            let stride = (elements.len() / 1024) | 1;
            for element in elements.step_by(stride) {
                let corners =
                    element.iter().map(|&index| pool.positions[part.vertices[index as usize] as usize]);
                let Bounds { min, max } = corners.fold(Bounds::EMPTY, Bounds::with_point);
                let is_tiny = (Vec3::from(max) - Vec3::from(min)).cmplt(Vec3::splat(4.0 * self.step)).all();
                sampled += stride;
                tiny += stride * usize::from(is_tiny);
            }
        }
        tiny <= sampled / 100 && (extent == Vec3::ZERO || extent.max_element() >= 128.0 * self.step)
    }
}

/// The box around the first three components of the rows that `picks` names.
fn bounds_of<const N: usize>(rows: &[[f32; N]], picks: &[u32]) -> Bounds {
    let point =
        |&pick: &u32| std::array::from_fn(|axis| rows[pick as usize].get(axis).copied().unwrap_or(0.0));
    let of_block = |picks: &[u32]| picks.iter().map(point).fold(Bounds::EMPTY, Bounds::with_point);
    picks.par_chunks(GRAIN).map(of_block).reduce(|| Bounds::EMPTY, Bounds::union)
}

fn reach(bounds: Bounds) -> f32 {
    Vec3::from(bounds.min).abs().max(Vec3::from(bounds.max).abs()).max_element()
}

impl<'a> Encoded<'a> {
    pub fn plan(geometries: &'a [Geometry], parts: &'a [Part], recipe: &Recipe) -> Result<Self> {
        let measure = |part: &'a Part| {
            let pool = &geometries[part.geometry].vertices;
            let is_narrow =
                recipe.indices != Indices::U32 && part.vertices.len() <= MAX_U16_VERTICES as usize;
            EncodedPart {
                part,
                pool,
                attributes: Vec::new(),
                stride: 0,
                index_format: if is_narrow { IndexFormat::U16 } else { IndexFormat::U32 },
                bounds: bounds_of(&pool.positions, &part.vertices),
                uv_error: 0.0,
            }
        };
        let mut parts: Vec<_> = parts.par_iter().map(measure).collect();
        let bounds = parts.iter().fold(Bounds::EMPTY, |all, part| all.union(part.bounds));
        if !parts.is_empty() && !reach(bounds).is_finite() {
            bail!("a position is not a finite number once it is transformed");
        }
        let same_surface = |a: &EncodedPart, b: &EncodedPart| {
            (a.part.mesh, a.part.material) == (b.part.mesh, b.part.material)
        };
        let grid = Grid::covering(bounds).filter(|grid| {
            recipe.vertices == Vertices::Compact
                && match recipe.position_error {
                    Some(allowed) => grid.step / 2.0 <= allowed,
                    None => parts.par_chunk_by(same_surface).all(|parts| grid.suits(parts)),
                }
        });
        let planned: Vec<_> = parts.par_iter_mut().map(|part| part.plan(grid, recipe)).collect();
        planned.into_iter().collect::<Result<()>>()?;
        Ok(Self {
            grid,
            position_error: match recipe.vertices {
                Vertices::Fixed => FIXED_ERROR,
                _ => grid.map_or(0.0, |grid| grid.step / 2.0),
            },
            uv_error: parts.iter().map(|part| part.uv_error).fold(0.0, f32::max),
            parts,
        })
    }
}

impl EncodedPart<'_> {
    fn plan(&mut self, grid: Option<Grid>, recipe: &Recipe) -> Result<()> {
        use VertexFormat::*;
        let by_kind = |compact, float, fixed| match recipe.vertices {
            Vertices::Compact => compact,
            Vertices::Float => float,
            Vertices::Fixed => fixed,
        };
        let positions = self.add(Semantic::Position, by_kind(Float32x3, Float32x3, Fixed32x3));
        if let Some(Grid { origin, step }) = grid {
            *positions =
                Attribute { format: Unorm16x4, base: origin, scale: [65535.0 * step; 3], ..*positions };
        }
        let positions = *positions;
        if recipe.vertices == Vertices::Fixed && reach(self.bounds) >= 32768.0 {
            bail!(
                "16.16 fixed point cannot hold a coordinate of {}: set a smaller scale, or vertices = float",
                reach(self.bounds)
            );
        }
        let as_decoded = |point| super::encode::as_decoded(&positions, point);
        self.bounds = Bounds { min: as_decoded(self.bounds.min), max: as_decoded(self.bounds.max) };

        for stream in &self.pool.streams {
            let Key::Plain(semantic) = stream.key else { continue };
            let format = match semantic {
                Semantic::Normal => by_kind(Snorm8x4, Float32x3, Fixed32x3),
                Semantic::Tangent => by_kind(Snorm8x4, Float32x4, Fixed32x4),
                Semantic::Color0 | Semantic::Color1 => {
                    let color = self.add(semantic, colors::format(stream, &self.part.vertices, recipe));
                    color.base = if colors::is_srgb(recipe) { Attribute::SRGB_BASE } else { color.base };
                    continue;
                }
                Semantic::Joints
                    if self
                        .part
                        .vertices
                        .iter()
                        .any(|&vertex| stream.value(vertex).iter().any(|&joint| joint > 255.0)) =>
                {
                    Uint16x4
                }
                Semantic::Joints => Uint8x4,
                Semantic::Weights => by_kind(Unorm8x4, Float32x4, Unorm8x4),
                _ => {
                    self.add_uvs(stream, recipe)?;
                    continue;
                }
            };
            self.add(semantic, format);
        }
        for attribute in &mut self.attributes {
            attribute.offset = self.stride as u16;
            self.stride += attribute.format.bytes();
        }
        Ok(())
    }

    fn add(&mut self, semantic: Semantic, format: VertexFormat) -> &mut Attribute {
        let index = self.attributes.len();
        self.attributes.push(Attribute { semantic, format, offset: 0, base: [0.0; 3], scale: [1.0; 3] });
        &mut self.attributes[index]
    }

    fn add_uvs(&mut self, uvs: &Stream, recipe: &Recipe) -> Result<()> {
        let (semantic, range) = (uvs.key.semantic(), bounds_of(uvs.rows::<2>(), &self.part.vertices));
        if recipe.vertices == Vertices::Fixed {
            if reach(range) >= 32768.0 {
                bail!(
                    "16.16 fixed point cannot hold a texture coordinate of {}: set vertices = float",
                    reach(range)
                );
            }
            self.uv_error = FIXED_ERROR;
            self.add(semantic, VertexFormat::Fixed32x2);
            return Ok(());
        }
        // Coordinates within the image need no base and scale, which glTF has no place for.
        let in_unit_square = Vec3::from(range.min).min_element() >= 0.0 && reach(range) <= 1.0;
        let unit = in_unit_square.then_some(([0.0; 3], [1.0; 3]));
        let [width, height, _] = range.size().map(|side| if side > 0.0 { side } else { f32::MIN_POSITIVE });
        let fitted = (recipe.container == Container::Hmesh).then_some((range.min, [width, height, 1.0]));
        let spread = |(base, scale): (_, [f32; 3])| (base, scale, scale[0].max(scale[1]) / 131_070.0);
        // Level editors tile far but snap to texels, so a grid that is too coarse may still lose nothing.
        let snapped = fitted.into_iter().filter_map(|_| {
            let grid = Grid::covering(range)?;
            let side = 65535.0 * grid.step;
            Some((
                grid.origin,
                [side, side, 1.0],
                grid.farthest(uvs.rows(), &self.part.vertices, recipe.uv_error)?,
            ))
        });
        let mut choices = unit.into_iter().chain(fitted).map(spread).chain(snapped);
        let in_shader = 2.0 * f32::EPSILON * reach(range);
        let choice = (recipe.vertices == Vertices::Compact)
            .then(|| choices.find(|(.., error)| error + in_shader <= recipe.uv_error));
        if let Some((base, scale, error)) = choice.flatten() {
            self.uv_error = self.uv_error.max(error + in_shader);
            let attribute = self.add(semantic, VertexFormat::Unorm16x2);
            (attribute.base, attribute.scale) = (base, scale);
            return Ok(());
        }
        self.add(semantic, VertexFormat::Float32x2);
        Ok(())
    }
}
