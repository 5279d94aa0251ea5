//! What a control asks of each setting, and whether a node has that.

use touchpaper_core::{Effective, EffectiveValue, Value, defaults::Outcome, dotted};

use super::controls::{Test, Unset};

/// One value that a control looks at.
pub(super) struct Demand<'e> {
    pub(super) found: EffectiveValue<'e>,
    /// `None` if an unknown decides it.
    pub(super) is_met: Option<bool>,
    /// The table that it lies in, and the line of TOML that mends it there.
    pub(super) table: String,
    pub(super) mending: String,
    /// What must be done before that line is safe.
    pub(super) precondition: Option<&'static str>,
}

impl<'e> Demand<'e> {
    /// The value at `keys` must be one that `passes`, as `wanted` does. `None` stands for unset.
    fn new(
        node: &Effective<'e>,
        keys: &[&str],
        wanted: &str,
        passes: impl Fn(Option<&Value<'_>>) -> bool,
    ) -> Self {
        let on_image = |image: &_| match node.on_image(*image).get(keys).outcome {
            Outcome::Known(value) => Some(passes(Some(&value))),
            Outcome::Unset => Some(passes(None)),
            Outcome::Described(_) | Outcome::Unknown(_) => None,
        };
        let mut each = node.images().iter().map(on_image);
        let first = each.next().flatten();
        let found = node.get(keys);
        let table = dotted(["settings"].iter().chain(&keys[..keys.len() - 1]).copied());
        // A sysctl keeps the spelling in which it is written, or it would be set twice.
        let key = found.key.get(table.len() + 1..).unwrap_or_default();
        Self {
            is_met: first.filter(|_| each.all(|other| other == first)),
            mending: format!("{key} = {wanted}"),
            found,
            table,
            precondition: None,
        }
    }
}

fn is_text(value: &Value<'_>, text: &str) -> bool {
    value.as_str().map(str::trim) == Some(text)
}

impl Test {
    pub(super) fn demands<'e>(self, node: &Effective<'e>) -> Vec<Demand<'e>> {
        match self {
            Self::Sysctls(names, wanted, unset) => {
                let passes = |value: Option<&Value<'_>>| {
                    value.map_or(unset == Unset::Passes, |value| is_text(value, wanted))
                };
                let quoted = format!("\"{wanted}\"");
                let demand = |name| Demand::new(node, &["kernel", "sysctl", name], &quoted, passes);
                names.iter().copied().map(demand).collect()
            }
            Self::Blocked(module) => {
                // An entry without `allowed` blocks its module too.
                let autoload = node.get(&["kernel", "modules", module, "autoload"]).outcome;
                let keys = ["kernel", "modules", module, "allowed"];
                vec![Demand::new(node, &keys, "false", |allowed| match allowed {
                    Some(allowed) => allowed.as_bool() == Some(false),
                    None => autoload != Outcome::Unset,
                })]
            }
            Self::Lockdown => {
                let demand = Demand::new(node, &["kernel", "lockdown"], "\"integrity\"", |level| {
                    level.is_some_and(|level| is_text(level, "integrity"))
                });
                let would_halt =
                    node.images().iter().any(|image| image.is_nvidia() && image.before(1, 52, 0));
                let precondition = would_halt.then_some(
                    "lockdown stops the boot of an NVIDIA variant before 1.52.0, so move to that \
                     release or a later one, and then ",
                );
                vec![Demand { precondition, ..demand }]
            }
            Self::TimeSource => {
                let pool = "[\"2.amazon.pool.ntp.org\"]";
                vec![Demand::new(node, &["ntp", "time-servers"], pool, |servers| {
                    servers.is_some_and(|servers| !servers.items().is_empty())
                })]
            }
            Self::Kubelet(key, wanted) => {
                vec![Demand::new(node, &["kubernetes", key], &wanted.to_string(), |value| {
                    value.and_then(Value::as_bool).unwrap_or_default() == wanted
                })]
            }
            Self::ProcessLimit => {
                vec![Demand::new(node, &["kubernetes", "pod-pids-limit"], "1048576", |limit| {
                    limit.and_then(Value::as_integer).is_none_or(i64::is_positive)
                })]
            }
        }
    }
}
