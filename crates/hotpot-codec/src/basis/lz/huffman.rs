//! Bit streams, and the canonical Huffman codes in them.

/// Bits, from the lowest of each byte up.
#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    pending: u64,
    used: u32,
}

impl Writer {
    /// Appends `value`, which fits in `count` bits: 32 at most.
    #[inline]
    pub fn put(&mut self, value: u32, count: u32) {
        self.pending |= u64::from(value) << self.used;
        self.used += count;
        if self.used >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            (self.pending, self.used) = (self.pending >> 32, self.used - 32);
        }
    }

    /// Appends `value` in pieces of `bits`, each with one more bit that says whether another follows.
    pub fn put_pieces(&mut self, mut value: u32, bits: u32) {
        while value >> bits != 0 {
            self.put(value & ((1 << bits) - 1) | 1 << bits, bits + 1);
            value >>= bits;
        }
        self.put(value, bits + 1);
    }

    /// The stream, padded to a whole byte.
    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.used.div_ceil(8) as usize]);
        self.bytes
    }
}

/// The bits that an ideal code would spend on symbols that occur this often.
pub fn entropy(counts: &[u32]) -> f64 {
    let weigh = |count: f64| if count > 1.0 { count * libm::log2(count) } else { 0.0 };
    let counts = counts.iter().map(|&count| f64::from(count));
    weigh(counts.clone().sum()) - counts.map(weigh).sum::<f64>()
}

/// Each symbol's bits, in the order in which they are written, and how many there are.
pub struct Code(Vec<(u16, u8)>);

impl Code {
    /// The code for symbols that occur this often.
    pub fn new(counts: &[u32]) -> Self {
        Self::within(counts, 16)
    }

    fn within(counts: &[u32], longest: u8) -> Self {
        let mut leaves: Vec<_> = counts.iter().copied().zip(0..).filter(|&(count, _)| count > 0).collect();
        // Transcoders refuse a table that is empty, or not a whole tree.
        for spare in 0..2 {
            if leaves.len() < 2 && leaves.iter().all(|&(_, symbol)| symbol != spare) {
                leaves.push((1, spare));
            }
        }
        let mut code = vec![(0, 0); leaves.iter().map(|&(_, symbol)| symbol + 1).max().unwrap_or(0)];
        leaves.sort_unstable();
        // Counting the rarest symbols as commoner makes the tree shallower.
        let mut floor = 1;
        let lengths = loop {
            let lengths = depths(leaves.iter().map(|&(count, _)| u64::from(count).max(floor)).collect());
            if lengths.iter().all(|&length| length <= longest) {
                break lengths;
            }
            floor *= 2;
        };
        let mut next = [0u32; 18];
        for (&(_, symbol), length) in leaves.iter().zip(lengths) {
            code[symbol].1 = length;
            next[usize::from(length) + 1] += 2;
        }
        for length in 1..next.len() {
            next[length] += 2 * next[length - 1];
        }
        for (bits, length) in code.iter_mut().filter(|(_, length)| *length > 0) {
            *bits = (next[usize::from(*length)] as u16).reverse_bits() >> (16 - *length);
            next[usize::from(*length)] += 1;
        }
        Self(code)
    }

    /// Writes a symbol that was counted.
    #[inline]
    pub fn put(&self, symbol: usize, out: &mut Writer) {
        let (bits, length) = self.0[symbol];
        out.put(bits.into(), length.into());
    }

    /// Writes the lengths, from which a reader makes the same code.
    pub fn describe(&self, out: &mut Writer) {
        const ORDER: [usize; 21] = [17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16];
        /// For zeros and for repeats, long and short: the symbol, the shortest run, and the bits of the rest.
        const RUNS: [[(usize, usize, u32); 2]; 2] = [[(18, 11, 7), (17, 3, 3)], [(20, 7, 7), (19, 3, 2)]];
        let mut steps = Vec::new();
        for run in self.0.chunk_by(|a, b| a.1 == b.1) {
            let (length, mut left) = (usize::from(run[0].1), run.len());
            while left > 0 {
                let may_repeat = length == 0 || left < run.len();
                let fits = RUNS[length.min(1)].iter().find(|&&(_, least, _)| may_repeat && left >= least);
                let (symbol, least, bits) = fits.copied().unwrap_or((length, 1, 0));
                let more = (left - least).min((1 << bits) - 1);
                steps.push((symbol, more as u32, bits));
                left -= least + more;
            }
        }
        let mut counts = [0; ORDER.len()];
        steps.iter().for_each(|&(symbol, ..)| counts[symbol] += 1);
        let code = Self::within(&counts, 7);
        let lengths = ORDER.map(|symbol| code.0.get(symbol).map_or(0, |&(_, length)| length));
        let sent = lengths.iter().rposition(|&length| length > 0).map_or(1, |last| last + 1);
        out.put(self.0.len() as u32, 14);
        out.put(sent as u32, 5);
        lengths[..sent].iter().for_each(|&length| out.put(length.into(), 3));
        for (symbol, more, bits) in steps {
            code.put(symbol, out);
            out.put(more, bits);
        }
    }
}

/// The depth of each leaf in a Huffman tree, from two or more weights in rising order.
fn depths(mut weights: Vec<u64>) -> Vec<u8> {
    let leaves = weights.len();
    let mut parents = vec![0; 2 * leaves - 1];
    // Branches are made in rising order too, so the lightest node heads one of two queues.
    let (mut leaf, mut branch) = (0, leaves);
    for parent in leaves..parents.len() {
        let mut weight = 0;
        for _ in 0..2 {
            let is_leaf = leaf < leaves && (branch == parent || weights[leaf] <= weights[branch]);
            let child = if is_leaf { &mut leaf } else { &mut branch };
            (parents[*child], weight) = (parent, weight + weights[*child]);
            *child += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len() - 1).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    depths.truncate(leaves);
    depths
}
