//! What a case expects of `check-update`: the answers of upstream's webhooks of today and of 2023.

use serde_json::json;
use touchpaper_conformance::cases::Case;

use super::{
    expected::Expected,
    trial::{self, Trial},
};

pub(super) fn complaints(case: &Case, trial: &Trial) -> Vec<String> {
    let policies: [(&str, &[&str]); 2] = [
        ("expected.json", &["--format", "json"]),
        ("expected-2023.json", &["--format", "json", "--policy", "eks-anywhere-2023"]),
    ];
    let mut complaints = Vec::new();
    for (name, flags) in policies {
        let Some(expected) = case.file(name) else { continue };
        let expected: Expected = serde_json::from_str(&expected).unwrap();
        match trial::json(&trial.on_sides("check-update", flags)) {
            Ok(found)
                if found["allowed"] == json!(expected.allowed)
                    && found["forbidden"] == json!(expected.forbidden) => {}
            Ok(found) => complaints.push(format!("{name}: found {found}")),
            Err(complaint) => complaints.push(format!("{name}: {complaint}")),
        }
    }
    complaints
}
