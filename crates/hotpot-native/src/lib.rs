//! The C and C++ libraries that hotpot uses, compiled to give the same bytes on every CPU.
//!
//! The crates that bind these libraries let the compiler fuse floating-point operations, and `ctt-astcenc`
//! also turns off astcenc's invariance. So this crate compiles their sources again. astcenc has its interface
//! here. meshoptimizer and ufbx are still called through their own crates, and linking this one replaces
//! the code behind those wherever it might be fused.

#[cfg(feature = "astc")]
pub mod astcenc;

// Using them is what puts their code after ours on the linker's command line.
#[cfg(feature = "meshes")]
use {meshopt as _, ufbx as _};
