//! Ansible's playbooks and Galaxy requirements.

use crate::scan::facts::{Fact, Facts, KEY};
use crate::support::tree::Node;

/// A playbook is a list and has no top-level key, so it is reported under this made-up one. A real
/// key of this name is not reported.
pub const PLAYBOOK_KEY: &str = "playbook";

/// A list that holds a play, such as `- {hosts: web, tasks: […]}`.
pub fn read_playbook(document: &Node, out: &mut Facts) {
    if let Some(play) = document.items().iter().find(|item| is_play(item)) {
        out.add(Fact::new(KEY, format!("yaml:{PLAYBOOK_KEY}"), play.at));
    }
}

fn is_play(item: &Node) -> bool {
    if item.has("import_playbook") {
        return true;
    }
    item.has("hosts") && (item.has("tasks") || item.has("roles") || item.has("pre_tasks"))
}

/// `collections: [community.docker]` and `roles: [{name: geerlingguy.nginx}]`.
pub fn read_requirements(document: &Node, out: &mut Facts) {
    for key in ["collections", "roles"] {
        for requirement in document.get(key).items() {
            // A name on Galaxy is `namespace.name`.
            if let Some(name) = requirement.text_or("name")
                && name.contains('.')
            {
                out.add(Fact::new("ansible", name, requirement.at));
            }
        }
    }
}
