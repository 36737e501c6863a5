//! Blocks of one colour, which mode 5 holds exactly.

/// For each byte, two 7-bit endpoints that give it at index 1, the first in the low bits.
const ENDPOINTS: [u16; 256] = {
    let mut table = [0; 256];
    let mut pair = 0;
    while pair < 1 << 14 {
        let (first, second): (u16, u16) = (pair & 127, pair >> 7);
        if first.abs_diff(second) <= 1 {
            let value = (43 * (first << 1 | first >> 6) + 21 * (second << 1 | second >> 6) + 32) >> 6;
            table[value as usize] = pair;
        }
        pair += 1;
    }
    table
};

/// The block whose every texel is `color`.
pub fn encode([red, green, blue, alpha]: [u8; 4]) -> [u8; 16] {
    let pair = |value: u8| u128::from(ENDPOINTS[usize::from(value)]);
    let endpoints = pair(red) | pair(green) << 14 | pair(blue) << 28 | (u128::from(alpha) * 0x101) << 42;
    // Every colour index is 1; the first has only one bit.
    (1 << 5 | endpoints << 8 | 0x2AAA_AAAB << 66).to_le_bytes()
}
