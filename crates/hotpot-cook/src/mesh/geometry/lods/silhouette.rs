//! Finding what a simplification has cut off.
//!
//! The simplifier measures how far surfaces move across themselves. A mast that folds flat and vanishes
//! moves only by its thickness, and a wall's corner may slide along the wall for nothing. So each result is
//! checked the other way: every place on the old surface must still have some of its own piece near it.

use glam::Vec3;
use hotpot_runtime::mesh::NONE;
use rayon::prelude::*;

use crate::mesh::scene::Lookup;

/// How far a surface may recede, in error limits. The simplifier's error is a mean, and this is a maximum.
const TOLERANCE: f32 = 2.0;
/// The same as a share of the size of its piece, which holds where it is less.
const PIECE_TOLERANCE: f32 = 0.6;
/// The share of its area that a thin piece must keep. Its mean silhouette is a quarter of its area.
const LEAST_AREA: f32 = 0.8;
/// The same for a whole part.
const LEAST_WHOLE_AREA: f64 = 0.93;

/// Connected triangles.
#[derive(Clone, Copy)]
struct Piece {
    min: Vec3,
    max: Vec3,
    area: f32,
    /// How far its surface may recede. It is infinite for a speck, which may vanish.
    tolerance: f32,
    /// Whether it is long, and on the whole narrower than the limit.
    is_thin: bool,
}

/// A surface before simplification, in cells of its pieces' tolerances.
pub struct Silhouette<'a> {
    triangles: &'a [[u32; 3]],
    positions: &'a [[f32; 3]],
    pieces: Vec<Piece>,
    piece_of: Vec<u32>,
    /// For each vertex that is in use, its cell.
    cell_of: Vec<u32>,
    /// A vertex in each cell.
    probes: Vec<u32>,
}

impl<'a> Silhouette<'a> {
    /// `places` numbers the distinct positions, and `limit` is the simplifier's.
    pub fn new(indices: &'a [u32], positions: &'a [[f32; 3]], places: &[u32], limit: f32) -> Self {
        let triangles = indices.as_chunks().0;
        let (piece_of, count) = connect(triangles, places);
        let empty = Piece {
            min: Vec3::INFINITY,
            max: Vec3::NEG_INFINITY,
            area: 0.0,
            tolerance: limit,
            is_thin: false,
        };
        let mut this = Self {
            triangles,
            positions,
            pieces: vec![empty; count],
            piece_of,
            cell_of: Vec::new(),
            probes: Vec::new(),
        };
        for triangle in triangles {
            let corners = this.corners(triangle);
            let piece = &mut this.pieces[this.piece_of[triangle[0] as usize] as usize];
            (piece.min, piece.max) = (
                corners.into_iter().fold(piece.min, Vec3::min),
                corners.into_iter().fold(piece.max, Vec3::max),
            );
            piece.area += area(corners);
        }
        for piece in &mut this.pieces {
            let size = (piece.max - piece.min).max_element();
            let is_speck = size <= 1.5 * limit;
            piece.tolerance =
                if is_speck { f32::INFINITY } else { (TOLERANCE * limit).min(PIECE_TOLERANCE * size) };
            piece.is_thin = size > 5.0 * limit && piece.area < 4.0 * limit * size;
        }
        let (mut cells, mut last) = (Lookup::default(), None);
        this.cell_of = vec![NONE; positions.len()];
        for (vertex, &number) in this.piece_of.iter().enumerate().filter(|(_, number)| **number != NONE) {
            let piece = &this.pieces[number as usize];
            let key = (
                number,
                ((Vec3::from(positions[vertex]) - piece.min) / piece.tolerance)
                    .to_array()
                    .map(|steps| steps as u16),
            );
            // Neighbours in the list are mostly neighbours in space.
            let cell = match last {
                Some((last_key, cell)) if last_key == key => cell,
                _ => *cells.entry(key).or_insert_with(|| {
                    this.probes.push(vertex as u32);
                    this.probes.len() as u32 - 1
                }),
            };
            (this.cell_of[vertex], last) = (cell, Some((key, cell)));
        }
        this
    }

