//! Carries out a plan: reads the sources, makes each level from the last, and encodes it into the file.

use std::sync::atomic::AtomicU64;

use hotpot_runtime::texture::Texture;
use rayon::prelude::*;

use super::arrange::{Arrangement, Cut};
use super::choose::gauge::{Gauge, Region};
use super::coverage::Coverage;
use super::decode::Level;
use super::encode::{Encoder, select};
use super::fit::Sizing;
use super::pass::pass;
use super::plan::{Plan, usage_of};
use super::plane::{Plane, Sample};
use super::resample::{Edge, MAX_RATIO, Resampler};
use super::source::{Interruption, Picture, Source, Traits};
use super::space::Space;
use super::stripes::Feed;
use super::write::File;
use super::{Channels, Cooked, Recipe, Shape, Usage, WrapMode, bump, cube};

type Result<T> = std::result::Result<T, Interruption>;

/// A texture's sources, ready to be cooked by recipes that differ only in format and size.
pub(super) struct Job<'a> {
    pub sources: Arrangement<'a>,
    traits: Traits,
}

impl<'a> Job<'a> {
    pub fn new(sources: &'a [Source<'a>], recipe: &Recipe) -> crate::Result<Self> {
        let sources = Arrangement::new(sources, &recipe.settings)?;
        let usage = usage_of(recipe, &sources);
        let may_be_heights = usage == Usage::Normal && recipe.settings.bump.is_some();
        let relevant =
            Traits { opaque: true, grey: usage.is_mask() || may_be_heights, no_blue: usage == Usage::Normal };
        let traits = sources.pictures().try_fold(relevant, |traits, picture| picture.judge(traits))?;
        Ok(Self { sources, traits })
    }

    pub fn plan(&self, recipe: &Recipe) -> crate::Result<Plan> {
        Plan::new(recipe, &self.sources, self.traits)
    }

    pub fn sizing<'r>(&self, recipe: &'r Recipe) -> Sizing<'r> {
        Sizing::of(recipe, &self.sources)
    }

    pub fn cook(&mut self, recipe: &Recipe) -> crate::Result<Cooked> {
        self.cook_measuring(recipe, &[]).map(|(cooked, _)| cooked)
    }

    /// Cooks, and gives the PSNR of each of `regions`.
    pub fn cook_measuring(
        &mut self,
        recipe: &Recipe,
        regions: &[Region],
    ) -> crate::Result<(Cooked, Vec<f64>)> {
        let (cooked, psnrs) = self.run(recipe, regions, false)?;
        Ok((cooked.expect("only a floor stops a cook"), psnrs))
    }

    /// Cooks, unless `whole` falls under its floor: then gives its PSNR, having made no mips.
    pub fn cook_above(
        &mut self,
        recipe: &Recipe,
        whole: &Region,
    ) -> crate::Result<std::result::Result<Cooked, f64>> {
        let (cooked, psnrs) = self.run(recipe, std::slice::from_ref(whole), true)?;
        Ok(cooked.ok_or(psnrs[0]))
    }

    fn run(
        &mut self,
        recipe: &Recipe,
        regions: &[Region],
        is_floor: bool,
    ) -> crate::Result<(Option<Cooked>, Vec<f64>)> {
        let mut plan = self.plan(recipe)?;
        let clamped = AtomicU64::new(0);
        let pipeline =
            Pipeline { sources: &self.sources, recipe, plan: &plan, traits: self.traits, clamped: &clamped };
        let is_large = plan.desc.width.max(plan.desc.height) > super::choose::floor::SMALL_SIDE;
        let gauge = Gauge::new(&plan, regions, is_floor && is_large);
        let measuring = (!regions.is_empty() && plan.desc.format.is_compressed()).then_some(&gauge);
        let outcome = if hotpot_codec::takes_floats(plan.desc.format) {
            pipeline.run::<f32>(measuring, is_floor)
        } else {
            pipeline.run::<u8>(measuring, is_floor)
        };
        if let Err(Interruption::Misjudged(found)) = outcome {
            self.traits = found;
            return self.run(recipe, regions, is_floor);
        }
        let (bytes, psnrs) = (outcome.map_err(Interruption::into_error)?, gauge.psnrs());
        if let count @ 1.. = clamped.into_inner() {
            let format = plan.desc.format;
            plan.warnings.push(format!(
                "{count} texels are not numbers or lie outside the range of {format}, and were clamped"
            ));
        }
        Ok((bytes.map(|bytes| self.describe(plan, bytes)), psnrs))
    }

    /// The file that `plan` gave, with what is known of it.
    pub fn describe(&self, plan: Plan, bytes: Vec<u8>) -> Cooked {
        let Plan { desc, size_cost, warnings, notes, .. } = plan;
        Cooked {
            bytes,
            desc,
            source_size: self.sources.size.map(|side| side as u32),
            size_cost,
            warnings,
            notes,
        }
    }

    /// Each face, layer or slice of level 0, from sources that are not streamed.
    pub fn top_level<T: Sample>(&self, recipe: &Recipe, plan: &Plan) -> crate::Result<Vec<Plane<T>>> {
        self.with_pipeline(recipe, plan, |pipeline| {
            hold(pipeline.shape_for(0, pipeline.read(pipeline.first_given())?)?)
        })
    }

    /// The first face, layer or slice at its own size, from sources that are not streamed.
    pub fn first_image<T: Sample>(&self, recipe: &Recipe, plan: &Plan) -> crate::Result<Plane<T>> {
        self.with_pipeline(recipe, plan, |pipeline| pipeline.read(0)?.swap_remove(0).hold())
    }

    fn with_pipeline<R>(
        &self,
        recipe: &Recipe,
        plan: &Plan,
        work: impl FnOnce(&Pipeline<'_>) -> Result<R>,
    ) -> crate::Result<R> {
        let clamped = AtomicU64::new(0);
        let pipeline =
            Pipeline { sources: &self.sources, recipe, plan, traits: self.traits, clamped: &clamped };
        work(&pipeline).map_err(Interruption::into_error)
    }
}

