//! The ways to cut a block in two.

/// A bit for each texel that `seed` puts in the second of two partitions of a square block.
pub fn second(seed: u16, side: usize) -> u64 {
    let mut hash = u32::from(seed) + 1024;
    hash ^= hash >> 15;
    hash = hash.wrapping_mul(0xEEDE_0891);
    hash ^= hash >> 5;
    hash = hash.wrapping_mul(0x1_0001);
    hash ^= hash >> 7;
    hash ^= hash >> 3;
    hash ^= hash << 6;
    hash ^= hash >> 17;

    // Each partition has a sawtooth wave, and a texel goes to the higher.
    let steeper = if seed & 2 == 0 { 5 } else { 4 };
    let shifts = if seed & 1 == 0 { [5, steeper] } else { [steeper, 5] };
    let slopes = [0, 1, 2, 3].map(|i| (hash >> (4 * i) & 15).pow(2) >> shifts[i % 2]);
    let scale = if side * side < 31 { 2 } else { 1 };
    (0..side * side).fold(0, |members, texel| {
        let (x, y) = ((texel % side * scale) as u32, (texel / side * scale) as u32);
        let first = (slopes[0] * x + slopes[1] * y + (hash >> 14)) % 64;
        let second = (slopes[2] * x + slopes[3] * y + (hash >> 10)) % 64;
        members | u64::from(second > first) << texel
    })
}
