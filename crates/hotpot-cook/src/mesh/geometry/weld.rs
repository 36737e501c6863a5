//! Finding the vertices that are the same in every attribute.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use hotpot_runtime::mesh::Semantic;
use rayon::prelude::*;

use crate::mesh::scene::{GRAIN, Geometry, Stream, Vertices, concatenate, gather};

/// How many items are hashed at a time, one attribute after another.
const BATCH: usize = 128;

/// One attribute of the items that are compared.
struct Column<'a> {
    bits: &'a [u32],
    width: usize,
    /// The value of each vertex or corner, unless it is the one of the same number.
    picks: Option<&'a [u32]>,
}

impl<'a> Column<'a> {
    fn new(values: &'a [f32], width: usize, picks: Option<&'a [u32]>) -> Self {
        Self { bits: bytemuck::cast_slice(values), width, picks }
    }

    #[inline(always)]
    fn row<const N: usize>(&self, source: u32) -> [u32; N] {
        self.bits.as_chunks().0[self.picks.map_or(source, |picks| picks[source as usize]) as usize]
    }

    #[inline(always)]
    fn mix_rows<const N: usize>(&self, sources: &[u32], hashes: &mut [u64]) {
        for (hash, &source) in hashes.iter_mut().zip(sources) {
            for pair in self.row::<N>(source).chunks(2) {
                let word = pair.iter().fold(0, |word, &bits| word << 32 | u64::from(bits));
                *hash = (*hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                *hash ^= *hash >> 29;
            }
        }
    }

    fn mix(&self, sources: &[u32], hashes: &mut [u64]) {
        match self.width {
            2 => self.mix_rows::<2>(sources, hashes),
            3 => self.mix_rows::<3>(sources, hashes),
            _ => self.mix_rows::<4>(sources, hashes),
        }
    }

    #[inline(always)]
    fn is_equal(&self, a: u32, b: u32) -> bool {
        match self.width {
            2 => self.row::<2>(a) == self.row(b),
            3 => self.row::<3>(a) == self.row(b),
            _ => self.row::<4>(a) == self.row(b),
        }
    }
}

/// The positions and streams, by vertex or, given the positions' indices, by corner.
fn columns<'a>(
    positions: &'a [[f32; 3]],
    streams: &'a [Stream],
    indices: Option<&'a [u32]>,
) -> Vec<Column<'a>> {
    let column = |stream: &'a Stream| {
        Column::new(&stream.values, stream.key.width(), stream.corners.as_deref().or(indices))
    };
    [Column::new(positions.as_flattened(), 3, indices)]
        .into_iter()
        .chain(streams.iter().map(column))
        .collect()
}

/// For each item, the first that equals it in every column. The items are the vertices or corners in
/// `sources`, or else the first `count`.
///
/// Threads fill one open-addressed table. Which slot a value lands in depends on their timing, but
/// the slot ends up holding its least item whatever the order.
fn first_equal(columns: &[Column], count: usize, sources: Option<&[u32]>) -> Vec<u32> {
    let source = |item: u32| sources.map_or(item, |sources| sources[item as usize]);
    // A slot is an item plus one, under as many bits of its hash as there is room for: with those,
    // most collisions are settled without fetching the other item.
    let item_mask = (count as u32 + 1).next_power_of_two() - 1;
    // While the table fits in a core's cache, collisions cost more than spare room does.
    let size = (4 * count).min(1 << 18).max(2 * count) + 1;
    let table = zeroed_atomics(size);
    let any_repeats = AtomicBool::new(false);
    let insert = |item: u32, mut slot: usize, entry: u32, repeats: &mut bool| loop {
        let mut held = table[slot].load(Relaxed);
        if held == 0 {
            match table[slot].compare_exchange(0, entry, Relaxed, Relaxed) {
                Ok(_) => return slot as u32,
                Err(other) => held = other,
            }
        }
        if (held ^ entry) & !item_mask == 0 {
            let (own, other) = (source(item), source((held & item_mask) - 1));
            if columns.iter().all(|column| column.is_equal(own, other)) {
                if entry < held {
                    table[slot].fetch_min(entry, Relaxed);
                }
                *repeats = true;
                return slot as u32;
            }
        }
        slot = if slot + 1 == size { 0 } else { slot + 1 };
    };

    let mut slots = vec![0; count];
    for_each_block(&mut slots, &|first, slots| {
        let mut repeats = false;
        for (slots, first) in slots.chunks_mut(BATCH).zip((first as u32..).step_by(BATCH)) {
            let mut hashes = [0; BATCH];
            slots.iter_mut().zip(first..).for_each(|(slot, item)| *slot = source(item));
            columns.iter().for_each(|column| column.mix(slots, &mut hashes));
            // Cache misses overlap in a run of plain loads, but not across the atomic writes that follow.
            let mut touched = 0;
            for (slot, hash) in slots.iter_mut().zip(&hashes) {
                *slot = (((hash >> 32) * size as u64) >> 32) as u32;
                touched ^= table[*slot as usize].load(Relaxed);
            }
            std::hint::black_box(touched);
            for ((slot, hash), item) in slots.iter_mut().zip(hashes).zip(first..) {
                *slot = insert(item, *slot as usize, hash as u32 & !item_mask | (item + 1), &mut repeats);
            }
        }
        any_repeats.fetch_or(repeats, Relaxed);
    });
    let any_repeats = any_repeats.into_inner();
    for_each_block(&mut slots, &|first, slots| {
        for (slot, item) in slots.iter_mut().zip(first as u32..) {
            *slot = if any_repeats { (table[*slot as usize].load(Relaxed) & item_mask) - 1 } else { item };
        }
    });
    slots
}

