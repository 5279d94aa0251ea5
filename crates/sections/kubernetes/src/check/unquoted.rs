//! Strings that the node's template puts into kubelet's YAML without quotes.

use touchpaper_core::{Fault, Review, Rule, Shown, Stage, Value};
use touchpaper_syntax::scalar::typed_1_1;

pub(super) static UNQUOTED_IN_YAML: Rule = Rule::error(
    "unquoted-in-kubelet-config",
    Stage::Node,
    "The node writes this string into kubelet's YAML without quotes, where it becomes a number, a \
     boolean or a mapping. kubelet then cannot read its configuration.",
)
.examples(
    "[settings.kubernetes]\nreserved-cpus = \"0\"\n",
    "[settings.kubernetes]\nreserved-cpus = \"0-0\"\n",
);

pub(super) fn check(review: &mut Review<'_>, _: &Value<'_>, key: &str, value: &Value<'_>) {
    let help: fn(&str) -> String = match key {
        "reserved-cpus" => |cpu| format!("write it as a range: \"{cpu}-{cpu}\""),
        "container-log-max-size" => |_| "give it a unit, as in \"10Mi\"".into(),
        "provider-id" => |_| "write it as `PROVIDER://NAME`".into(),
        "cluster-domain" => |_| "use a domain with a dot in it, such as \"cluster.local\"".into(),
        "cluster-dns-ip" => |address| format!("write \"{address}0\""),
        _ => return,
    };
    for item in value.items() {
        if let Some(text) = item.as_str().filter(|text| !stays_a_string(text)) {
            let message = format!(
                "{} goes into kubelet's YAML unquoted and is no string there, so kubelet cannot start",
                Shown(text)
            );
            review.report(Fault::at(&UNQUOTED_IN_YAML, item, message).help(help(text)));
        }
    }
}

fn stays_a_string(text: &str) -> bool {
    let is_syntax = text.ends_with(':')
        || text.contains(": ")
        || text.starts_with(['*', '[', '{', ',', '@', '%']);
    !is_syntax && typed_1_1(text).is_none()
}
