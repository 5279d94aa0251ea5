//! The keys of `settings.kubernetes` that Karpenter reads more narrowly than a node, or that the model will not see.

use touchpaper_core::{Data, Entry, Fault, Inline, Sources, Value};

use crate::rules::REFUSES;

/// The faults that keep Karpenter from decoding the `value` of `key`.
pub(crate) fn check(sources: &Sources, key: &str, value: &Value<'_>) -> Vec<Fault> {
    let is_string = |value: &Value<'_>| value.as_text().is_some();
    let is_open = |value: &Value<'_>| matches!(value.data(), Data::Unknown);
    let values = value.as_table().map(|table| table.iter().map(Entry::value));
    let (wanted, wrong): (&str, Vec<&Value<'_>>) = match key {
        "cluster-dns-ip"
        | "image-gc-high-threshold-percent"
        | "image-gc-low-threshold-percent"
        | "cluster-name"
        | "api-server"
        | "cluster-certificate" => {
            ("a string", Vec::from_iter((!is_string(value)).then_some(value)))
        }
        "max-pods" => (
            "an integer",
            Vec::from_iter((value.as_integer().is_none() && !is_open(value)).then_some(value)),
        ),
        "node-taints" => {
            let is_list = |taints: &&Value<'_>| {
                is_open(taints) || taints.as_list().is_some_and(|items| items.iter().all(is_string))
            };
            (
                "a list of strings for each key",
                values.map_or(Vec::from_iter((!is_open(value)).then_some(value)), |all| {
                    all.filter(|taints| !is_list(taints)).collect()
                }),
            )
        }
        _ => return Vec::new(),
    };
    let refuse = |value: &Value<'_>| {
        let message = format!(
            "Karpenter can decode `settings.kubernetes.{key}` only as {wanted}, so it launches nothing"
        );
        let fault = Fault::new(&REFUSES, value.span(), message);
        match (respell(sources, key, value), key) {
            (Some(text), _) => fault.help(format!("write `{text}`")).replace_with(text),
            (None, "cluster-dns-ip") => {
                fault.help("give one address, as a string in `spec.kubelet.clusterDNS`")
            }
            (None, _) => fault.help(format!("write it as {wanted}")),
        }
    };
    wrong.into_iter().map(refuse).collect()
}

/// The same value in the spelling that Karpenter takes.
fn respell(sources: &Sources, key: &str, value: &Value<'_>) -> Option<String> {
    let respelled = match (key, value.data()) {
        ("max-pods", Data::String(text)) => Value::from(text.parse::<i64>().ok()?),
        ("node-taints", Data::String(_)) => Value::list([value.borrowed()]),
        ("cluster-dns-ip", Data::List(items))
            if items.len() == 1 && items[0].as_str().is_some() =>
        {
            items[0].borrowed()
        }
        (_, Data::Integer(percent)) if key.starts_with("image-gc") => percent.to_string().into(),
        _ => return None,
    };
    // A comment inside a list would be lost with it.
    sources
        .text_at(value.span())
        .filter(|written| !written.contains('#'))
        .map(|_| Inline(&respelled).to_string())
}
