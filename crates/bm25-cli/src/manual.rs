//! Shell completions and the manual page, made from the definition of the command line.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::args::Arguments;
use crate::failure::{Failure, Result};
use crate::out::Out;

pub(crate) fn completions(shell: clap_complete::Shell, out: &mut Out) -> Result {
    // The generator panics when a write fails, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "bm25", &mut script);
    out.text(&String::from_utf8_lossy(&script))
}

pub(crate) fn man(out: &mut Out) -> Result {
    let mut page = Vec::new();
    render(&mut page).map_err(Failure::Output)?;
    out.text(&String::from_utf8_lossy(&page))
}

/// One page, with a section for each command.
fn render(page: &mut Vec<u8>) -> io::Result<()> {
    let mut command = Arguments::command().disable_help_subcommand(true);
    let man = Man::new(command.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    let overview = command.get_after_help().map(ToString::to_string);
    section("OVERVIEW", &overview.unwrap_or_default(), page)?;
    for subcommand in command.get_subcommands_mut() {
        let name = format!("bm25 {}", subcommand.get_name());
        let help = subcommand
            .clone()
            .bin_name(&name)
            .term_width(72)
            .render_long_help();
        section(&name.to_uppercase(), &help.to_string(), page)?;
    }
    Ok(())
}

fn section(title: &str, text: &str, page: &mut impl Write) -> io::Result<()> {
    let mut roff = Roff::new();
    roff.control("SH", [title]).control("nf", []);
    for line in text.lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []).to_writer(page)
}
