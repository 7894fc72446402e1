//! Runs the built binary as a user would, with a cleared environment and a scratch HOME.

mod cases;
mod config;
mod inventory;
mod layering;
mod recommend;
mod sandbox;
mod why;
mod wiki;
