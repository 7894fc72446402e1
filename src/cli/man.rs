//! `kitroute man`.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;

/// Writes one page, with a section for each command.
pub fn write(root: &Command, out: &mut Vec<u8>) -> io::Result<()> {
    let page = Man::new(root.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for command in root.get_subcommands() {
        write_section(command.get_name(), command, out)?;
        for inner in command.get_subcommands() {
            write_section(
                &format!("{} {}", command.get_name(), inner.get_name()),
                inner,
                out,
            )?;
        }
    }
    Ok(())
}

/// A command's description and options, under one heading in place of their own two.
fn write_section(name: &str, command: &Command, out: &mut Vec<u8>) -> io::Result<()> {
    let page = Man::new(command.clone().disable_help_flag(true));
    let mut body = Vec::new();
    page.render_description_section(&mut body)?;
    page.render_options_section(&mut body)?;
    writeln!(out, ".SH \"kitroute {name}\"")?;
    for line in body.split_inclusive(|&byte| byte == b'\n') {
        if !line.starts_with(b".SH") {
            out.write_all(line)?;
        }
    }
    Ok(())
}
