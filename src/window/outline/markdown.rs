//! Outlines Markdown: its headings, each with the line range of the text below it.

use crate::support::{markdown, text};

pub fn outline(source: &str) -> String {
    let headings = markdown::headings(source);
    let line_starts: Vec<usize> = text::lines_with_offsets(source)
        .map(|(offset, _)| offset)
        .collect();

    let mut outline = String::new();
    for (index, heading) in headings.iter().enumerate() {
        outline += source[heading.clone()].trim_end();
        outline.push('\n');

        let next_heading = headings.get(index + 1);
        let section_end = next_heading.map_or(source.len(), |next| next.start);
        let section = source.get(heading.end..section_end).unwrap_or("");
        if !section.trim().is_empty() {
            let first = line_starts.partition_point(|&start| start < heading.end) + 1;
            let last = line_starts.partition_point(|&start| start < section_end);
            outline += &format!("<!-- L{first}-{last} -->\n");
        }
    }
    outline
}
