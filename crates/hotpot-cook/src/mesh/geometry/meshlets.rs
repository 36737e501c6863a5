//! Clusters of triangles, for mesh shaders and culling.

use hotpot_runtime::mesh::Meshlet;
use rayon::prelude::*;

use super::adapter;
use super::regions::{Region, Sharing, cut_in_space, halvings, is_crowded};
use crate::mesh::scene::gather;

const MOST_VERTICES: usize = 64;
const MOST_TRIANGLES: usize = 124;

/// Meshlets, with the vertex and triangle lists that they point into.
#[derive(Default)]
pub struct Meshlets {
    pub records: Vec<Meshlet>,
    pub vertices: Vec<u32>,
    pub triangles: Vec<u8>,
}

/// Clusters triangles that are in order for the vertex cache.
pub fn meshlets(indices: &[u32], positions: &[[f32; 3]]) -> Meshlets {
    let depth = halvings(indices, 30_000).min(8);
    let regions = cut_in_space(&mut indices.to_vec(), positions, depth, 1 << depth, Sharing::Compact);
    let each = regions.into_par_iter().with_max_len(1).map(|region| of_region(&region, positions));
    let mut all = Meshlets::default();
    for Meshlets { records, vertices, triangles } in each.collect::<Vec<_>>() {
        all.records.extend(records.into_iter().map(|record| Meshlet {
            first_vertex: record.first_vertex + all.vertices.len() as u32,
            triangle_offset: record.triangle_offset + all.triangles.len() as u32,
            ..record
        }));
        all.vertices.extend(vertices);
        all.triangles.extend(triangles);
    }
    all
}

fn of_region(region: &Region, positions: &[[f32; 3]]) -> Meshlets {
    let positions = gather(positions, &region.vertices);
    let built = if is_crowded(&region.indices, positions.len()) {
        meshopt::build_meshlets_scan(&region.indices, positions.len(), MOST_VERTICES, MOST_TRIANGLES)
    } else {
        meshopt::build_meshlets(&region.indices, &adapter(&positions), MOST_VERTICES, MOST_TRIANGLES, 0.25)
    };
    let mut own = Meshlets::default();
    for meshlet in built.iter() {
        let bounds = meshopt::compute_meshlet_bounds(meshlet, &adapter(&positions));
        own.records.push(Meshlet {
            first_vertex: own.vertices.len() as u32,
            triangle_offset: own.triangles.len() as u32,
            vertex_count: meshlet.vertices.len() as u32,
            triangle_count: meshlet.triangles.len() as u32 / 3,
            center: bounds.center,
            radius: bounds.radius,
            cone_axis: bounds.cone_axis,
            cone_cutoff: bounds.cone_cutoff,
        });
        own.vertices.extend(meshlet.vertices.iter().map(|&vertex| region.vertices[vertex as usize]));
        own.triangles.extend(meshlet.triangles);
    }
    own
}
