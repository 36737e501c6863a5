//! Android's nine-patch images: `NAME.9.png`, with a border of markers for the part that stretches.

use image::{RgbaImage, imageops};

const MARKER: [u8; 4] = [0, 0, 0, 255];

/// A nine-patch without its markers.
pub struct NinePatch {
    pub image: RgbaImage,
    /// The texels that do not stretch: on the left, at the top, on the right and at the bottom.
    pub borders: [u32; 4],
    /// Whether an axis has several stretchable runs, which a sprite sheet cannot express.
    pub has_gaps: bool,
}

/// Whether a file is named as a nine-patch.
pub fn has_nine_patch_name(path: &str) -> bool {
    path.len().checked_sub(6).is_some_and(|at| path.as_bytes()[at..].eq_ignore_ascii_case(b".9.png"))
}

impl NinePatch {
    /// `None` if the border is not one of markers, as in the ninth frame of an animation.
    pub fn of(image: &RgbaImage) -> Option<Self> {
        let [right, bottom] =
            [image.width(), image.height()].map(|side| side.checked_sub(1).filter(|&last| last >= 2));
        let (right, bottom) = (right?, bottom?);
        // Old files have white for clear, and red marks the optical bounds.
        let is_legal =
            |x, y| matches!(image[(x, y)].0, [.., 0] | MARKER | [255, 255, 255, 255] | [255, 0, 0, 255]);
        let has_border = (0..=right).all(|x| is_legal(x, 0) && is_legal(x, bottom))
            && (0..=bottom).all(|y| is_legal(0, y) && is_legal(right, y))
            && image[(0, 0)].0 != MARKER;
        let across = Vec::from_iter((1..right).map(|x| image[(x, 0)].0 == MARKER));
        let down = Vec::from_iter((1..bottom).map(|y| image[(0, y)].0 == MARKER));
        let fixed = |marks: &[bool]| {
            let (first, last) = (marks.iter().position(|&mark| mark)?, marks.iter().rposition(|&mark| mark)?);
            Some(([first as u32, (marks.len() - 1 - last) as u32], marks[first..last].contains(&false)))
        };
        let ((across, gaps_across), (down, gaps_down)) =
            fixed(&across).zip(fixed(&down)).filter(|_| has_border)?;
        Some(Self {
            image: imageops::crop_imm(image, 1, 1, right - 1, bottom - 1).to_image(),
            borders: [across[0], down[0], across[1], down[1]],
            has_gaps: gaps_across || gaps_down,
        })
    }
}
