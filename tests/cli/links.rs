//! Every relative link in the README and in `docs/` leads to a file, and to a heading in it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::sandbox::{files, project};

fn docs() -> Vec<PathBuf> {
    let mut pages = Vec::new();
    for (path, _) in files(&project().join("docs")) {
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
}

/// The targets of a page's links and images.
fn links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut links = Vec::new();
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
            links.push(dest_url.into_string());
        }
    }
    links
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut anchors = BTreeSet::new();
    let mut title = String::new();
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => title.clear(),
            Event::Text(part) | Event::Code(part) => title += &part,
            Event::End(TagEnd::Heading(_)) => {
                let mut first = title.to_lowercase().replace(' ', "-");
                first.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
                let mut anchor = first.clone();
                let mut repeats = 0;
                while !anchors.insert(anchor) {
                    repeats += 1;
                    anchor = format!("{first}-{repeats}");
                }
            }
            _ => {}
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() {
        page.to_owned()
    } else {
        page.parent().unwrap().join(file)
    };
    target.exists() && (anchor.is_empty() || anchors(&target).contains(anchor))
}

#[test]
fn every_relative_link_leads_somewhere() {
    let mut dead = Vec::new();
    for page in docs().into_iter().chain([project().join("README.md")]) {
        for link in links(&page) {
            if !link.contains("://") && !leads_somewhere(&page, &link) {
                let name = page.strip_prefix(project()).unwrap().display();
                dead.push(format!("{name}: {link}"));
            }
        }
    }
    assert_eq!(dead, [""; 0]);
}

#[test]
fn the_readme_links_to_every_page_of_the_docs() {
    let links = links(&project().join("README.md"));
    let linked: Vec<PathBuf> = links.iter().map(|link| project().join(link)).collect();
    let mut unlisted = docs();
    unlisted.retain(|page| !linked.contains(page));
    assert!(unlisted.is_empty(), "{unlisted:?}");
}
