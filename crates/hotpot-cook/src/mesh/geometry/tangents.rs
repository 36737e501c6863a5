//! MikkTSpace tangents.
//!
//! A vertex's tangents depend only on the triangles around it, so each cell of space makes those of its
//! own vertices, from the triangles that touch them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use hotpot_runtime::mesh::{NONE, Semantic};
use rayon::prelude::*;

use super::regions::{Region, Tree, halvings};
use super::unit_or;
use super::weld::{Made, zeroed_atomics};
use crate::mesh::scene::{GRAIN, Geometry, Key, Lookup, gather};

/// `meshopt` compares every pair of triangles on a vertex, so more than this are taken in batches.
const MOST_ON_A_VERTEX: u32 = 4096;

/// Gives welded triangles tangents, splitting the vertices that need several, unless they lack normals
/// or the set `uvs`.
pub fn generate(geometry: &mut Geometry, uvs: Semantic) -> bool {
    let vertices = &geometry.vertices;
    let (Some(normals), Some(uvs)) = (vertices.normals(), vertices.stream(Key::Plain(uvs))) else {
        return false;
    };
    let (triangles, positions) = (geometry.indices.as_chunks().0, &vertices.positions[..]);
    let depth = halvings(&geometry.indices, 8_000).min(4);
    let tree = Tree::new(triangles, positions, depth);
    let cells: Vec<u8> = positions.par_iter().with_min_len(GRAIN).map(|&point| tree.cell(point)).collect();
    let touched = |triangle: &[u32; 3]| triangle.iter().fold(0, |bits, &at| bits | 1 << cells[at as usize]);
    let touched: Vec<u16> = triangles.par_iter().with_min_len(GRAIN).map(touched).collect();

    let picks = zeroed_atomics(geometry.indices.len());
    let mesh = Mesh { triangles, positions, normals: normals.rows(), uvs: uvs.rows(), picks: &picks };
    let make_cell = |cell: u8| {
        let around = (0..).zip(&touched).filter(|(_, bits)| *bits >> cell & 1 != 0).map(|(number, _)| number);
        mesh.make(&around.collect::<Vec<_>>(), |vertex| cells[vertex as usize] == cell)
    };
    let blocks = (0..1_u8 << depth).into_par_iter().with_max_len(1).map(make_cell).collect();
    Made::adopt(blocks, Semantic::Tangent, picks, |vertex| cells[vertex].into(), geometry);
    true
}

struct Mesh<'a> {
    triangles: &'a [[u32; 3]],
    positions: &'a [[f32; 3]],
    normals: &'a [[f32; 3]],
    uvs: &'a [[f32; 2]],
    picks: &'a [AtomicU32],
}

impl Mesh<'_> {
    /// Makes the vertices that are `own`, from the triangles `around` them, and picks them for their corners.
    fn make(&self, around: &[u32], is_own: impl Fn(u32) -> bool) -> Made<4> {
        let mut region = Region::new(gather(self.triangles, around).into_flattened());
        let mut uvs = gather(self.uvs, &region.vertices);
        thin_crowds(&mut region, &mut uvs);
        let Region { indices, vertices } = region;
        let normals = gather(self.normals, &vertices);
        let tangents = meshopt::generate_tangents(
            Some(&indices),
            &gather(self.positions, &vertices),
            &normals,
            &uvs,
            meshopt::TangentOptions::Compatible | meshopt::TangentOptions::ZeroFallback,
        );

        // Most vertices have one tangent, which spares them a look-up.
        let (mut made, mut others) = (Made::default(), Lookup::default());
        let mut firsts = vec![(NONE, [0.0; 4]); vertices.len()];
        let corners = around.iter().flat_map(|triangle| 3 * triangle..3 * triangle + 3);
        for ((corner, vertex), tangent) in corners.zip(indices).zip(tangents) {
            if !is_own(vertices[vertex as usize]) {
                continue;
            }
            let mut add = || made.push(corner, finished(tangent, normals[vertex as usize]));
            let first = &mut firsts[vertex as usize];
            if first.0 == NONE {
                *first = (add(), tangent);
            }
            let key = || (vertex, tangent.map(|value| (value + 0.0).to_bits()));
            let pick = if first.1 == tangent { first.0 } else { *others.entry(key()).or_insert_with(add) };
            self.picks[corner as usize].store(pick, Relaxed);
        }
        made
    }
}

/// Gives each batch of a crowded vertex's triangles a copy of it, which differs in the last bit of a UV
/// lest `meshopt` weld the two.
fn thin_crowds(region: &mut Region, uvs: &mut Vec<[f32; 2]>) {
    let mut latest: Vec<(u32, u32)> = (0..region.vertices.len() as u32).map(|vertex| (vertex, 0)).collect();
    for index in &mut region.indices {
        let (copy, uses) = &mut latest[*index as usize];
        if *uses == MOST_ON_A_VERTEX {
            let [u, v] = uvs[*copy as usize];
            (*copy, *uses) = (uvs.len() as u32, 0);
            uvs.push([u.next_up(), v]);
            region.vertices.push(region.vertices[*index as usize]);
        }
        *uses += 1;
        *index = *copy;
    }
}

fn finished(tangent: [f32; 4], normal: [f32; 3]) -> [f32; 4] {
    let across = Vec3::from(normal).any_orthonormal_vector();
    // The bitangent came out along V, which runs down the image; normal maps have green up.
    let sign = if tangent[3] < 0.0 { 1.0 } else { -1.0 };
    (unit_or(Vec3::from_slice(&tangent), across) + 0.0).extend(sign).into()
}
