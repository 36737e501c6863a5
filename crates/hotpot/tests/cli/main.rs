//! The real program, run in a temporary folder.

mod atlas;
mod support;
mod texture;
