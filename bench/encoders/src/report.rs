//! The results as a Markdown table.

use crate::race::{Results, Score};
use crate::row::{Quality, Row};

pub const HEADER: &str = "Speeds are in Mpx/s: native, then held to AVX2.\n\n\
    | Row | Images | Speed | dB | Peer | Ratio | Target | Result |\n|---|---|---|---|---|---|---|---|";

pub fn line(row: &Row, folder: &str, results: &Results) -> String {
    let Results { ours, ref peers, has_avx2 } = *results;
    let both = |native: String, avx2: String| if has_avx2 { format!("{native} / {avx2}") } else { native };
    let speeds = |score: &Score| both(figure(score.native), figure(score.avx2));
    let described = row.peers.iter().zip(peers).map(|(peer, score)| {
        let speed = if peer.avx2.is_some() { speeds(score) } else { figure(score.native) };
        format!("{} {speed}{}", peer.name, score.quality.map_or(String::new(), |db| format!(" at {db:.2}")))
    });

    let quality = ours.quality.unwrap_or_default();
    let peer_quality = peers.first().and_then(|peer| peer.quality);
    let least_quality = match row.quality {
        Quality::Photo(least) if folder == "photo" => Some(least),
        Quality::Photo(_) => peer_quality.map(|db| db - 0.1),
        Quality::Peer => peer_quality,
        Quality::Any => None,
    };
    let ratios = peers.first().map(|peer| [ours.native / peer.native, ours.avx2 / peer.avx2]);
    let target = [ratios.map(|_| format!("{}x", row.speedup)), least_quality.map(|db| format!("{db:.2} dB"))];
    let misses = [
        least_quality.is_some_and(|least| quality < least).then_some("quality"),
        ratios.is_some_and(|[native, _]| native < row.speedup).then_some("speed"),
        ratios.is_some_and(|[_, avx2]| has_avx2 && avx2 < row.speedup).then_some("AVX2 speed"),
    ];
    let misses: Vec<_> = misses.into_iter().flatten().collect();

    let cells = [
        row.name(),
        folder.to_owned(),
        speeds(&ours),
        format!("{quality:.2}"),
        described.collect::<Vec<_>>().join("; "),
        ratios.map_or(String::new(), |[native, avx2]| both(figure(native) + "x", figure(avx2) + "x")),
        target.into_iter().flatten().collect::<Vec<_>>().join(", "),
        if misses.is_empty() { "met".to_owned() } else { format!("**missed**: {}", misses.join(", ")) },
    ];
    format!("| {} |", cells.join(" | "))
}

/// To about three digits.
fn figure(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 100.0) + usize::from(value < 10.0))
}
