//! The build files of the JVM's languages. All name a package as Maven does: `group:artifact`.

pub mod clojure;
pub mod coordinates;
pub mod gradle;
pub mod gradle_catalog;
pub mod gradle_constants;
pub mod maven;
pub mod sbt;
