//! The codebook of endpoints, and which of its entries are worth trying for a block.

use fearless_simd::{Level, dispatch, i16x32, prelude::*, u32x16};

use super::endpoint::{Endpoint, Palette};
use super::plan::Terms;
use super::tiles::{Run, Tile};
use super::{Entry, rate};
use crate::basis::Pool;
use crate::lanes::each;

/// The most that a codebook holds: its steps are symbols of one code.
const MOST_ENDPOINTS: usize = 16_000;

/// About what an entry takes in the file.
const ENTRY_BITS: f32 = 10.0;

/// The most entries that are tried for a wish.
pub const MOST_RIVALS: usize = 12;

/// The error in a block for each unit of distance in a [`Map`].
const ERROR_PER_DISTANCE: f32 = 16.0;
/// Keys hold a distance above an entry's number.
const NUMBER_BITS: u32 = 14;
const FARTHEST: u32 = u32::MAX >> NUMBER_BITS;

/// An endpoint that some blocks would like.
struct Wish {
    endpoint: Endpoint,
    is_grey: bool,
    runs: f32,
    /// What their errors count for together.
    weight: f32,
}

/// The different wishes of a texture's blocks, which are far fewer than the blocks.
pub struct Wishes {
    list: Vec<Wish>,
    /// For each [`key`](Self::key), one more than its place in the list, or 0.
    places: Vec<u32>,
}

impl Wishes {
    /// Of all the runs in `tiles`.
    pub fn new(tiles: &[Tile<'_>], terms: &Terms) -> Self {
        let (mut list, mut places) = (Vec::new(), vec![0; 1 << 19]);
        for run in tiles.iter().flat_map(|tile| &tile.runs) {
            let place = &mut places[Self::key(run)];
            if *place == 0 {
                list.push(Wish { endpoint: run.wish, is_grey: run.is_grey, runs: 0.0, weight: 0.0 });
                *place = list.len() as u32;
            }
            let wish = &mut list[*place as usize - 1];
            (wish.runs, wish.weight) = (wish.runs + 1.0, wish.weight + terms.weight(run));
        }
        Self { list, places }
    }

    /// Differences of channels come first, so that most of the table is never touched.
    #[inline(always)]
    fn key(run: &Run) -> usize {
        let [red, green, blue] = run.wish.color.map(usize::from);
        let hue =
            usize::from(run.is_grey) << 10 | ((red + 48 - green) % 32) << 5 | ((blue + 48 - green) % 32);
        hue << 8 | green << 3 | usize::from(run.wish.table)
    }

    /// A first codebook: each wish, from the weightiest down, that no earlier one serves well enough.
    pub fn grant(&self, terms: &Terms) -> Vec<Entry<Endpoint>> {
        let mut wishes: Vec<_> = self.list.iter().collect();
        wishes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut price = terms.endpoint_price;
        loop {
            if let Some(entries) = dispatch!(terms.level, simd => grant(simd, &wishes, price)) {
                return entries;
            }
            price *= 4.0;
        }
    }
}

/// None if there would be too many.
#[inline(always)]
fn grant<S: Simd>(simd: S, wishes: &[&Wish], price: f32) -> Option<Vec<Entry<Endpoint>>> {
    let (mut entries, mut map) = (vec![Entry { value: Endpoint::EXTREMES, uses: 0.0 }], Map::default());
    map.push(Endpoint::EXTREMES, 0);
    for wish in wishes {
        let nearest = map.nearest(simd, wish).reduce_min();
        let loss = (nearest >> NUMBER_BITS) as f32 * ERROR_PER_DISTANCE * wish.weight;
        // A new entry also makes the others dearer to name.
        if loss <= price * (2.0 * ENTRY_BITS + wish.runs) {
            entries[(nearest & ((1 << NUMBER_BITS) - 1)) as usize].uses += wish.runs;
        } else if entries.len() < MOST_ENDPOINTS {
            entries.push(Entry { value: wish.endpoint, uses: wish.runs });
            map.push(wish.endpoint, 0);
        } else {
            return None;
        }
    }
    Some(entries)
}

/// Endpoints as points, sixteen at a time.
#[derive(Default)]
struct Map {
    groups: Vec<Group>,
    length: usize,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Group {
    /// For each channel, each point's [`position`].
    positions: [[[i16; 2]; 16]; 3],
    /// What is added to each one's distance from a coloured wish, and from a grey one.
    handicaps: [[u32; 16]; 2],
}

/// For each channel, the mean of the two darker colours and of the two lighter.
#[inline(always)]
fn position(endpoint: Endpoint) -> [[i16; 2]; 3] {
    let colors = endpoint.colors();
    each!(c in 3 => each!(half in 2 => (colors[2 * half][c] + colors[2 * half + 1][c]) as i16 / 2))
}

impl Map {
    fn push(&mut self, endpoint: Endpoint, handicap: u32) {
        let (group, lane) = (self.length / 16, self.length % 16);
        self.groups.resize(group + 1, Group { positions: [[[0; 2]; 16]; 3], handicaps: [[FARTHEST; 16]; 2] });
        let group = &mut self.groups[group];
        group.positions.iter_mut().zip(position(endpoint)).for_each(|(all, own)| all[lane] = own);
        group.handicaps[0][lane] = handicap;
        group.handicaps[1][lane] = if endpoint.is_grey() { handicap } else { FARTHEST };
        self.length += 1;
    }