struct Pipeline<'a> {
    sources: &'a Arrangement<'a>,
    recipe: &'a Recipe,
    plan: &'a Plan,
    traits: Traits,
    clamped: &'a AtomicU64,
}

impl<'a> Pipeline<'a> {
    /// The file, unless `gauge` shows a region under its floor and that `stops` the cook.
    fn run<T: Sample>(&self, gauge: Option<&Gauge<'_>>, stops: bool) -> Result<Option<Vec<u8>>> {
        let (plan, desc) = (self.plan, &self.plan.desc);
        let mut file = File::new(desc, self.recipe)?;
        let format = file.texel_format();
        let part = self.recipe.part.filter(|_| file.is_uncompressed());
        let (chain, first_given) = (&self.sources.chains[0], self.first_given());

        let is_stopped = || stops && gauge.is_some_and(Gauge::is_under);
        // ETC1S has no blocks to measure until its codebooks are made, from all levels at once.
        let is_encoded_last = format != desc.format;

        let mut images: Vec<Feed<'a, T>> = Vec::new();
        let mut coverages = Vec::new();
        for level in 0..desc.levels {
            let size = self.level_size(level);
            let given = Some(first_given + level as usize).filter(|&given| given < chain.len());
            let mut is_filtered = true;
            if let Some(given) = given {
                images = self.read(given)?;
                is_filtered = images[0].size() != self.picture_size(level);
                if plan.keeps_coverage && desc.depth == 1 {
                    let planes = hold(images)?;
                    coverages = planes
                        .iter()
                        .map(|plane| Coverage::of(plane, plan.options.alpha_threshold))
                        .collect();
                    images = planes.into_iter().map(Feed::Held).collect();
                }
                images = self.shape_for(level, images)?;
            }

            let makes_next = level + 1 < desc.levels && given.is_none_or(|given| given + 1 == chain.len());
            let next_size = self.level_size(level + 1);
            let mut next_faces = None;
            if makes_next && self.is_cube() {
                let faces = hold(images)?;
                next_faces = Some(self.resample_cubes(&faces, next_size)?);
                images = faces.into_iter().map(Feed::Held).collect();
            }
            let resampler = (makes_next && !self.is_cube()).then(|| self.resampler(size, next_size));

            let jobs = images.into_par_iter().zip(file.images_mut(level)).enumerate();
            let next = jobs.map(|(index, (image, out))| {
                let alpha_curve = match (&image, coverages.get(index)) {
                    (Feed::Held(plane), Some(coverage)) if is_filtered => {
                        Coverage::restore_in(*coverage, plane)
                    }
                    _ => None,
                };
                let gauge = gauge.filter(|_| level == 0 && !is_encoded_last).map(|gauge| (gauge, index));
                let encoder =
                    Encoder { plan, settings: &self.recipe.settings, format, size, alpha_curve, part, gauge };
                pass(image, Some((&encoder, out)), resampler.as_ref())
            });
            let next = next.collect::<Result<Vec<_>>>()?;
            if level == 0 && is_stopped() {
                return Ok(None);
            }
            let next = next_faces.unwrap_or(next);
            images = if makes_next { self.resample_depth(next, level + 1)? } else { Vec::new() };
        }
        let Some(gauge) = gauge.filter(|_| is_encoded_last) else {
            return Ok(Some(file.finish(&plan.options)?));
        };
        let wanted = Vec::from_iter(file.images_mut(0).into_iter().map(|image| image.as_chunks().0.to_vec()));
        let bytes = file.finish(&plan.options)?;
        let level = Level::new(&Texture::open(&bytes)?, 0)?;
        for (index, wanted) in wanted.iter().enumerate() {
            gauge.add::<u8>([index, 0], wanted, &level.texels(index as u32)?);
        }
        Ok((!is_stopped()).then_some(bytes))
    }

