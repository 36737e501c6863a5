//! PVRTC, which has a quality to reach and no peer.

use hotpot_codec::Effort::{Balanced, Best, Fast};
use hotpot_runtime::PixelFormat::*;

use crate::row::{Quality, Row};

pub fn rows() -> Vec<Row> {
    let row = |format, effort, quality| Row {
        crop: |side| 1 << side.ilog2(),
        ..Row::new(format, effort, quality, 1.0, &[])
    };
    let mut rows = Vec::from([Fast, Balanced, Best].map(|effort| row(Pvrtc4, effort, Quality::Photo(30.0))));
    rows.push(row(Pvrtc2, Balanced, Quality::Any));
    rows
}
