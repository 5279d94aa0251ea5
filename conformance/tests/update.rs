//! Each folder of `cases/update` holds two manifests and the answer of upstream's webhook.

use serde_json::{Value, json};
use touchpaper_conformance::cases::{Case, check_all, read};
use touchpaper_policy::{Manifest, Policy};

#[test]
fn every_case_gets_the_verdict_of_todays_webhook() {
    assert_verdicts(Policy::DEFAULT, "expected.json");
}

#[test]
fn every_v1beta1_case_gets_the_verdict_of_the_2023_webhook() {
    assert_verdicts("eks-anywhere-2023", "expected-2023.json");
}

fn assert_verdicts(policy: &str, expectation: &str) {
    let policy = Policy::built_in(policy).expect("a built-in policy");
    let cases = Case::all("update").filter(|case| case.0.join(expectation).exists());
    check_all(cases, |Case(folder)| {
        let [old, new, expected] =
            ["old.yaml", "new.yaml", expectation].map(|name| read(&folder.join(name)));
        let verdict =
            policy.check(Manifest::new("old.yaml", &old), Manifest::new("new.yaml", &new));
        let verdict = verdict.map_err(|error| format!("{}: {error}", folder.display()))?;
        let actual = json!({"allowed": verdict.is_allowed(), "forbidden": verdict.forbidden()});
        let agrees = actual == serde_json::from_str::<Value>(&expected).expect("JSON");
        if agrees { Ok(()) } else { Err(format!("{}: {actual}", folder.display())) }
    });
}
