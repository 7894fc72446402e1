//! Runs the built binary as a user would, with a cleared environment and a scratch HOME.

#![allow(clippy::disallowed_methods, reason = "tests set up their own files")]

mod add_many;
mod advice;
mod apply;
mod audit;
mod cases;
mod check;
mod client;
mod config;
#[cfg(unix)]
mod confinement;
mod curate;
#[cfg(unix)]
mod dependencies;
#[cfg(unix)]
mod doctor;
mod downloads;
mod eligibility;
mod eval;
mod families;
mod feedback;
mod fetching;
#[cfg(unix)]
mod formats;
mod graph;
mod growth;
mod hints;
mod hooks;
mod init;
mod install;
mod inventory;
mod kept;
mod layering;
mod links;
mod listing;
#[cfg(unix)]
mod manual;
#[cfg(feature = "embeddings")]
mod meaning;
#[cfg(unix)]
mod measure;
mod places;
mod plain_text;
mod plugins;
mod projects;
mod properties;
mod proposals;
mod recommend;
mod remote;
mod repositories;
mod resilience;
mod review;
mod routing;
mod sandbox;
mod search;
mod secrets;
mod serve;
mod served_files;
mod setup;
#[cfg(unix)]
mod sync;
#[cfg(unix)]
mod terminal;
mod tiers;
mod transport;
mod unreadable;
mod vet;
mod why;
mod wiki;
mod window;
mod work;
mod wrong_skill;
