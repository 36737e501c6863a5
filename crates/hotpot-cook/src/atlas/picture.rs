//! A sprite's texels: trimming them, and drawing them on a page.

type Texel = [u8; 4];

/// Rows of texels, top row first. Equal pictures are stored once.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Picture {
    /// First, so that comparing pictures seldom reads their texels.
    checksum: u64,
    pub size: [u32; 2],
    bytes: Vec<u8>,
}

/// Where a picture goes on a page. All in texels of the page.
pub struct Spot {
    pub position: [u32; 2],
    /// The corner and the size of the rectangle that is filled, by repeating the picture's edge.
    pub filled: ([u32; 2], [u32; 2]),
}

impl Picture {
    pub fn new(size: [u32; 2], bytes: Vec<u8>) -> Self {
        Self { checksum: hotpot_runtime::index::checksum(&bytes), size, bytes }
    }

    fn texels(&self) -> &[Texel] {
        self.bytes.as_chunks().0
    }

    /// The least rectangle that holds all that is visible, and where it lay. If nothing is, one texel.
    pub fn trimmed([width, _]: [u32; 2], mut bytes: Vec<u8>) -> (Self, [u32; 2]) {
        let (width, texels) = (width as usize, bytes.as_chunks_mut().0);
        let is_visible = |texel: &Texel| texel[3] != 0;
        let first = texels.iter().position(is_visible).unwrap_or(0);
        let last = texels.iter().rposition(is_visible).unwrap_or(0);
        let rows = first / width..last / width + 1;
        let (mut left, mut right) = (first % width, last % width + 1);
        for row in texels.chunks(width).take(rows.end).skip(rows.start) {
            left = row[..left].iter().position(is_visible).unwrap_or(left);
            right += row[right..].iter().rposition(is_visible).map_or(0, |found| found + 1);
        }
        for (to, from) in rows.clone().enumerate() {
            texels.copy_within(from * width + left..from * width + right, to * (right - left));
        }
        bytes.truncate(rows.len() * (right - left) * size_of::<Texel>());
        bytes.shrink_to_fit();
        (Self::new([(right - left) as u32, rows.len() as u32], bytes), [left as u32, rows.start as u32])
    }

    /// The same picture, turned a quarter clockwise.
    pub fn turned(&self) -> Self {
        let [width, height] = self.size;
        let column = |x: usize| self.texels().chunks_exact(width as usize).rev().map(move |row| row[x]);
        Self::new([height, width], (0..width as usize).flat_map(column).collect::<Vec<_>>().into_flattened())
    }

    pub fn area(&self) -> u64 {
        self.texels().len() as u64
    }

    pub fn is_opaque(&self) -> bool {
        self.texels().iter().all(|texel| texel[3] == u8::MAX)
    }

    pub fn draw(&self, page: &mut [Texel], page_width: u32, spot: &Spot) {
        let [width, height] = self.size.map(|side| side as usize);
        let [x, y] = spot.position.map(|start| start as usize);
        let [[left, top], [across, down]] =
            [spot.filled.0, spot.filled.1].map(|pair| pair.map(|n| n as usize));
        for (page_y, page_row) in page.chunks_mut(page_width as usize).enumerate().skip(top).take(down) {
            let row = &self.texels()[page_y.saturating_sub(y).min(height - 1) * width..][..width];
            page_row[left..x].fill(row[0]);
            page_row[x..x + width].copy_from_slice(row);
            page_row[x + width..left + across].fill(row[width - 1]);
        }
    }
}
