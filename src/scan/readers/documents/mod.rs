//! YAML and JSON files that only their contents identify: Kubernetes manifests, Ansible playbooks,
//! API descriptions, cloud templates, conda environments, and Compose files under other names.
//!
//! Top-level keys are reported as `yaml:key` in either format, so that one rule matches both.

mod ansible;
mod cloudformation;
mod json;
mod kubernetes;
mod yaml;

pub use self::json::{is_promising_name as is_promising_json_name, read as read_json};
pub use self::yaml::{read as read_yaml, read_environment};