    /// The hand-made level that level 0 is made from: those that are larger than needed are passed over.
    fn first_given(&self) -> usize {
        let covers =
            |picture: &&&Picture<'_>| (0..2).all(|axis| picture.size[axis] >= self.picture_size(0)[axis]);
        self.sources.chains[0].iter().take_while(covers).count().saturating_sub(1)
    }

    fn is_cube(&self) -> bool {
        self.plan.desc.shape.faces() == 6
    }

    fn level_size(&self, level: u32) -> [usize; 2] {
        let [width, height, _] = self.plan.desc.level_size(level);
        [width as usize, height as usize]
    }

    /// The part of a level that is not padding.
    fn picture_size(&self, level: u32) -> [usize; 2] {
        self.plan.desc.true_size.map(|side| (side as usize >> level).max(1))
    }

    /// Every face, layer or slice, from the sources' pictures for one level.
    fn read<T: Sample>(&self, given: usize) -> Result<Vec<Feed<'a, T>>> {
        let open = |chain: &Vec<&'a Picture<'a>>| {
            Ok(Feed::Streamed(Box::new(chain[given].rows(&self.plan.wanted, self.traits, self.clamped)?)))
        };
        let mut pictures = self.sources.chains.iter().map(open).collect::<Result<Vec<_>>>()?;
        if let Some(scale) = self.plan.bump {
            let normals = |heights| Feed::Held(bump::normals(heights, scale, self.plan.wrap.planar()));
            pictures = hold(pictures)?.iter().map(normals).collect();
        }
        let size = self.sources.size;
        let planes: Vec<Plane<T>> = match &self.sources.cut {
            Cut::Whole => return Ok(pictures),
            Cut::Channels(channels) => vec![self.pack(pictures, channels)?],
            Cut::Panorama => {
                let faces = |panorama| {
                    (0..6).map(move |face| cube::from_panorama(panorama, face, size[0], self.plan.space))
                };
                hold(pictures)?.iter().flat_map(faces).collect()
            }
            Cut::Cells { cells, turn_last } => {
                let cut = |sheet: &Plane<T>, index: usize, [column, row]: [usize; 2]| {
                    let mut cell =
                        Plane::from_fn(size, |x, y| sheet.at(column * size[0] + x, row * size[1] + y));
                    if *turn_last && index == cells.len() - 1 {
                        cell.texels.reverse();
                    }
                    cell
                };
                let sheets = hold(pictures)?;
                sheets
                    .iter()
                    .flat_map(|sheet| cells.iter().enumerate().map(|(index, &cell)| cut(sheet, index, cell)))
                    .collect()
            }
        };
        Ok(planes.into_iter().map(Feed::Held).collect())
    }

    fn pack<T: Sample>(&self, pictures: Vec<Feed<'a, T>>, channels: &Channels) -> Result<Plane<T>> {
        let size = self.sources.size;
        let planes = pictures.into_par_iter().map(|picture| {
            let from = picture.size();
            let plain = Space {
                srgb: self.plan.space.srgb,
                range: [[self.plan.wanted.range[0]; 4], [self.plan.wanted.range[1]; 4]],
                ..Space::PLAIN
            };
            match from == size {
                true => picture.hold(),
                false => pass(
                    picture,
                    None,
                    Some(&Resampler::new(from, size, self.plan.filter, plain, self.edge())),
                ),
            }
        });
        let planes = planes.collect::<Result<Vec<_>>>()?;
        let mut packed = Plane::blank(size);
        packed.texels.par_chunks_mut(size[0]).enumerate().for_each(|(y, row)| {
            for (channel, (image, selector)) in channels.0.into_iter().enumerate() {
                select(&planes[image].texels[y * size[0]..], selector, row, channel);
            }
        });
        Ok(packed)
    }

    /// Resizes, flips and pads images that have just been read, to make a level of them.
    fn shape_for<T: Sample>(&self, level: u32, mut images: Vec<Feed<'a, T>>) -> Result<Vec<Feed<'a, T>>> {
        let (wanted, padded) = (self.picture_size(level), self.level_size(level));
        let from = images[0].size();
        let only_grows = from != wanted && (0..2).all(|axis| from[axis] <= wanted[axis]);
        if only_grows && self.recipe.nearest && self.recipe.settings.filter.is_none() {
            images = hold(images)?.iter().map(|plane| Feed::Held(plane.point_sampled(wanted))).collect();
        }
        while images[0].size() != wanted {
            let from = images[0].size();
            let to = [0, 1].map(|axis| next_step(from[axis], wanted[axis]));
            let planes = if self.is_cube() {
                self.resample_cubes(&hold(images)?, to)?
            } else {
                let resampler = self.resampler(from, to);
                images
                    .into_par_iter()
                    .map(|image| pass(image, None, Some(&resampler)))
                    .collect::<Result<_>>()?
            };
            images = planes.into_iter().map(Feed::Held).collect();
        }
        if self.sources.shape == Shape::D3 && images.len() != self.plan.desc.depth as usize {
            images = self.resample_depth(hold(images)?, level)?;
        }
        let flips = self.plan.desc.bottom_up;
        if !flips && wanted == padded {
            return Ok(images);
        }
        let mut planes = hold(images)?;
        for plane in &mut planes {
            if flips {
                plane.flip_rows();
            }
            if wanted != padded {
                *plane = plane.padded(padded);
            }
        }
        if flips && self.is_cube() {
            // Upside down, the top face borders what was the bottom row of the sides.
            planes.chunks_mut(6).for_each(|faces| faces.swap(2, 3));
        }
        Ok(planes.into_iter().map(Feed::Held).collect())
    }

    fn edge(&self) -> Edge {
        Edge::Wrap(self.plan.wrap.planar())
    }

    fn resampler(&self, from: [usize; 2], to: [usize; 2]) -> Resampler {
        Resampler::new(from, to, self.plan.filter, self.plan.space, self.edge())
    }

    fn resample_cubes<T: Sample>(&self, faces: &[Plane<T>], to: [usize; 2]) -> Result<Vec<Plane<T>>> {
        let resampler = Resampler::new(faces[0].size(), to, self.plan.filter, self.plan.space, Edge::Border);
        let bordered = (0..faces.len())
            .into_par_iter()
            .map(|index| cube::with_border(&faces[index / 6 * 6..][..6], index % 6));
        bordered.map(|face| pass(Feed::Held(face), None, Some(&resampler))).collect()
    }

    /// Gives a volume the depth of a level, by filtering it as an image with a slice for each row.
    fn resample_depth<T: Sample>(&self, mut slices: Vec<Plane<T>>, level: u32) -> Result<Vec<Feed<'a, T>>> {
        let depth = self.plan.desc.level_size(level)[2] as usize;
        while self.sources.shape == Shape::D3 && slices.len() != depth {
            let [width, height] = slices[0].size();
            let (from, to) =
                ([width * height, slices.len()], [width * height, next_step(slices.len(), depth)]);
            let stack = Plane {
                width: from[0],
                height: from[1],
                texels: slices.into_iter().flat_map(|slice| slice.texels).collect(),
            };
            let edge = Edge::Wrap([WrapMode::Clamp, self.plan.wrap.0[2]]);
            let stack = pass(
                Feed::Held(stack),
                None,
                Some(&Resampler::new(from, to, self.plan.filter, self.plan.space, edge)),
            )?;
            slices = stack
                .texels
                .chunks(stack.width)
                .map(|texels| Plane { width, height, texels: texels.to_vec() })
                .collect();
        }
        Ok(slices.into_iter().map(Feed::Held).collect())
    }
}

fn hold<T: Sample>(images: Vec<Feed<'_, T>>) -> Result<Vec<Plane<T>>> {
    images.into_par_iter().map(Feed::hold).collect()
}

/// The next size on the way from one to another: every step but the first is a whole ratio.
fn next_step(from: usize, to: usize) -> usize {
    if from <= to * MAX_RATIO { to } else { next_step(from, to * MAX_RATIO) }
}
