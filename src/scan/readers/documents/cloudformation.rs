//! CloudFormation templates, in YAML or JSON.

use crate::scan::facts::{Fact, Facts, KEY};
use crate::support::tree::Node;

/// `Resources: {Bucket: {Type: "AWS::S3::Bucket"}}`. The key that marks a template is optional, so
/// the first resource of this kind is reported in its place.
pub fn read(document: &Node, out: &mut Facts) {
    for resource in document.get("Resources").values() {
        let resource_type = resource.get("Type");
        if resource_type
            .text()
            .is_some_and(|name| name.starts_with("AWS::"))
        {
            out.add(Fact::new(
                KEY,
                "yaml:AWSTemplateFormatVersion",
                resource_type.at,
            ));
            return;
        }
    }
}
