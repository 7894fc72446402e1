//! Runs the built binary as a user would, with a cleared environment and a scratch HOME.

mod cases;
mod client;
mod config;
mod inventory;
mod layering;
mod recommend;
mod sandbox;
mod search;
mod serve;
mod transport;
mod why;
mod wiki;
