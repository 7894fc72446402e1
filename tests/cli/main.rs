//! Runs the built binary as a user would, with a cleared environment and a scratch HOME.

mod apply;
mod audit;
mod cases;
mod check;
mod client;
mod config;
mod curate;
mod feedback;
mod formats;
mod hooks;
mod install;
mod inventory;
mod layering;
mod properties;
mod proposals;
mod recommend;
mod remote;
mod resilience;
mod sandbox;
mod search;
mod serve;
mod transport;
mod vet;
mod why;
mod wiki;
mod window;
