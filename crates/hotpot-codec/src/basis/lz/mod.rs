//! BasisLZ, the lossless coding of ETC1S blocks that two appendices of the KTX 2 specification define.

mod codebooks;
mod huffman;
mod slice;

use fearless_simd::Level;

use self::huffman::{Code, Writer, entropy};
pub use self::slice::Slice;
use self::slice::{LONGEST_HISTORY, Sizes, emit_selectors};
use super::etc1s::Endpoint;
use super::{Etc1s, Pool};

/// The lengths of history that are tried. A short one gets to a run sooner, and a long one finds more.
const HISTORIES: [usize; 3] = [2, 16, LONGEST_HISTORY];

/// The most blocks of each slice by which histories are compared.
const MOST_BLOCKS: usize = 1 << 16;

/// A texture in ETC1S blocks.
pub struct Blocks {
    /// The codebook of endpoints. Those that no slice uses are left out of the file.
    pub endpoints: Vec<Endpoint>,
    /// The codebook of selectors, likewise: two bits for each texel, the first in the lowest.
    pub selectors: Vec<u32>,
    /// The colours of each image, followed by its alpha if the texture has any.
    pub slices: Vec<Slice>,
    /// Whether it has.
    pub has_alpha: bool,
}

impl Blocks {
    /// Compresses the texture, whose levels have these numbers of `images`.
    pub fn pack(mut self, images: impl Iterator<Item = usize>, level: Level, pool: Pool<'_>) -> Etc1s {
        self.renumber(level);
        let Self { endpoints, selectors, slices, has_alpha } = &self;
        let sizes = HISTORIES.map(|history| Sizes {
            endpoints: endpoints.len(),
            selectors: selectors.len(),
            history,
        });
        let costs = pool.map(&sizes, |&sizes| selector_bits(slices, sizes, level));
        let sizes =
            costs.into_iter().zip(sizes).min_by_key(|&(bits, _)| bits).map_or(sizes[0], |best| best.1);

        let symbols = pool.map(slices, |slice| {
            (slice, slice.predictions(), slice.selector_symbols(level, sizes, slice.selectors.len()))
        });
        let mut counts = sizes.no_counts();
        symbols
            .iter()
            .for_each(|(slice, groups, selectors)| slice.emit(groups, selectors, sizes, &mut counts));
        let codes = counts.map(|counts| Code::new(&counts));
        let streams = pool.map(&symbols, |(slice, groups, selectors)| {
            let mut sink = (&codes, Writer::default());
            slice.emit(groups, selectors, sizes, &mut sink);
            sink.1.finish()
        });

        let mut tables = Writer::default();
        codes.iter().for_each(|code| code.describe(&mut tables));
        tables.put(sizes.history as u32, 13);
        // The fourth section is for extensions.
        let sections = [
            codebooks::write_endpoints(endpoints),
            codebooks::write_selectors(selectors),
            tables.finish(),
            vec![],
        ];
        let mut words = vec![(sizes.endpoints | sizes.selectors << 16) as u32];
        words.extend(sections.iter().map(|section| section.len() as u32));
        let mut streams = streams.chunks(1 + usize::from(*has_alpha));
        let levels = images.map(|images| {
            let mut data = Vec::new();
            for image in streams.by_ref().take(images) {
                // Flags, then the offset and length of the colour slice and of the alpha slice.
                let mut description = [0; 5];
                for (span, stream) in description[1..].chunks_mut(2).zip(image) {
                    span.copy_from_slice(&[data.len() as u32, stream.len() as u32]);
                    data.extend_from_slice(stream);
                }
                words.extend(description);
            }
            data
        });
        let levels = levels.collect();
        let global_data = words.into_iter().flat_map(u32::to_le_bytes).chain(sections.concat()).collect();
        Etc1s { global_data, levels, has_alpha: *has_alpha }
    }

    fn renumber(&mut self, level: Level) {
        let Self { endpoints, selectors, slices, .. } = self;
        let used = codebooks::used(endpoints.len(), slices.iter().map(|slice| &slice.endpoints));
        let order = codebooks::order_endpoints(used, endpoints, slices);
        reorder(&order, endpoints, slices.iter_mut().map(|slice| &mut slice.endpoints));
        let used = codebooks::used(selectors.len(), slices.iter().map(|slice| &slice.selectors));
        let order = codebooks::order_selectors(level, used, selectors);
        reorder(&order, selectors, slices.iter_mut().map(|slice| &mut slice.selectors));
    }
}

/// Leaves a codebook with the entries of `order`, and has `lists` refer to their new places.
fn reorder<'a, T: Copy>(order: &[u16], codebook: &mut Vec<T>, lists: impl Iterator<Item = &'a mut Vec<u16>>) {
    let places = codebooks::places(order, codebook.len());
    lists.for_each(|list| list.iter_mut().for_each(|number| *number = places[usize::from(*number)]));
    *codebook = order.iter().map(|&number| codebook[usize::from(number)]).collect();
}

/// About what the selectors at the start of each slice cost.
fn selector_bits(slices: &[Slice], sizes: Sizes, level: Level) -> u64 {
    let mut counts = sizes.no_counts();
    for slice in slices {
        let symbols = slice.selector_symbols(level, sizes, slice.selectors.len().min(MOST_BLOCKS));
        let mut done = 0;
        while done < symbols.len() {
            done += emit_selectors(&symbols[done..], sizes, &mut counts);
        }
    }
    counts.iter().map(|counts| entropy(counts) as u64).sum()
}