/// A table that threads may fill at once. Its pages are first touched in parallel.
pub fn zeroed_atomics(count: usize) -> Vec<AtomicU32> {
    (0..count).into_par_iter().with_min_len(16 * GRAIN).map(|_| AtomicU32::new(0)).collect()
}

/// Calls `work`, in parallel, with each block of `numbers` and where it starts.
fn for_each_block(numbers: &mut [u32], work: &(dyn Fn(usize, &mut [u32]) + Sync)) {
    numbers.par_chunks_mut(GRAIN).enumerate().for_each(|(block, numbers)| work(block * GRAIN, numbers));
}

fn look_up(numbers: &mut [u32], table: &[u32]) {
    for_each_block(numbers, &|_, numbers| {
        numbers.iter_mut().for_each(|number| *number = table[*number as usize])
    });
}

/// Numbers the distinct positions, or places. Returns each position's place, and how many there are.
pub fn places(positions: &[[f32; 3]]) -> (Vec<u32>, usize) {
    let mut places = first_equal(&columns(positions, &[], None), positions.len(), None);
    let count = keep_leaders(&mut places).len();
    (places, count)
}

/// Tells whether two corners are the same in every attribute but their position.
pub fn corner_comparison(geometry: &Geometry) -> impl Fn(u32, u32) -> bool + Sync {
    let columns = columns(&[], &geometry.vertices.streams, Some(&geometry.indices)).split_off(1);
    move |a, b| columns.iter().all(|column| column.is_equal(a, b))
}

/// Gives each corner one index for all of its attributes, the same for corners with the same values.
/// Vertices that no corner names may remain.
pub fn weld(geometry: &mut Geometry) {
    let Geometry { vertices, indices, .. } = geometry;
    if vertices.streams.iter().any(|stream| stream.corners.is_some()) {
        return weld_corners(vertices, indices);
    }
    let Vertices { positions, streams } = &*vertices;
    let first = first_equal(&columns(positions, streams, None), positions.len(), None);
    if first.iter().zip(0..).any(|(&first, vertex)| first != vertex) {
        look_up(indices, &first);
    }
}