    fn corners(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|vertex| self.positions[vertex as usize].into())
    }

    fn piece(&self, vertex: u32) -> &Piece {
        &self.pieces[self.piece_of[vertex as usize] as usize]
    }

    /// Whether `simplified` is so much smaller in all that it would look thinner.
    pub fn has_shrunk(&self, simplified: &[u32]) -> bool {
        let areas = simplified.as_chunks().0.iter().map(|triangle| f64::from(area(self.corners(triangle))));
        areas.sum::<f64>()
            < LEAST_WHOLE_AREA * self.pieces.iter().map(|piece| f64::from(piece.area)).sum::<f64>()
    }

    /// The old triangles that `simplified` has lost too much of.
    pub fn losses(&self, simplified: &[u32]) -> Vec<[u32; 3]> {
        let (mut areas, mut is_occupied) = (vec![0.0; self.pieces.len()], vec![false; self.probes.len()]);
        let (mut has_small, mut surface) = (is_occupied.clone(), Vec::new());
        for triangle in simplified.as_chunks::<3>().0 {
            let (corners, piece) = (self.corners(triangle), self.piece_of[triangle[0] as usize]);
            let tolerance = self.pieces[piece as usize].tolerance;
            areas[piece as usize] += area(corners);
            triangle.iter().for_each(|&vertex| is_occupied[self.cell_of[vertex as usize] as usize] = true);
            // One small triangle stands for all those in its cell, with a longer reach.
            let is_small = extent(corners) < 0.5 * tolerance;
            let is_first = !is_small
                || !std::mem::replace(&mut has_small[self.cell_of[triangle[0] as usize] as usize], true);
            if is_first && tolerance.is_finite() {
                surface.push(Patch {
                    corners,
                    piece,
                    reach: if is_small { 3.0 * tolerance } else { tolerance },
                });
            }
        }
        let tree = Tree::new(surface);
        let is_lost = |point: Vec3, vertex: u32| {
            self.piece(vertex).tolerance.is_finite() && !tree.reaches(point, self.piece_of[vertex as usize])
        };
        let probes = self.probes.par_iter().zip(is_occupied).with_min_len(256);
        let is_cell_lost: Vec<bool> = probes
            .map(|(&vertex, is_occupied)| {
                !is_occupied && is_lost(self.positions[vertex as usize].into(), vertex)
            })
            .collect();
        let is_triangle_lost = |triangle: &[u32; 3]| {
            let (corners, piece) = (self.corners(triangle), self.piece(triangle[0]));
            // A rail between two posts has all its vertices near the posts.
            let is_long = || extent(corners) > 3.0 * piece.tolerance;
            piece.is_thin && areas[self.piece_of[triangle[0] as usize] as usize] < LEAST_AREA * piece.area
                || triangle.iter().any(|&vertex| is_cell_lost[self.cell_of[vertex as usize] as usize])
                || is_long() && is_lost(corners.into_iter().sum::<Vec3>() / 3.0, triangle[0])
        };
        self.triangles.par_iter().with_min_len(1024).copied().filter(is_triangle_lost).collect()
    }
}

