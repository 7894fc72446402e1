//! The build and package files of C and C++. Their packages share one namespace, `cpp`.

pub mod cmake;
pub mod conan;
pub mod meson;
pub mod vcpkg;
