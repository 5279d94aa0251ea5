//! What only kustomize refuses.

use touchpaper_core::{Rule, Stage};

macro_rules! kustomization {
    ($field:literal) => {
        concat!(
            "configMapGenerator:\n  - name: nodes\n    ",
            $field,
            "literals:\n      - |\n        user-data.toml=[settings.kubernetes]\n        max-pods = 58\n"
        )
    };
}

pub(crate) static KUSTOMIZE_FAILS: Rule = Rule::error(
    "kustomize-fails",
    Stage::Delivery,
    "kustomize cannot build this overlay, so none of it is deployed. A path may lead nowhere, a patch \
     may match no object, or two objects may have one name. It is reported only for a build that has \
     Bottlerocket nodes or settings.",
)
.examples(kustomization!("behavior: merge\n    "), kustomization!(""))
.in_file("kustomization.yaml");