/// Welds attributes that have indices of their own.
///
/// Most corners repeat every index of the first corner on their position, or of the last, which is
/// cheap to see. Only those two and the exceptions are candidates for hashing.
fn weld_corners(vertices: &mut Vertices, indices: &mut Vec<u32>) {
    let [mut firsts, mut lasts] = [(); 2].map(|()| vec![0; vertices.positions.len()]);
    let corners = || indices.iter().enumerate();
    rayon::join(
        || corners().rev().for_each(|(corner, &position)| firsts[position as usize] = corner as u32),
        || corners().for_each(|(corner, &position)| lasts[position as usize] = corner as u32),
    );
    let own_corners: Vec<&[u32]> =
        vertices.streams.iter().filter_map(|stream| stream.corners.as_deref()).collect();
    let mut labels = vec![0; indices.len()];
    for_each_block(&mut labels, &|start, labels| {
        for (label, corner) in labels.iter_mut().zip(start..) {
            let [first, last] = [&firsts, &lasts].map(|corners| corners[indices[corner] as usize]);
            let (mut from_first, mut from_last) = (0, 0);
            for own in &own_corners {
                from_first |= own[corner] ^ own[first as usize];
                from_last |= own[corner] ^ own[last as usize];
            }
            let otherwise = select_unpredictable(from_last == 0, last, corner as u32);
            *label = select_unpredictable(from_first == 0, first, otherwise);
        }
    });
    drop((firsts, lasts));
    let candidates = keep_leaders(&mut labels);

    let columns = columns(&vertices.positions, &vertices.streams, Some(indices));
    let mut vertex_of = first_equal(&columns, candidates.len(), Some(&candidates));
    let leaders = gather(&candidates, &keep_leaders(&mut vertex_of));
    make_vertices_of(&leaders, vertices, indices);
    look_up(&mut labels, &vertex_of);
    *indices = labels;
}

/// Replaces the vertices with one for each of some corners.
fn make_vertices_of(corners: &[u32], vertices: &mut Vertices, indices: &[u32]) {
    let picks = gather(indices, corners);
    vertices.positions = gather(&vertices.positions, &picks);
    for stream in &mut vertices.streams {
        *stream = match &stream.corners {
            Some(own) => stream.gather(&gather(own, corners)),
            None => stream.gather(&picks),
        };
    }
}

/// Welded vertices that one thread made, while it gave corners a new attribute.
#[derive(Default)]
pub struct Made<const N: usize> {
    /// For each, a corner that has its other attributes.
    pub corners: Vec<u32>,
    pub values: Vec<[f32; N]>,
}

impl<const N: usize> Made<N> {
    /// Adds a vertex, and returns its number.
    #[inline]
    pub fn push(&mut self, corner: u32, value: [f32; N]) -> u32 {
        self.corners.push(corner);
        self.values.push(value);
        self.corners.len() as u32 - 1
    }

    /// Replaces a geometry's vertices with those of `blocks`. For each corner, `picks` has the number of
    /// its vertex in its block, and `block_of` tells the block from the corner's position.
    pub fn adopt(
        blocks: Vec<Self>,
        semantic: Semantic,
        picks: Vec<AtomicU32>,
        block_of: impl Fn(usize) -> usize + Sync,
        geometry: &mut Geometry,
    ) {
        let mut count = 0;
        let mut start_of = |block: &Self| {
            count += block.corners.len();
            (count - block.corners.len()) as u32
        };
        let starts: Vec<u32> = blocks.iter().map(&mut start_of).collect();
        let (corners, values) = blocks.into_iter().map(|block| (block.corners, block.values)).unzip();
        let Geometry { vertices, indices, .. } = geometry;
        make_vertices_of(&concatenate(corners), vertices, indices);
        vertices.add(semantic, concatenate(values).into_flattened());
        for_each_block(indices, &|start, indices| {
            for (index, pick) in indices.iter_mut().zip(&picks[start..]) {
                *index = starts[block_of(*index as usize)] + pick.load(Relaxed);
            }
        });
    }
}

/// Takes labels that each name their own item or another that does. Lists the former, and relabels
/// every item with a place in that list.
fn keep_leaders(labels: &mut [u32]) -> Vec<u32> {
    const PLACED: u32 = 1 << 31;
    // Written without branches, as leaders come at random.
    let (mut leaders, mut count) = (vec![0; labels.len() + 1], 0);
    for (label, item) in labels.iter_mut().zip(0..) {
        let leads = *label == item;
        *label = select_unpredictable(leads, PLACED | count, *label);
        leaders[count as usize] = item;
        count += u32::from(leads);
    }
    for item in 0..labels.len() {
        let leader = select_unpredictable(labels[item] < PLACED, labels[item] as usize, item);
        labels[item] = labels[leader] & !PLACED;
    }
    leaders.truncate(count as usize);
    leaders
}
