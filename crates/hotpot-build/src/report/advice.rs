//! Waste that a small change would remove.

use std::collections::HashMap;

use hotpot_runtime::PixelFormat;

use super::Advice;
use super::gather::Measured;

pub(super) fn about(assets: &[Measured<'_>]) -> Vec<Advice> {
    let mut advice = Vec::new();
    let mut firsts = HashMap::new();
    for measured in assets.iter().filter(|measured| measured.asset.gpu_bytes > 0) {
        let asset = &measured.asset;
        let mut add = |kind: &str, saves_bytes, message: String| {
            advice.push(Advice { kind: kind.into(), path: asset.path.clone(), message, saves_bytes });
        };
        let first = *firsts.entry(measured.digest).or_insert(&asset.source);
        if *first != asset.source {
            add(
                "duplicate",
                asset.gpu_bytes,
                format!("A duplicate of {first}. Use that one, and delete this one or set skip = true."),
            );
            continue;
        }
        if measured.blocks_would_save > 0 {
            let message = "Not compressed, as its size is not whole blocks. If the game does not measure it in \
                           texels, set resize = \"blocks\".";
            add("not-whole-blocks", measured.blocks_would_save, message.into());
        }
        let Some(found) = &measured.inspection else { continue };
        let ([width, height], [source_width, source_height]) = (found.size, found.source_size);
        let texels = |[width, height]: [u32; 2]| f64::from(width) * f64::from(height);
        let shrunk_to = |size| (asset.gpu_bytes as f64 * (1.0 - texels(size) / texels(found.size))) as u64;
        if found.solid && texels(found.size) > 16.0 {
            add(
                "solid-color",
                shrunk_to([4, 4]),
                "One solid colour. Set max-size = 4, or use a constant in the material.".into(),
            );
        } else if found.enlarged && width > source_width / 2 {
            let half = source_width.max(source_height) / 2;
            let message = format!(
                "Looks upscaled: it has no detail that half its size would lose. Set max-size = {half}."
            );
            add("upscaled", shrunk_to([source_width / 2, source_height / 2]), message);
        } else if texels(found.size) > 1.25 * texels(found.source_size).max(64.0) {
            let message = format!(
                "Upscaled from {source_width}×{source_height} to {width}×{height}, which adds no detail. \
                 Remove resize, or draw it at a size that the platform takes."
            );
            add("upscaled", shrunk_to(found.source_size), message);
        }
        if found.opaque && measured.stores_alpha {
            use PixelFormat::{Bc2, Bc3, Etc2Rgba};
            let (saves, fix) = match measured.desc.map(|desc| desc.format) {
                Some(Bc2 | Bc3 | Etc2Rgba) => {
                    (asset.gpu_bytes / 2, "Set format = \"auto\", which takes a format of half the size")
                }
                _ => (0, "Save the source without alpha, or export it again if it should have some"),
            };
            add("opaque-alpha", saves, format!("Its alpha channel is all opaque. {fix}."));
        }
    }
    advice.sort_by_key(|advice| std::cmp::Reverse(advice.saves_bytes));
    advice
}
