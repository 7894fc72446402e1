//! One change to a file of someone else, as a value that can be shown, made and taken back.

pub mod contents;
pub mod document;
