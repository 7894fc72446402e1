//! Jupyter notebooks, R Markdown and Quarto. Only their code is read.

use super::python::dependency;
use super::{imports, julia, r};
use crate::scan::facts::{Facts, Usage};
use crate::support::text;
use crate::support::tree::{self, Node, SyntaxError};

/// How the file starts that stands in for a notebook which Git LFS has not fetched.
const LFS_POINTER: &str = "version https://git-lfs";

/// The cell magics whose cell is still Python, unlike that of `%%bash` or `%%writefile`.
const PYTHON_MAGICS: [&str; 4] = ["%%time", "%%capture", "%%prun", "%%px"];

const INSTALLERS: [&str; 4] = ["pip", "pip3", "conda", "mamba"];

/// The options of an installer that take the next word, which is then no package.
const OPTIONS_WITH_VALUE: [&str; 12] = [
    "-r",
    "-c",
    "-e",
    "-f",
    "-i",
    "-n",
    "-t",
    "--channel",
    "--name",
    "--target",
    "--requirement",
    "--only-binary",
];

/// The code cells of an `.ipynb` file, in the language of its kernel.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    if source.trim().is_empty() || source.starts_with(LFS_POINTER) {
        return Ok(());
    }
    let notebook = tree::json(source)?;
    let Some(language) = language(notebook.get("metadata")) else {
        return Ok(());
    };
    out.language = Some(language);
    // Before version 4 of the format, cells lay in worksheets and called their code `input`.
    let sheets = notebook.get("worksheets").items().iter().chain([&notebook]);
    for cell in sheets.flat_map(|sheet| sheet.get("cells").items()) {
        if cell.get("cell_type").text() == Some("code") {
            let key = if cell.has("input") { "input" } else { "source" };
            read_cell(cell.get(key), language, out)?;
        }
    }
    Ok(())
}

/// The id of the kernel's language, if its code can be read. Colab names none, and means Python.
fn language(metadata: &Node) -> Option<&'static str> {
    let name = [
        "kernelspec.language",
        "language_info.name",
        "kernelspec.name",
    ]
    .iter()
    .find_map(|path| metadata.path(path).text());
    match name.unwrap_or("python").to_lowercase().as_str() {
        "r" | "ir" => Some("r"),
        name if name.starts_with("julia") => Some("julia"),
        name if name.contains("py") => Some("python"),
        _ => None,
    }
}

/// A cell's code is one string, or a list of its lines. A fact gets the place of its string.
fn read_cell(code: &Node, language: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let mut joined = String::new();
    let mut starts = Vec::new();
    for (at, part) in code.texts() {
        starts.push((joined.len(), at));
        joined += part;
        if !part.ends_with('\n') {
            joined.push('\n');
        }
    }
    let mut cell = Facts::default();
    // A cell's text may look like a merge conflict, at a line that is not the file's.
    if SyntaxError::conflict(&joined).is_none() {
        read_code(&joined, language, &mut cell)?;
    }
    for mut fact in cell.facts {
        let count = starts.partition_point(|&(start, _)| start <= fact.at);
        fact.at = starts[..count].last().map_or(code.at, |&(_, at)| at);
        out.add(fact);
    }
    Ok(())
}

/// The chunks of R Markdown or Quarto, which start with a line such as "```{r setup}".
pub fn read_chunks(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let mut open_chunk = None;
    for (at, line) in text::lines_with_offsets(source) {
        let Some(fence) = line.trim_start().strip_prefix("```") else {
            continue;
        };
        if let Some((start, language)) = open_chunk.take() {
            let mut chunk = Facts::default();
            read_code(&source[start..at], language, &mut chunk)?;
            for mut fact in chunk.facts {
                fact.at += start;
                out.add(fact);
            }
        } else if let Some(header) = fence.trim_start().strip_prefix('{') {
            let language = header.split([' ', ',', '}']).next().unwrap_or("");
            open_chunk = Some((at + line.len(), language));
        }
    }
    Ok(())
}

fn read_code(code: &str, language: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    match language {
        "python" => read_python(code, out),
        "r" => r::read(code, out),
        "julia" => julia::read_script(code, out),
        _ => Ok(()),
    }
}

fn read_python(code: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    if code.starts_with("%%") && !PYTHON_MAGICS.iter().any(|magic| code.starts_with(magic)) {
        return Ok(());
    }
    for (at, line) in text::lines_with_offsets(code) {
        if let Some(command) = line.trim_start().strip_prefix(['!', '%']) {
            read_install(command, at, out);
        }
    }
    imports::read_python(code, out)
}

/// `pip install -q torch "transformers>=4"`, also after `python -m` or `uv`.
fn read_install(command: &str, at: usize, out: &mut Facts) {
    let mut words = command
        .split_whitespace()
        .skip_while(|word| !INSTALLERS.contains(word))
        .skip_while(|word| *word != "install")
        .skip(1)
        .take_while(|word| !word.starts_with(['#', '&', '|', ';', '>']) && !word.starts_with("2>"));
    while let Some(word) = words.next() {
        if OPTIONS_WITH_VALUE.contains(&word) {
            words.next();
        } else {
            dependency::read_line(word.trim_matches(['"', '\'']), at, Usage::Product, out);
        }
    }
}
