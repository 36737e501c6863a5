//! What has been computed from images, by their content. A kit of models often shares one set of maps,
//! which is then decoded once and not once for each model.
//!
//! No thread waits for another's answer: decoding runs on the pool, where the waiting thread may be needed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use hotpot_cook::mesh::ImageTraits;

use crate::{Digest, locked};

/// How many bytes of derived images are kept.
const ROOM: usize = 128 << 20;

/// A derivation's key, the digests of its inputs, and its result.
type Derived = (String, Vec<Digest>, Vec<u8>);

static TRAITS: Mutex<BTreeMap<(Digest, bool), Option<ImageTraits>>> = Mutex::new(BTreeMap::new());
/// The latest first.
static DERIVED: Mutex<VecDeque<Derived>> = Mutex::new(VecDeque::new());

/// [`ImageTraits::of`] the file with this digest, which `read` gives.
pub fn traits(digest: Digest, alpha_only: bool, read: impl Fn() -> Option<Vec<u8>>) -> Option<ImageTraits> {
    if let Some(&known) = locked(&TRAITS).get(&(digest, alpha_only)) {
        return known;
    }
    let bytes = read()?;
    let traits = ImageTraits::of(&bytes, alpha_only);
    // The file may have been saved again since it was hashed.
    let digest = Digest::of(&bytes);
    locked(&TRAITS).insert((digest, alpha_only), traits);
    traits
}

/// What `derive` gives for this key and these inputs. A new result is kept if it then `is_sound`.
pub fn derived(
    key: &str,
    inputs: &[Digest],
    derive: impl Fn() -> Option<Vec<u8>>,
    is_sound: impl Fn() -> bool,
) -> Option<Vec<u8>> {
    if let Some((.., image)) = locked(&DERIVED).iter().find(|known| known.0 == key && known.1 == inputs) {
        return Some(image.clone());
    }
    let image = derive()?;
    if is_sound() {
        let mut known = locked(&DERIVED);
        known.push_front((key.into(), inputs.into(), image.clone()));
        let mut room = ROOM;
        let fitting = known.iter().take_while(|(key, _, image)| {
            room = room.saturating_sub(key.len() + image.len());
            room > 0
        });
        let count = fitting.count().clamp(1, 256);
        known.truncate(count);
    }
    Some(image)
}
