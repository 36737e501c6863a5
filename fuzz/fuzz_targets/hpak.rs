//! Any bytes as a pack.

#![no_main]

use hotpot_runtime::index::Header;
use hotpot_runtime::pack::{Pack, layout};
use zerocopy::IntoBytes;

fn read(file: &[u8]) {
    let Ok(pack) = Pack::open(file) else { return };
    for entry in pack.entries() {
        pack.find(entry.path());
        assert!(entry.bytes().is_none_or(|bytes| bytes.len() == entry.size()));
        let _ = (entry.verify(), entry.read_into(&mut [0; 1 << 16]));
    }
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    read(file);
    // Again with a true checksum, which a fuzzer would never find.
    if let Some(offset) = file.get(16..18).map(|bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
        && let (Some(body), Some(index)) = (file.get(size_of::<Header>()..), file.get(offset.into()..))
    {
        read(&[Header::new(layout::SIGNATURE, offset.into(), index).as_bytes(), body].concat());
    }
});
