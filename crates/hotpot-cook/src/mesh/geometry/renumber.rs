//! Numbering vertices in the order that indices first name them, which is the order that a GPU fetches them in.

use crate::mesh::scene::Lookup;

/// Renumbers `indices` from 0, and returns the old number of each new one.
pub fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let (least, most) =
        indices.iter().fold((u32::MAX, 0), |(least, most), &index| (least.min(index), most.max(index)));
    let span = most.saturating_sub(least) as usize + 1;
    if span > 64 * indices.len() {
        // A few vertices of a large pool, for which clearing a table would be most of the work.
        let (mut numbers, mut olds) =
            (Lookup::with_capacity_and_hasher(indices.len() / 2, Default::default()), Vec::new());
        for index in indices {
            *index = *numbers.entry(*index).or_insert_with(|| {
                olds.push(*index);
                olds.len() as u32 - 1
            });
        }
        return olds;
    }
    // A new number plus one, or 0. Written without branches, as first uses come at random.
    let mut numbers = vec![0_u32; span];
    let (mut olds, mut count) = (vec![0; span.min(indices.len()) + 1], 0);
    for index in indices {
        let number = &mut numbers[(*index - least) as usize];
        olds[count as usize] = *index;
        let is_new = *number == 0;
        count += u32::from(is_new);
        *number = std::hint::select_unpredictable(is_new, count, *number);
        *index = *number - 1;
    }
    olds.truncate(count as usize);
    olds
}