    /// The key of the nearest point in each lane. Those are most of the nearest of all, with no sorting.
    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, wish: &Wish) -> u32x16<S> {
        let own = position(wish.endpoint);
        let own: [i16x32<S>; 3] = each!(c in 3 => u32x16::splat(simd, bytemuck::cast(own[c])).bitcast());
        let (mut nearest, mut numbers) =
            (u32x16::splat(simd, u32::MAX), u32x16::from_fn(simd, |lane| lane as u32));
        for group in &self.groups {
            let [red, green, blue] = each!(c in 3 => {
                let offset = i16x32::from_slice(simd, group.positions[c].as_flattened()) - own[c];
                offset.pairwise_dot_product(offset).cast_unsigned()
            });
            let handicaps = u32x16::from_slice(simd, &group.handicaps[usize::from(wish.is_grey)]);
            let distances = (((red + green + blue) >> 1) + handicaps).min(FARTHEST);
            nearest = nearest.min(distances << NUMBER_BITS | numbers);
            numbers += 16;
        }
        nearest
    }

    /// The numbers of a few of the nearest points to each wish. The last may be repeated.
    fn rivals(&self, level: Level, wishes: &[Wish], count: usize) -> Vec<[u16; MOST_RIVALS]> {
        let mut lists = vec![[0; MOST_RIVALS]; wishes.len()];
        dispatch!(level, simd => for (list, wish) in lists.iter_mut().zip(wishes) {
            let (mut keys, mut number) = (self.nearest(simd, wish), 0);
            for slot in &mut list[..count] {
                let key = keys.reduce_min();
                if key >> NUMBER_BITS < FARTHEST {
                    number = (key & ((1 << NUMBER_BITS) - 1)) as u16;
                }
                *slot = number;
                keys = keys.simd_eq(key).select(u32x16::splat(simd, u32::MAX), keys);
            }
        });
        lists
    }
}

/// A codebook, ready to be searched.
pub struct Endpoints<'a> {
    /// The first is [`Endpoint::EXTREMES`].
    pub entries: &'a [Entry<Endpoint>],
    /// Each entry's colours.
    pub palettes: Vec<Palette>,
    /// About what it takes to name each entry.
    pub bits: Vec<f32>,
    wishes: &'a Wishes,
    rivals: Vec<[u16; MOST_RIVALS]>,
}

impl<'a> Endpoints<'a> {
    /// Finds this many `rivals` for each wish.
    pub fn new(
        entries: &'a [Entry<Endpoint>],
        wishes: &'a Wishes,
        rivals: usize,
        terms: &Terms,
        pool: Pool<'_>,
    ) -> Self {
        let (bits, mut map) = (rate(entries, ENTRY_BITS), Map::default());
        for (entry, bits) in entries.iter().zip(&bits) {
            // A block that takes a neighbour's endpoint pays nothing to name it, and half of them do.
            let handicap = 0.5 * bits * terms.endpoint_price / ERROR_PER_DISTANCE;
            map.push(entry.value, (handicap as u32).min(FARTHEST / 8));
        }
        let shares: Vec<_> = wishes.list.chunks(1024).collect();
        let rivals = pool.map(&shares, |share| map.rivals(terms.level, share, rivals)).concat();
        let palettes = entries.iter().map(|entry| Palette::new(entry.value, terms.weights)).collect();
        Self { entries, palettes, bits, wishes, rivals }
    }

    /// The entries to try for a run, the likeliest first. They are grey if it is.
    #[inline(always)]
    pub fn rivals(&self, run: &Run) -> &[u16; MOST_RIVALS] {
        &self.rivals[self.wishes.places[Wishes::key(run)] as usize - 1]
    }
}
