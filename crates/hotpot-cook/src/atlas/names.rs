//! The order of sprites, and the animations that their names imply.

use std::collections::BTreeMap;

/// A key that sorts names as people count: `walk2` before `walk10`.
pub fn natural_key(name: &str) -> impl Ord + use<'_> {
    let mut key = Vec::with_capacity(name.len() + 8);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
        if run[0].is_ascii_digit() {
            // A number sorts where digits do, and by its length first.
            key.extend([b'0', digits.len().min(255) as u8]);
        }
        key.extend(digits);
    }
    (key, name)
}

/// The indices of `names`, which are in natural order, for every two or more that differ only in a number
/// at the end.
pub fn animations<'a>(names: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, Vec<usize>> {
    let mut numbered = BTreeMap::<_, Vec<_>>::new();
    for (index, name) in names.enumerate() {
        if let Some((animation, number)) = split_number(name) {
            numbered.entry(animation).or_default().push((number, index));
        }
    }
    numbered.retain(|_, frames| frames.len() > 1);
    let in_order = |mut frames: Vec<(&str, usize)>| {
        frames.sort_by_cached_key(|&(number, _)| natural_key(number));
        frames.into_iter().map(|(_, index)| index).collect()
    };
    numbered.into_iter().map(|(animation, frames)| (animation, in_order(frames))).collect()
}

/// `hero/walk` and `01` for `hero/walk_01.png`, `hero/walk/01.png` and `hero/walk (01).png`.
fn split_number(name: &str) -> Option<(&str, &str)> {
    let stem =
        name.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(name, |parts| parts.0);
    let stem = stem.strip_suffix(')').unwrap_or(stem);
    let shared = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let number = &stem[shared.len()..];
    (!number.is_empty()).then(|| (shared.trim_end_matches(['_', '-', '.', ' ', '(', '/']), number))
}
