//! With a panic handler of its own and no allocator, this builds only if the runtime uses neither `std` nor `alloc`.

#![no_std]

use hotpot_runtime::{atlas::Atlas, mesh::Model, pack::Pack, texture::Texture};

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[unsafe(no_mangle)]
pub fn loads(pack: &[u8], path: &str, buffer: &mut [u8]) -> bool {
    let entry = Pack::open(pack).ok().and_then(|pack| pack.find(path));
    let Some(Ok(file)) = entry.map(|entry| entry.read_into(buffer)) else { return false };
    Texture::open(file).is_ok() || Model::open(file).is_ok() || Atlas::open(file).is_ok()
}
