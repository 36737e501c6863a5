//! Finding the vertices that are the same in every attribute.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::mesh::scene::{GRAIN, Geometry, Stream, Vertices};

/// Mixes the bits of `values` into `hash`. The top bits are the best.
#[inline]
fn mix(hash: u64, values: &[f32]) -> u64 {
    let step = |hash: u64, value: &f32| {
        (hash.rotate_left(26) ^ u64::from(value.to_bits())).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    values.iter().fold(hash, step)
}

/// For each of `count` items, the first that equals it.
///
/// Threads fill one open-addressed table. Which slot a value lands in depends on their timing, but
/// the slot ends up holding its least item whatever the order.
fn first_equal(
    count: usize,
    hash: impl Fn(u32) -> u64 + Sync,
    equal: impl Fn(u32, u32) -> bool + Sync,
) -> Vec<u32> {
    const BATCH: usize = 64;
    // A slot is an item plus one, under as many bits of its hash as there is room for: with those,
    // most collisions are settled without fetching the other item.
    let item_mask = (count as u32 + 1).next_power_of_two() - 1;
    let size = count + count / 2 + 1;
    let table: Vec<AtomicU32> =
        (0..size).into_par_iter().with_min_len(16 * GRAIN).map(|_| AtomicU32::new(0)).collect();
    let insert = |item: u32, mut slot: usize, entry: u32| loop {
        let mut held = table[slot].load(Relaxed);
        if held == 0 {
            match table[slot].compare_exchange(0, entry, Relaxed, Relaxed) {
                Ok(_) => return slot as u32,
                Err(other) => held = other,
            }
        }
        if (held ^ entry) & !item_mask == 0 && equal((held & item_mask) - 1, item) {
            if entry < held {
                table[slot].fetch_min(entry, Relaxed);
            }
            return slot as u32;
        }
        slot = if slot + 1 == size { 0 } else { slot + 1 };
    };

    let mut slots = vec![0; count];
    slots.par_chunks_mut(BATCH).enumerate().with_min_len(GRAIN / BATCH).for_each(|(batch, slots)| {
        let items = (batch * BATCH) as u32..;
        let mut entries = [0; BATCH];
        for ((slot, entry), item) in slots.iter_mut().zip(&mut entries).zip(items.clone()) {
            let hash = hash(item);
            let hash = (hash ^ hash >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
            *slot = (((hash >> 32) * size as u64) >> 32) as u32;
            *entry = hash as u32 & !item_mask | (item + 1);
        }
        // Cache misses overlap in a run of plain loads, but not across the atomic writes that follow.
        std::hint::black_box(slots.iter().fold(0, |sum, &slot| sum ^ table[slot as usize].load(Relaxed)));
        for ((slot, entry), item) in slots.iter_mut().zip(entries).zip(items) {
            *slot = insert(item, *slot as usize, entry);
        }
    });
    slots
        .par_iter_mut()
        .with_min_len(GRAIN)
        .for_each(|slot| *slot = (table[*slot as usize].load(Relaxed) & item_mask) - 1);
    slots
}

/// For each position, the first that equals it.
pub fn first_equal_positions(positions: &[[f32; 3]]) -> Vec<u32> {
    let position = |index: u32| &positions[index as usize];
    first_equal(positions.len(), |index| mix(0, position(index)), |a, b| position(a) == position(b))
}

/// Gives each corner one index for all of its attributes, the same for corners with the same values.
/// Vertices that no corner names may remain.
pub fn weld(geometry: &mut Geometry) {
    let Geometry { vertices, indices, .. } = geometry;
    if vertices.streams.iter().any(|stream| stream.corners.is_some()) {
        return weld_corners(vertices, indices);
    }
    let Vertices { positions, streams } = &*vertices;
    let first = first_equal(
        positions.len(),
        |vertex| {
            streams
                .iter()
                .fold(mix(0, &positions[vertex as usize]), |hash, stream| mix(hash, stream.value(vertex)))
        },
        |a, b| {
            positions[a as usize] == positions[b as usize]
                && streams.iter().all(|stream| stream.value(a) == stream.value(b))
        },
    );
    if first.iter().zip(0..).any(|(&first, vertex)| first != vertex) {
        indices.par_iter_mut().with_min_len(GRAIN).for_each(|index| *index = first[*index as usize]);
    }
}

/// Welds attributes that have indices of their own.
///
/// Most corners repeat every index of the first corner on their position, which is cheap to see. Only
/// those first corners and the exceptions are candidates for hashing.
fn weld_corners(vertices: &mut Vertices, indices: &mut Vec<u32>) {
    let mut first_on_position = vec![0; vertices.positions.len()];
    for (corner, &position) in indices.iter().enumerate().rev() {
        first_on_position[position as usize] = corner as u32;
    }
    let own_corners: Vec<&[u32]> =
        vertices.streams.iter().filter_map(|stream| stream.corners.as_deref()).collect();
    let mut labels: Vec<u32> = (indices.par_iter().enumerate().with_min_len(GRAIN))
        .map(|(corner, &position)| {
            let first = first_on_position[position as usize];
            let repeats =
                own_corners.iter().fold(true, |all, own| all & (own[corner] == own[first as usize]));
            if repeats { first } else { corner as u32 }
        })
        .collect();
    drop(first_on_position);
    let mut candidates = keep_leaders(&mut labels);

    let pick = |stream: &Stream, corner: u32| stream.corners.as_ref().unwrap_or(indices)[corner as usize];
    let position = |corner: u32| &vertices.positions[indices[corner as usize] as usize];
    let mut vertex_of = first_equal(
        candidates.len(),
        |candidate| {
            let corner = candidates[candidate as usize];
            let streams = vertices.streams.iter();
            streams
                .fold(mix(0, position(corner)), |hash, stream| mix(hash, stream.value(pick(stream, corner))))
        },
        |a, b| {
            let (a, b) = (candidates[a as usize], candidates[b as usize]);
            position(a) == position(b)
                && vertices.streams.iter().all(|stream| {
                    let (a, b) = (pick(stream, a), pick(stream, b));
                    a == b || stream.value(a) == stream.value(b)
                })
        },
    );
    let leaders = keep_leaders(&mut vertex_of);
    candidates = crate::mesh::scene::gather(&candidates, &leaders);

    vertices.positions = candidates.par_iter().with_min_len(GRAIN).map(|&corner| *position(corner)).collect();
    for stream in &mut vertices.streams {
        let corners = stream.corners.as_ref().unwrap_or(indices);
        *stream = stream.gather(candidates.len(), |vertex| corners[candidates[vertex] as usize]);
    }
    labels.par_iter_mut().with_min_len(GRAIN).for_each(|label| *label = vertex_of[*label as usize]);
    *indices = labels;
}

/// Takes labels that each name their own item or an earlier one that does. Lists the former, and
/// relabels every item with a place in that list.
fn keep_leaders(labels: &mut [u32]) -> Vec<u32> {
    // Written without branches, as leaders come at random.
    let (mut leaders, mut count) = (vec![0; labels.len() + 1], 0);
    for item in 0..labels.len() {
        let leader = std::mem::replace(&mut labels[item], count as u32) as usize;
        labels[item] = labels[leader];
        leaders[count] = item as u32;
        count += usize::from(leader == item);
    }
    leaders.truncate(count);
    leaders
}
