//! `hotpot completions` and `hotpot man`.

use clap::CommandFactory;

use crate::Cli;
use crate::console::{Console, Failure};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "hotpot", &mut script);
    console.print(String::from_utf8_lossy(&script));
    Ok(())
}

/// One page, with a section for each command.
pub fn man(console: &Console) -> Result<(), Failure> {
    let command = Cli::command();
    let mut page = Vec::new();
    let mut render = || {
        clap_mangen::Man::new(command.clone()).render(&mut page)?;
        for subcommand in
            command.get_subcommands().filter(|subcommand| subcommand.get_arguments().count() > 0)
        {
            page.extend(format!(".SH \"HOTPOT {}\"\n", subcommand.get_name().to_uppercase()).bytes());
            let mut options = Vec::new();
            clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
            page.extend(String::from_utf8_lossy(&options).replace(".SH ", ".SS ").bytes());
        }
        std::io::Result::Ok(())
    };
    render().map_err(|error| Failure::Fault(error.to_string()))?;
    console.print(String::from_utf8_lossy(&page));
    Ok(())
}
