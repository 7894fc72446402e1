//! The profile and the manifest.

use super::{Kit, ordered};
use crate::resolve::{self, Manifest};
use crate::scan::Profile;

impl Kit {
    pub fn scan(&self) -> Profile {
        let mut profile = self.profile();
        profile.warnings = ordered([profile.warnings, self.settings.findings.clone()].concat());
        profile
    }

    pub fn recommend(&self) -> (Profile, Manifest) {
        let survey = self.survey();
        let case = self.case(&survey);
        let manifest = Manifest::new(&resolve::decide(case), case, self.env.now().to_string(), survey.warnings.clone());
        (survey.profile, manifest)
    }
}
