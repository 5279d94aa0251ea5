//! The fields that eksctl refuses in a Bottlerocket group.

use touchpaper_core::Fault;
use touchpaper_format::manifest::{Fields, Map, belongs_under};

use crate::{rules::REFUSES, schema::List};

pub(crate) fn check(fields: &mut Fields<'_>, group: Map<'_>, list: List) {
    let known: Vec<_> = list.group.inner().map(|(name, _)| name).collect();
    fields.unknown_with_advice(group, &[&known], Some(&REFUSES), |name| {
        ["settings", "enableAdminContainer"].contains(&name).then(|| belongs_under("bottlerocket"))
    });
    let mut refuse = |field: &str, why: &str, help: &str| {
        if let Some(entry) = group.entry(field) {
            fields.report(
                Fault::at_key(&REFUSES, entry, format!("eksctl refuses `{field}` {why}"))
                    .help(help),
            );
        }
    };
    for field in ["preBootstrapCommands", "overrideBootstrapCommand"] {
        refuse(
            field,
            "for Bottlerocket, which has no shell",
            "use `bottlerocket.settings`, or a bootstrap container",
        );
    }
    if !list.is_managed {
        refuse(
            "kubeletExtraConfig",
            "for Bottlerocket",
            "set the same options under `bottlerocket.settings.kubernetes`",
        );
    } else if group.get("ami").is_some() {
        refuse("releaseVersion", "beside `ami`", "keep one of the two");
        if group.get("maxPodsPerNode").and_then(|pods| pods.as_str()) != Some("0") {
            refuse(
                "maxPodsPerNode",
                "beside `ami` in a managed group",
                "set `max-pods` under `bottlerocket.settings.kubernetes`",
            );
        }
    }
}
