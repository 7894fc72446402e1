//! Helm charts.

use crate::scan::facts::{Fact, Facts};
use crate::support::tree::{self, Node, SyntaxError};

/// Chart.yaml, of which only the subcharts are reported.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read_subcharts(&tree::yaml(source)?, out);
    Ok(())
}

/// Whether a YAML document of any name lists dependencies that come from a chart repository.
pub fn has_subcharts(document: &Node) -> bool {
    let dependencies = document.get("dependencies").items();
    dependencies
        .iter()
        .any(|dependency| dependency.has("repository"))
}

/// `dependencies: [{name: postgresql, repository: "oci://…"}]`.
pub fn read_subcharts(chart: &Node, out: &mut Facts) {
    for dependency in chart.get("dependencies").items() {
        let name = dependency.get("name");
        if let Some(text) = name.text() {
            out.add(Fact::new("helm", text, name.at));
        }
    }
}