fn area([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() / 2.0
}

fn extent([a, b, c]: [Vec3; 3]) -> f32 {
    (a.max(b).max(c) - a.min(b).min(c)).max_element()
}

/// Numbers the sets of triangles that touch. Returns the set of each vertex that is in use, and their count.
fn connect(triangles: &[[u32; 3]], places: &[u32]) -> (Vec<u32>, usize) {
    fn root(parents: &mut [u32], mut place: u32) -> u32 {
        while parents[place as usize] != place {
            parents[place as usize] = parents[parents[place as usize] as usize];
            place = parents[place as usize];
        }
        place
    }
    let (mut parents, mut piece_of) = (Vec::from_iter(0..places.len() as u32), vec![NONE; places.len()]);
    for triangle in triangles {
        let roots = triangle.map(|vertex| root(&mut parents, places[vertex as usize]));
        let least = roots[0].min(roots[1]).min(roots[2]);
        roots.into_iter().for_each(|root| parents[root as usize] = least);
        triangle.iter().for_each(|&vertex| piece_of[vertex as usize] = 0);
    }
    let (mut numbers, mut count) = (vec![NONE; places.len()], 0);
    for (piece, &place) in piece_of.iter_mut().zip(places).filter(|(piece, _)| **piece != NONE) {
        let number = &mut numbers[root(&mut parents, place) as usize];
        if *number == NONE {
            (*number, count) = (count, count + 1);
        }
        *piece = *number;
    }
    (piece_of, count as usize)
}

/// A triangle, which covers the points of its piece that are within its reach.
struct Patch {
    corners: [Vec3; 3],
    piece: u32,
    reach: f32,
}

impl Patch {
    fn covers(&self, point: Vec3) -> bool {
        let [a, b, c] = self.corners;
        let (normal, edges) = ((b - a).cross(c - a).normalize_or_zero(), [(a, b), (b, c), (c, a)]);
        if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
            return (point - a).dot(normal).abs() <= self.reach;
        }
        edges.iter().any(|&(from, to)| {
            let along = (point - from).dot(to - from) / (to - from).length_squared().max(f32::MIN_POSITIVE);
            point.distance(from + (to - from) * along.clamp(0.0, 1.0)) <= self.reach
        })
    }
}

/// A bounding volume hierarchy, as a heap: the halves of box `n` are `2n` and `2n + 1`.
struct Tree {
    patches: Vec<Patch>,
    boxes: Vec<(Vec3, Vec3)>,
}

impl Tree {
    const LEAF: usize = 4;

    fn new(mut patches: Vec<Patch>) -> Self {
        let mut boxes =
            vec![(Vec3::ZERO, Vec3::ZERO); 2 * patches.len().div_ceil(Self::LEAF).next_power_of_two()];
        Self::build(&mut patches, 1, &mut boxes);
        Self { patches, boxes }
    }

    fn build(patches: &mut [Patch], at: usize, boxes: &mut [(Vec3, Vec3)]) {
        let grow = |(min, max): (Vec3, Vec3), Patch { corners: [a, b, c], reach, .. }: &Patch| {
            (min.min(a.min(*b).min(*c) - *reach), max.max(a.max(*b).max(*c) + *reach))
        };
        boxes[at] = patches.iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), grow);
        if patches.len() > Self::LEAF {
            let (axis, half) = ((boxes[at].1 - boxes[at].0).max_position(), patches.len() / 2);
            let height = |patch: &Patch| patch.corners.iter().map(|corner| corner[axis]).sum::<f32>();
            patches.select_nth_unstable_by(half, |a, b| height(a).total_cmp(&height(b)));
            let (low, high) = patches.split_at_mut(half);
            Self::build(low, 2 * at, boxes);
            Self::build(high, 2 * at + 1, boxes);
        }
    }

    fn reaches(&self, point: Vec3, piece: u32) -> bool {
        self.search(&self.patches, 1, point, piece)
    }

    fn search(&self, patches: &[Patch], at: usize, point: Vec3, piece: u32) -> bool {
        if point.cmplt(self.boxes[at].0).any() || point.cmpgt(self.boxes[at].1).any() {
            return false;
        } else if patches.len() <= Self::LEAF {
            return patches.iter().any(|patch| patch.piece == piece && patch.covers(point));
        }
        let (low, high) = patches.split_at(patches.len() / 2);
        self.search(low, 2 * at, point, piece) || self.search(high, 2 * at + 1, point, piece)
    }
}
