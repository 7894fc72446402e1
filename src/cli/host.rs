//! A host as the value of a flag.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::hosts::Host;

impl ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Host>> = LazyLock::new(|| Host::all().collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
