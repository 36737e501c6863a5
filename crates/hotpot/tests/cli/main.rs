//! The real program, run in a temporary folder.

mod support;
mod texture;
