//! Tests of the encoders and decoders, through the crate's interface.

mod bc;
mod every_format;
mod plain;
mod support;
