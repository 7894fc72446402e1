//! The profile on screen.

use std::collections::BTreeMap;

use super::Lists;
use crate::cli::ui::{BOLD, DIM, PLAIN, Screen, WIDTH, fold};
use crate::scan::{Detection, Profile};
use crate::support::text;
use crate::technology::Tier;

// The widths that are left for each folded list, beside the other columns of its row.
const PACKAGES_WIDTH: usize = 30;
const SET_ASIDE_WIDTH: usize = WIDTH - 30;
pub const SUMMARY_WIDTH: usize = WIDTH - 24;
pub const NARROW_SUMMARY_WIDTH: usize = 58;

/// Every technology with its evidence, by category.
pub fn draw(screen: &mut Screen<'_>, profile: &Profile, lists: Lists) {
    draw_title(screen, profile);
    draw_technologies(screen, profile, lists);
    if profile
        .technologies
        .iter()
        .any(|detection| detection.primary)
    {
        screen.line(&[(DIM, "  * primary")]);
    }
    if !profile.kinds.is_empty() {
        screen.heading(BOLD, "Kind of project", "");
        let kinds = profile.kinds.iter();
        screen.table(
            [BOLD, PLAIN],
            kinds.map(|kind| [kind.name.to_owned(), kind.evidence.clone()]),
        );
    }
    if !profile.set_aside.is_empty() {
        draw_set_aside(screen, profile, lists);
    }
    screen.next(&[("scan --recommend", "the helpers that fit this stack")]);
}

/// The names of the technologies in three rows, to stand above the manifest.
pub fn draw_summary(screen: &mut Screen<'_>, profile: &Profile, width: usize) {
    let mut primary = Vec::new();
    let mut others = Vec::new();
    let mut tools = Vec::new();
    for detection in &profile.technologies {
        if detection.primary {
            primary.push(&detection.name);
        } else if detection.tier == Tier::Tool {
            tools.push(&detection.name);
        } else {
            others.push(&detection.name);
        }
    }
    draw_title(screen, profile);
    screen.facts([
        ("primary", fold(&primary, width)),
        ("also", fold(&others, width)),
        ("tools", fold(&tools, width)),
    ]);
}

fn draw_title(screen: &mut Screen<'_>, profile: &Profile) {
    let name = profile.repo_path.rsplit(['/', '\\']).next().unwrap_or("");
    let mut remark = match profile.technologies.len() {
        0 => "no technology found".to_owned(),
        1 => "1 technology".to_owned(),
        many => format!("{many} technologies"),
    };
    if profile.truncated {
        remark += ", from a partial scan";
    }
    screen.heading(BOLD, &format!("Stack of {name}"), &remark);
}

fn draw_technologies(screen: &mut Screen<'_>, profile: &Profile, lists: Lists) {
    let mut detections: Vec<&Detection> = profile.technologies.iter().collect();
    detections.sort_by_key(|detection| detection.category);
    let is_monorepo = detections
        .iter()
        .flat_map(|detection| &detection.packages)
        .any(|package| package != ".");

    let mut rows = Vec::new();
    for group in detections.chunk_by(|a, b| a.category == b.category) {
        for (place, detection) in group.iter().enumerate() {
            let category = if place == 0 {
                text::label(&detection.category)
            } else {
                String::new()
            };
            let star = if detection.primary { " *" } else { "" };
            let packages = if is_monorepo && detection.packages != ["."] {
                format!(
                    "in {}",
                    fold(&detection.packages, lists.limit(PACKAGES_WIDTH))
                )
            } else {
                String::new()
            };
            rows.push([
                category,
                format!("{}{star}", detection.name),
                detection.version.clone().unwrap_or_default(),
                detection
                    .evidence
                    .first()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
                packages,
            ]);
        }
    }
    screen.table([DIM, BOLD, PLAIN, PLAIN, DIM], rows);
}

/// The folders that were not read as the product's own, by role.
fn draw_set_aside(screen: &mut Screen<'_>, profile: &Profile, lists: Lists) {
    let mut by_role: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for folder in &profile.set_aside {
        by_role.entry(folder.role).or_default().push(&folder.path);
    }
    let width = lists.limit(SET_ASIDE_WIDTH);
    let rows = by_role
        .iter()
        .map(|(role, paths)| [text::label(role), fold(paths, width)]);
    screen.heading(BOLD, "Set aside", "");
    screen.table([DIM, PLAIN], rows);
}
