//! Maven coordinates, by which every JVM build tool names a package.

use crate::scan::facts::Fact;

/// The fact for an artifact, named `group:artifact`.
pub fn artifact(group: &str, artifact: &str, at: usize) -> Fact {
    Fact::new("maven", format!("{group}:{artifact}"), at)
}

/// `com.squareup.okhttp3:okhttp`, with or without a version such as `:4.12.0`. None for other text.
pub fn parse(text: &str, at: usize) -> Option<Fact> {
    let mut parts = text.split(':');
    let group = parts.next()?;
    let name = without_scala_version(parts.next()?);
    if !is_name(group) || !is_name(name) {
        return None;
    }
    Some(artifact(group, name, at).with_version(parts.next()))
}

fn is_name(part: &str) -> bool {
    !part.is_empty()
        && part
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

/// `spark-core` of `spark-core_2.13` or `spark-core_${scala.version}`.
pub fn without_scala_version(artifact: &str) -> &str {
    match artifact.split_once('_') {
        Some((name, suffix)) if suffix.starts_with(['2', '3', '$']) => name,
        _ => artifact,
    }
}
