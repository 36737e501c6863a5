//! `hotpot schema`.

use crate::console::{Console, Failure};

pub fn run(console: &Console) -> Result<(), Failure> {
    console.print(format_args!("{:#}", hotpot_build::schema()));
    Ok(())
}
