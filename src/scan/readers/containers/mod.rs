//! Dockerfiles, Compose files and Helm charts, and the references to images that they hold.

pub mod compose;
pub mod dockerfile;
pub mod helm;
pub mod image;
