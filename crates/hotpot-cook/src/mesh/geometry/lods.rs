//! Levels of detail.
//!
//! `meshopt` does the simplifying. A large mesh is dealt out in small cells to regions that are halved
//! in parallel, with the vertices that they share held still. Each region samples the whole mesh, so
//! triangles are still taken from where they matter least.

use hotpot_runtime::mesh::NONE;
use meshopt::SimplifyOptions;
use rayon::prelude::*;

use super::regions::{Region, Sharing, cut_in_space, halvings, valences};
use super::weld::places;
use super::{adapter, reorder};
use crate::mesh::scene::gather;

/// The simplifier is quadratic in the triangles at one place, so where there are more they stay as they are.
const MOST_AT_A_PLACE: u32 = 1 << 14;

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
    let places = if count > 0 { places(positions).0 } else { return lods };
    for _ in 0..count {
        let (last, last_error) = lods.last().map_or((indices, 0.0), |lod| (&lod.indices, lod.error));
        let lod = halve(last, positions, &places, options);
        if lod.indices.is_empty() || lod.indices.len() > last.len() - last.len() / 8 - 1 {
            break;
        }
        lods.push(Lod { error: last_error + lod.error, ..lod });
    }
    lods.par_iter_mut().for_each(|lod| {
        let vertices = reorder(&mut lod.indices, positions, false);
        lod.indices = gather(&vertices, &lod.indices);
    });
    lods
}

fn halve(indices: &[u32], positions: &[[f32; 3]], places: &[u32], options: SimplifyOptions) -> Lod {
    const SHARED: u32 = NONE - 1;
    let place = |&vertex: &u32| places[vertex as usize] as usize;
    let valences = valences(indices.iter().map(|vertex| place(vertex) as u32), places.len());
    let (mut kept, mut free) = (Vec::new(), Vec::with_capacity(indices.len()));
    for triangle in indices.as_chunks::<3>().0 {
        let is_crowded = triangle.iter().any(|vertex| valences[place(vertex)] > MOST_AT_A_PLACE);
        if is_crowded { &mut kept } else { &mut free }.extend(triangle);
    }
    let depth = halvings(&free, 100_000).min(4);
    let regions =
        cut_in_space(&mut free, positions, if depth > 0 { depth + 4 } else { 0 }, 1 << depth, Sharing::Dealt);
    drop((free, valences));

    let mut owners = vec![NONE; places.len()];
    kept.iter().for_each(|vertex| owners[place(vertex)] = SHARED);
    for (region, number) in regions.iter().zip(0..) {
        for place in region.vertices.iter().map(place) {
            owners[place] = if owners[place] == NONE || owners[place] == number { number } else { SHARED };
        }
    }
    let halves = regions.into_par_iter().with_max_len(1).map(|region| {
        let locks: Vec<_> = region.vertices.iter().map(|vertex| owners[place(vertex)] == SHARED).collect();
        halve_region(&region, positions, &locks, options)
    });
    let mut lod = Lod { indices: kept, error: 0.0 };
    for half in halves.collect::<Vec<_>>() {
        lod.indices.extend(half.indices);
        lod.error = lod.error.max(half.error);
    }
    lod
}

fn halve_region(region: &Region, positions: &[[f32; 3]], locks: &[bool], options: SimplifyOptions) -> Lod {
    let (all, positions) = (&region.indices, gather(positions, &region.vertices));
    let attempt = |options| {
        let (mut error, half) = (0.0, all.len() / 6 * 3);
        let indices = meshopt::simplify_with_locks(
            all,
            &adapter(&positions),
            locks,
            half,
            f32::MAX,
            options,
            Some(&mut error),
        );
        Lod { indices, error }
    };
    let mut lod = attempt(options);
    if lod.indices.len() > all.len() / 3 * 2 {
        // Seams are in the way, as on every edge of a flat-shaded mesh.
        lod = attempt(options | SimplifyOptions::Permissive);
    }
    Lod { indices: gather(&region.vertices, &lod.indices), ..lod }
}
