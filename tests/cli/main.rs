//! Runs the built binary as a user would, with a cleared environment and a scratch HOME.

mod apply;
mod cases;
mod check;
mod client;
mod config;
mod hooks;
mod inventory;
mod layering;
mod recommend;
mod sandbox;
mod search;
mod serve;
mod transport;
mod why;
mod wiki;
