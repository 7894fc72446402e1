//! Compose files.

use super::image;
use crate::scan::facts::Facts;
use crate::scan::readers::dotenv;
use crate::support::tree::{self, Node, SyntaxError};

/// Of a YAML file's name: `docker-compose.dev.yml`, `compose.yaml` or `db.compose.yml`.
pub fn is_file_name(name: &str) -> bool {
    name.starts_with("docker-compose") || name.starts_with("compose.") || name.contains(".compose.")
}

/// Whether a YAML document has a service with an image, which makes it a Compose file by any name.
pub fn has_images(document: &Node) -> bool {
    document
        .get("services")
        .values()
        .any(|service| service.has("image"))
}

/// The services of each document in the file.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for document in tree::yaml_documents(source)? {
        read_services(&document, out);
    }
    Ok(())
}

/// `services: {db: {image: "postgres:16", environment: {POSTGRES_DB: app}}}`.
pub fn read_services(document: &Node, out: &mut Facts) {
    for service in document.get("services").values() {
        // With `build`, `image` is only the name that the project gives to what it builds.
        if !service.has("build") {
            image::read(service.get("image"), out);
        }
        dotenv::read_variables(service.get("environment"), out);
    }
}
