//! What BC7 and BC6H share: shapes that cut a block into subsets, and a line through each subset.
//!
//! Both formats are defined in the "BPTC" chapter of the Khronos Data Format Specification.

pub mod decode;
pub mod indices;
pub mod shapes;
pub mod subset;
