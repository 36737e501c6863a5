//! Levels of detail and meshlets.

use hotpot_runtime::mesh::Meshlet;
use meshopt::SimplifyOptions;

use super::adapter;
use super::reorder::order_for_cache;

/// Fewer triangles over the same vertices.
pub struct Lod {
    pub indices: Vec<u32>,
    /// In the units of the positions.
    pub error: f32,
}

/// Up to `count` levels, each with about half the triangles of the last. `keep_border` holds open edges
/// still, so that parts which meet there show no cracks at any mix of levels.
pub fn simplify(indices: &[u32], positions: &[[f32; 3]], count: u8, keep_border: bool) -> Vec<Lod> {
    let mut options = SimplifyOptions::ErrorAbsolute;
    options.set(SimplifyOptions::LockBorder, keep_border);
    let mut lods: Vec<Lod> = Vec::new();
    for _ in 0..count {
        let (last, last_error) = lods.last().map_or((indices, 0.0), |lod| (&lod.indices, lod.error));
        let attempt = |options| {
            let mut error = 0.0;
            let half = last.len() / 6 * 3;
            let indices =
                meshopt::simplify(last, &adapter(positions), half, f32::MAX, options, Some(&mut error));
            Lod { indices, error: last_error + error }
        };
        let mut lod = attempt(options);
        if lod.indices.len() > last.len() / 3 * 2 {
            // Seams are in the way, as on every edge of a flat-shaded mesh.
            lod = attempt(options | SimplifyOptions::Permissive);
        }
        if lod.indices.is_empty() || lod.indices.len() > last.len() - last.len() / 8 - 1 {
            break;
        }
        order_for_cache(&mut lod.indices, positions.len());
        lods.push(lod);
    }
    lods
}

/// Clusters of triangles, with the vertex and triangle lists that they point into.
pub fn meshlets(indices: &[u32], positions: &[[f32; 3]]) -> (Vec<Meshlet>, Vec<u32>, Vec<u8>) {
    let positions = adapter(positions);
    let built = meshopt::build_meshlets(indices, &positions, 64, 124, 0.25);
    let (mut records, mut vertices, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for meshlet in built.iter() {
        let bounds = meshopt::compute_meshlet_bounds(meshlet, &positions);
        records.push(Meshlet {
            first_vertex: vertices.len() as u32,
            triangle_offset: triangles.len() as u32,
            vertex_count: meshlet.vertices.len() as u32,
            triangle_count: meshlet.triangles.len() as u32 / 3,
            center: bounds.center,
            radius: bounds.radius,
            cone_axis: bounds.cone_axis,
            cone_cutoff: bounds.cone_cutoff,
        });
        vertices.extend(meshlet.vertices);
        triangles.extend(meshlet.triangles);
    }
    (records, vertices, triangles)
}
