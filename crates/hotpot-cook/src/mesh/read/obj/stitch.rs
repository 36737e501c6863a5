//! Joining the pieces of an OBJ file into geometry.

use hotpot_runtime::mesh::{Semantic, Topology};
use rayon::prelude::*;

use super::chunk::{Chunk, MISSING, absolute};
use super::pieces::{Indexing, Piece};
use crate::Result;
use crate::error::bail;
use crate::mesh::Input;
use crate::mesh::geometry::Triangulator;
use crate::mesh::read::{ABSENT, Wanted, normalize_colors};
use crate::mesh::scene::{self, Geometry, Key, MAX_ELEMENTS, Stream, Vertices, shares};

/// The vertex data of a whole file.
#[derive(Clone)]
pub struct Pools {
    /// The positions, and their colours if there are any.
    pub vertices: Vertices,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// For each piece, how many positions, UVs and normals come before it.
    bases: Vec<[u32; 3]>,
}

/// Moves one list out of every piece into a single one.
fn concatenate<const N: usize>(
    pieces: &mut [Piece],
    list: fn(&mut Chunk) -> &mut Vec<[f32; N]>,
) -> Vec<[f32; N]> {
    scene::concatenate(pieces.iter_mut().map(|piece| std::mem::take(list(&mut piece.chunk))).collect())
}

impl Pools {
    pub fn take_from(pieces: &mut [Piece], wanted: Wanted) -> Result<Self> {
        let (mut totals, mut bases, mut corners) = ([0; 3], Vec::new(), 0);
        let has_colors = pieces.iter().any(|piece| !piece.chunk.colors.is_empty());
        for Piece { chunk, .. } in &mut *pieces {
            bases.push(totals.map(|total| total as u32));
            totals = std::array::from_fn(|list| totals[list] + chunk.counts()[list]);
            corners += chunk.elements.iter().map(|elements| elements.final_count).sum::<usize>();
            if corners.max(totals.into_iter().max().unwrap_or(0)) >= MAX_ELEMENTS {
                bail!("it has more than {MAX_ELEMENTS} vertices or corners");
            }
            chunk.colors.resize(if has_colors { chunk.positions.len() } else { 0 }, [ABSENT; 4]);
        }
        let mut vertices =
            Vertices { positions: concatenate(pieces, |chunk| &mut chunk.positions), streams: Vec::new() };
        let paint = concatenate(pieces, |chunk| &mut chunk.paint);
        if has_colors {
            let mut colors = concatenate(pieces, |chunk| &mut chunk.colors).into_flattened();
            normalize_colors(&mut colors, wanted);
            vertices.add(Semantic::Color0, colors);
        } else if !paint.is_empty() && paint.len() == totals[0] {
            vertices.add(Semantic::Color0, paint.into_flattened());
        }
        let (uvs, normals) =
            (concatenate(pieces, |chunk| &mut chunk.uvs), concatenate(pieces, |chunk| &mut chunk.normals));
        Ok(Self { vertices, uvs, normals, bases })
    }

    fn counts(&self) -> [usize; 3] {
        [self.vertices.positions.len(), self.uvs.len(), self.normals.len()]
    }

