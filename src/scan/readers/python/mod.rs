//! Python's manifests. An extra of a package is reported like a package, as `package/extra`.

pub mod conda;
pub mod dependency;
pub mod ini;
pub mod pipenv;
pub mod pixi;
pub mod pyproject;
pub mod requirements;
pub mod script;
pub mod setup_py;
