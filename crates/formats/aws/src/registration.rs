//! A managed group's labels and taints, which go to the EKS API and from there to kubelet.

use touchpaper_core::{
    Data, Fault, Settings, Shown, Sources, Table, Text, Value, rules::INVALID_FIELD,
};
use touchpaper_labels::Labels;
use touchpaper_taints::{Taint, Taints};

use crate::fields::{self, field, is_same_name};

/// Each effect as EKS spells it, and as Kubernetes does.
pub const EFFECTS: [(&str, &str); 3] = [
    ("NO_SCHEDULE", "NoSchedule"),
    ("NO_EXECUTE", "NoExecute"),
    ("PREFER_NO_SCHEDULE", "PreferNoSchedule"),
];

/// The settings that a table of `labels` and a list of `taints` become, and what EKS itself refuses.
pub fn registered(
    sources: &Sources,
    labels: Option<&Value<'_>>,
    taints: Option<&Value<'_>>,
) -> (Table<'static>, Vec<Fault>) {
    let mut reader = Reader { sources, faults: Vec::new() };
    let mut settings = Settings::default();
    if let Some(labels) = labels {
        settings.add(reader.labels(labels));
    }
    let taints = taints.map(Value::items).unwrap_or_default();
    settings.add(taints.iter().filter_map(|taint| reader.taint(taint)).collect::<Taints<'_>>());
    (settings.finish().0, reader.faults)
}

struct Reader<'r> {
    sources: &'r Sources,
    faults: Vec<Fault>,
}

impl Reader<'_> {
    /// Fixes are written for TOML, so they are kept away from these.
    fn text(&self, value: &Value<'_>) -> Text<'static> {
        self.sources.pin(value.span());
        fields::text(value).unwrap_or(Text::unknown(value.span()))
    }

    fn labels(&self, labels: &Value<'_>) -> Labels<'static> {
        let given = labels.entries().filter(|entry| !matches!(entry.value().data(), Data::Null));
        let pairs = given.map(|entry| {
            self.sources.pin(entry.key().span());
            (entry.key().clone().into_owned(), self.text(entry.value()))
        });
        pairs.collect()
    }

    fn taint(&mut self, taint: &Value<'_>) -> Option<Taint<'static>> {
        let effect = self.effect(self.text(field(taint, "effect")?))?;
        let value = field(taint, "value").map(|value| self.text(value)).unwrap_or_default();
        Some(Taint::new(self.text(field(taint, "key")?), value, effect))
    }

    fn effect(&mut self, written: Text<'static>) -> Option<Text<'static>> {
        let Some(name) = written.known() else { return Some(written) };
        let meant =
            EFFECTS.into_iter().find(|(in_eks, _)| is_same_name(in_eks, &name.replace('-', "")));
        let message = format!("EKS refuses {} as the effect of a taint", Shown(name));
        let fault = Fault::new(&INVALID_FIELD, written.span(), message).key("taints");
        self.faults.push(match meant {
            Some((in_eks, effect)) if in_eks == name => return Some(written.derive(effect)),
            Some((in_eks, _)) => fault.did_you_mean(name, in_eks),
            None => fault.help("write `NO_SCHEDULE`, `NO_EXECUTE` or `PREFER_NO_SCHEDULE`"),
        });
        None
    }
}