    /// Takes the points, lines or faces out of the pieces.
    pub fn into_geometry(
        self,
        pieces: &mut [Piece],
        topology: Topology,
        input: &dyn Input,
    ) -> Result<Geometry> {
        let kind = topology.corners() - 1;
        let counts = self.counts();
        let indexing: [Indexing; 3] = std::array::from_fn(|list| {
            let used = || {
                pieces.iter().zip(&self.bases).filter(|(piece, _)| piece.chunk.elements[kind].final_count > 0)
            };
            let follows_positions = |(piece, bases): (&Piece, &[u32; 3])| {
                piece.indexing[kind][list] == Indexing::AsPositions
                    && (!piece.chunk.has_relative || bases[list] == bases[0])
            };
            match () {
                _ if used().all(|(piece, _)| piece.indexing[kind][list] == Indexing::Missing) => {
                    Indexing::Missing
                }
                _ if counts[list] == counts[0] && used().all(follows_positions) => Indexing::AsPositions,
                _ => Indexing::Own,
            }
        });

        let lengths: Vec<_> = pieces.iter().map(|piece| piece.chunk.elements[kind].final_count).collect();
        let mut corners = indexing
            .map(|indexing| vec![0; if indexing == Indexing::Own { lengths.iter().sum() } else { 0 }]);
        let outs = corners.each_mut().map(|corners| shares(corners, lengths.iter().copied()));
        let [positions, uvs, normals] = outs;
        let outcomes: Vec<_> = (&mut *pieces, &self.bases, positions, uvs, normals)
            .into_par_iter()
            .map(|(piece, bases, positions, uvs, normals)| {
                self.resolve(piece, kind, bases, [positions, uvs, normals])
            })
            .collect();
        for (piece, outcome) in pieces.iter().zip(outcomes) {
            if let Err((corner, list)) = outcome {
                let (count, items) = (counts[list], ["positions", "texture coordinates", "normals"][list]);
                let message = format!("an index is out of range: the file has {count} {items}");
                return Err(piece.error_at_corner(input, kind, corner, message));
            }
        }

        let [indices, uv_corners, normal_corners] = corners;
        let mut vertices = self.vertices;
        for (semantic, mut values, corners, indexing) in [
            (Semantic::Uv0, self.uvs.into_flattened(), uv_corners, indexing[1]),
            (Semantic::Normal, self.normals.into_flattened(), normal_corners, indexing[2]),
        ] {
            match indexing {
                Indexing::Missing => {}
                Indexing::AsPositions => vertices.add(semantic, values),
                Indexing::Own => {
                    // Corners with no index name one value past the end.
                    if corners.contains(&((values.len() / semantic.components()) as u32)) {
                        values.resize(values.len() + semantic.components(), 0.0);
                    }
                    vertices.streams.push(Stream {
                        key: Key::Plain(semantic),
                        values,
                        corners: Some(corners),
                    });
                }
            }
        }
        Ok(Geometry::new(topology, vertices, indices))
    }

    /// Fills each of `outs` that is not empty with a piece's final indices, or returns the corner and the
    /// list of one that is out of range.
    fn resolve(
        &self,
        piece: &mut Piece,
        kind: usize,
        bases: &[u32; 3],
        outs: [&mut [u32]; 3],
    ) -> std::result::Result<(), (usize, usize)> {
        let elements = std::mem::take(&mut piece.chunk.elements[kind]);
        let (mut resolved, mut picks) = (Vec::new(), Vec::new());
        for (list, out) in outs.into_iter().enumerate().filter(|(_, out)| !out.is_empty()) {
            let count = self.counts()[list] as u32;
            let stored = match piece.indexing[kind][list] {
                Indexing::Missing => {
                    out.fill(count);
                    continue;
                }
                Indexing::AsPositions => &elements.corners[0],
                Indexing::Own => &elements.corners[list],
            };
            let is_bad = |&index: &u32| (index != MISSING) & (absolute(index, bases[list]) >= count);
            if stored.iter().fold(false, |any, index| any | is_bad(index)) {
                return Err((stored.iter().position(is_bad).unwrap_or(0), list));
            }
            let finals = stored
                .iter()
                .map(|&index| if index == MISSING { count } else { absolute(index, bases[list]) });
            if elements.polygons.is_empty() {
                out.iter_mut().zip(finals).for_each(|(out, index)| *out = index);
                continue;
            }
            resolved.clear();
            resolved.extend(finals);
            if list == 0 {
                picks = triangle_corners(&self.vertices.positions, &resolved, &elements.polygons);
            }
            out.iter_mut().zip(&picks).for_each(|(out, &pick)| *out = resolved[pick as usize]);
        }
        Ok(())
    }
}

/// Which of `corners` make triangles, when all are triangles already but for `polygons`.
fn triangle_corners(positions: &[[f32; 3]], corners: &[u32], polygons: &[(u32, u32)]) -> Vec<u32> {
    let (mut picks, mut triangulator, mut done) =
        (Vec::with_capacity(corners.len() * 3 / 2), Triangulator::default(), 0);
    for &(first, count) in polygons {
        picks.extend(done..first);
        done = first + count;
        picks.extend(
            triangulator
                .cut(positions, &corners[first as usize..done as usize])
                .iter()
                .map(|place| first + place),
        );
    }
    picks.extend(done..corners.len() as u32);
    picks
}
