//! Fills one bin with rectangles.
//!
//! The lowest gap in the skyline always takes the rectangle that fits it best (Burke, Kendall and
//! Whitwell, 2004), which is the one that meets most of its walls (Leung and Zhang, 2011).

/// A width and height, or a position, in grid units. Sixteen bits let the search for the best fit
/// test many rectangles in one instruction.
pub type Pair = [i16; 2];

/// The size of an orientation that is not allowed: it fits no bin.
pub const NO_FIT: Pair = [i16::MAX; 2];

/// Some rectangles of one size.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// The size upright, and turned.
    pub sizes: [Pair; 2],
    pub count: usize,
}

impl Kind {
    /// The area of one, in the orientation that takes least.
    pub fn area(&self) -> u64 {
        area(self.sizes[0]).min(area(self.sizes[1]))
    }
}

pub fn area([width, height]: Pair) -> u64 {
    width as u64 * height as u64
}

/// One orientation of a [`Kind`].
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kind: u32,
    pub turned: bool,
}

impl Shape {
    pub fn size(self, kinds: &[Kind]) -> Pair {
        kinds[self.kind as usize].sizes[usize::from(self.turned)]
    }
}

/// What went into a bin.
#[derive(Clone, Debug, Default)]
pub struct Filling {
    pub placed: Vec<(Shape, Pair)>,
    /// The corner beyond everything placed.
    pub extent: Pair,
    /// The area that is covered.
    pub covered: u64,
    /// Whether nothing was left out.
    pub complete: bool,
}

#[derive(Clone, Copy)]
struct Segment {
    x: i16,
    width: i16,
    y: i16,
}

/// Fills `bin`, preferring shapes that come early in `order`. Gives up once more than `spare` is wasted.
pub fn fill(bin: Pair, kinds: &[Kind], order: &[Shape], mut spare: u64) -> Filling {
    let mut stock = Stock::new(kinds, order);
    let mut skyline = vec![Segment { x: 0, width: bin[0], y: 0 }];
    let mut filling = Filling::default();
    while !stock.shapes.is_empty() {
        let lowest = (0..skyline.len()).min_by_key(|&index| skyline[index].y).unwrap_or(0);
        let gap = skyline[lowest];
        let room = bin[1] - gap.y;
        if room == 0 {
            return filling;
        }
        let wall = |index: usize| skyline.get(index).map_or(room, |segment| segment.y - gap.y);
        let (left, right) = (wall(lowest.wrapping_sub(1)), wall(lowest + 1));
        let Some(best) = stock.best_fit([gap.width, room], left.max(right), left.min(right)) else {
            let Some(rest) = spare.checked_sub(area([gap.width, left.min(right)])) else { return filling };
            spare = rest;
            raise(&mut skyline, lowest, left.min(right));
            continue;
        };
        let shape = stock.take(best);
        let [width, height] = shape.size(kinds);
        // Against a wall that it is level with, or else the taller one, so that what is left joins up.
        let on_right = height != left && (height == right || right > left);
        let x = if on_right { gap.x + gap.width - width } else { gap.x };
        skyline[lowest] = Segment { x, width, y: gap.y };
        let mut under = lowest;
        if width < gap.width {
            let rest =
                Segment { x: if on_right { gap.x } else { x + width }, width: gap.width - width, ..gap };
            skyline.insert(lowest + usize::from(!on_right), rest);
            under += usize::from(on_right);
        }
        raise(&mut skyline, under, height);
        filling.placed.push((shape, [x, gap.y]));
        filling.extent = [filling.extent[0].max(x + width), filling.extent[1].max(gap.y + height)];
        filling.covered += area([width, height]);
    }
    Filling { complete: true, ..filling }
}

/// Raises a segment, and joins it to the neighbours that it is then level with.
fn raise(skyline: &mut Vec<Segment>, index: usize, by: i16) {
    skyline[index].y += by;
    for right in [index + 1, index] {
        if (1..skyline.len()).contains(&right) && skyline[right - 1].y == skyline[right].y {
            skyline[right - 1].width += skyline.remove(right).width;
        }
    }
}

/// The shapes of which some are left, in order of preference.
struct Stock {
    shapes: Vec<Shape>,
    widths: Vec<i16>,
    heights: Vec<i16>,
    left: Vec<usize>,
}

impl Stock {
    fn new(kinds: &[Kind], order: &[Shape]) -> Self {
        let (widths, heights) = order.iter().map(|shape| <(i16, i16)>::from(shape.size(kinds))).unzip();
        Self { shapes: order.to_vec(), widths, heights, left: kinds.iter().map(|kind| kind.count).collect() }
    }

    /// The first of the shapes that suit a gap best.
    fn best_fit(&self, [gap, room]: Pair, tall_wall: i16, short_wall: i16) -> Option<usize> {
        const CHUNK: usize = 4096;
        let score = |width: i16, height: i16| {
            let level = i16::from(height == tall_wall) + i16::from(height == short_wall);
            let closes = 2 * i16::from(width == gap);
            i16::from((width <= gap) & (height <= room)) * (1 + closes + level)
        };
        // A score and a place in a chunk share sixteen bits, so that one maximum finds both.
        let mut best = (0, None);
        let chunks = self.widths.chunks(CHUNK).zip(self.heights.chunks(CHUNK));
        for (chunk, (widths, heights)) in chunks.enumerate() {
            let (mut top, mut rank) = (0, CHUNK as i16);
            for (&width, &height) in widths.iter().zip(heights) {
                rank -= 1;
                top = top.max(score(width, height) * CHUNK as i16 + rank);
            }
            let (score, rank) = (top as usize / CHUNK, top as usize % CHUNK);
            if score > best.0 {
                best = (score, Some((chunk + 1) * CHUNK - 1 - rank));
            }
        }
        best.1
    }

    fn take(&mut self, index: usize) -> Shape {
        let shape = self.shapes[index];
        let left = &mut self.left[shape.kind as usize];
        *left -= 1;
        if *left == 0 {
            self.remove(index);
            if let Some(twin) = self.shapes.iter().position(|other| other.kind == shape.kind) {
                self.remove(twin);
            }
        }
        shape
    }

    fn remove(&mut self, index: usize) {
        self.shapes.remove(index);
        self.widths.remove(index);
        self.heights.remove(index);
    }
}
