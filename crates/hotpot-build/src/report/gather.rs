//! Measures what the last build left.

use hotpot_cook::texture::{self, Format, Inspection};
use hotpot_runtime::texture::{Desc, Texture};
use rayon::prelude::*;

use super::{Asset, CloseUp, PlatformAnalysis, TextureFacts, advice};
use crate::job::{Facts, Recipe, guarded};
use crate::manifest::Platform;
use crate::plan::{Plan, Reader, Task};
use crate::sources::Sources;
use crate::state::Ledger;
use crate::{Digest, paths};

/// How many textures get close-ups on each platform.
const WORST: usize = 8;

/// An asset, with what advice about it rests on.
pub(super) struct Measured<'a> {
    pub task: &'a Task,
    pub asset: Asset,
    pub digest: Digest,
    pub desc: Option<Desc>,
    pub inspection: Option<Inspection>,
    /// Whether the source file has an alpha channel.
    pub stores_alpha: bool,
    /// The GPU memory that `resize = "blocks"` would save.
    pub blocks_would_save: u64,
}

pub(crate) fn gather(
    platform: &Platform,
    plan: &Plan,
    ledger: &Ledger,
    sources: &Sources,
) -> PlatformAnalysis {
    let surveyor = Surveyor { ledger, reader: Reader::new(sources) };
    let mut measured: Vec<_> =
        plan.tasks.par_iter().filter_map(|task| surveyor.measure(task, false)).collect();
    measured.sort_by(|a, b| a.asset.path.cmp(&b.asset.path));

    let mut lossy: Vec<_> =
        measured.iter().filter_map(|it| Some((it.asset.texture.as_ref()?.psnr?, it.task))).collect();
    lossy.sort_by(|a, b| a.0.total_cmp(&b.0));
    let close_ups = lossy.par_iter().take(WORST).filter_map(|(_, task)| {
        let images = surveyor.measure(task, true)?.inspection?.close_ups?;
        Some(CloseUp { path: task.output.to_string(), images })
    });
    PlatformAnalysis {
        name: platform.name.clone(),
        budget: platform.budget.map(|budget| budget.limit.0),
        gpu_bytes: measured.iter().map(|it| it.asset.gpu_bytes).sum(),
        file_bytes: measured.iter().map(|it| it.asset.file_bytes).sum(),
        close_ups: close_ups.collect(),
        advice: advice::about(&measured),
        assets: measured.into_iter().map(|it| it.asset).collect(),
    }
}

struct Surveyor<'a> {
    ledger: &'a Ledger,
    reader: Reader<'a>,
}

impl Surveyor<'_> {
    /// `None` for a task that has never been cooked.
    fn measure<'a>(&self, task: &'a Task, close_ups: bool) -> Option<Measured<'a>> {
        let record = self.ledger.record(&task.output)?;
        let notes = record.made?.notes;
        let recipe = &task.step.method.recipe;
        let kind = match recipe {
            Recipe::Texture(_) => "texture",
            Recipe::Mesh(_) => "mesh",
            Recipe::Atlas { .. } => "atlas",
            Recipe::Copy | Recipe::Relink { .. } | Recipe::Survey { .. } => "file",
        };
        // An atlas's first file is its first page.
        let first = record.files.first().filter(|_| matches!(kind, "texture" | "atlas"));
        let cooked =
            first.and_then(|file| std::fs::read(self.ledger.root.join(file.path)).ok()).unwrap_or_default();
        let desc = Texture::open(&cooked).ok().map(|texture| *texture.desc());
        let extension = paths::split_extension(first.map_or(&task.output, |file| file.path)).1;

        let (mut inspection, mut stores_alpha) = (None, false);
        if let Recipe::Texture(recipe) = recipe
            && let Some(files) = task
                .parts()
                .map(|(_, source, embedded)| self.reader.read(source, embedded))
                .collect::<Option<Vec<_>>>()
        {
            let inputs: Vec<_> = files.iter().map(|bytes| texture::Input { name: "", bytes }).collect();
            inspection = guarded(|| texture::inspect(&inputs, recipe, &cooked, close_ups)).ok();
            stores_alpha = texture::has_alpha_channel(&files[0]);
        }
        let texture = inspection.as_ref().map(|found| TextureFacts {
            size: found.size,
            source_size: found.source_size,
            levels: desc.map_or(1, |desc| desc.levels),
            psnr: Some((found.psnr * 100.0).round() / 100.0).filter(|psnr| psnr.is_finite()),
        });
        let asset = Asset {
            path: task.output.to_string(),
            source: task.name().into(),
            kind: kind.into(),
            format: desc
                .map_or(extension.to_lowercase(), |desc| Format::setting_for(desc.format).to_string()),
            gpu_bytes: notes.gpu_bytes,
            file_bytes: record.files.iter().map(|file| file.digest.size).sum(),
            cook_ms: notes.cook_micros as f64 / 1e3,
            texture,
            mesh: if let Facts::Mesh(mesh) = &notes.facts { Some(mesh.clone()) } else { None },
        };
        let blocks_would_save = if let Facts::Size(cost) = notes.facts { cost.blocks_would_save } else { 0 };
        Some(Measured {
            task,
            asset,
            digest: record.files.last()?.digest,
            desc,
            inspection,
            stores_alpha,
            blocks_would_save,
        })
    }
}
