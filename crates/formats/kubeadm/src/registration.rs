//! `nodeRegistration`: labels, taints and the provider ID.

use touchpaper_core::{Fault, Shown, Sources, Text, rules};
use touchpaper_fleet::rules::NO_EFFECT;
use touchpaper_format::{manifest::Map, options::Role};
use touchpaper_labels::Labels;
use touchpaper_taints::Taints;

use crate::lowering::Lowering;

impl<'d> Lowering<'d> {
    /// Returns the kubelet argument `provider-id`.
    pub(crate) fn registration(
        &mut self,
        sources: &Sources,
        is_control_plane: bool,
    ) -> Option<Text<'d>> {
        let parent = if self.role == Role::Init {
            self.fields.map(self.spec, "initConfiguration")
        } else {
            self.configuration
        };
        self.fields.no_typos(parent, &["nodeRegistration"]);
        let registration = self.fields.map(parent, "nodeRegistration");
        self.fields.no_typos(registration, &["kubeletExtraArgs", "taints"]);

        self.settings
            .add(self.fields.taints(registration, "taints").into_iter().collect::<Taints<'_>>());
        if let Some(entry) =
            registration.filled("taints").filter(|_| self.role == Role::Init && is_control_plane)
        {
            self.defect(entry, "has left them off the first control-plane node since October 2025");
        }
        let mut provider_id = None;
        for (name, value) in self.arguments(registration) {
            match name.as_str() {
                "node-labels" => self.labels(sources, &value),
                "provider-id" if !value.as_str().is_empty() => provider_id = Some(value),
                _ => {}
            }
        }
        provider_id
    }

    fn arguments(&mut self, registration: Map<'d>) -> Vec<(Text<'d>, Text<'d>)> {
        if self.is_v1beta1 {
            return self.fields.text_map(registration, "kubeletExtraArgs");
        }
        let mut arguments = Vec::new();
        for item in self.fields.maps(registration, "kubeletExtraArgs") {
            self.fields.only(item, &["name", "value"]);
            arguments.push((
                self.fields.required(item, "name"),
                self.fields.text(item, "value").unwrap_or_default(),
            ));
        }
        arguments.sort_by(|(left, _), (right, _)| left.as_str().cmp(right.as_str()));
        arguments.dedup_by(|(later, _), (first, _)| {
            let name = later.known().filter(|name| *name == first.as_str());
            if let Some(name) = name {
                let fault = Fault::new(
                    &rules::SET_TWICE,
                    later.span(),
                    format!("the kubelet argument {} is given twice", Shown(name)),
                );
                self.fields.report(
                    fault
                        .key("kubeletExtraArgs")
                        .related(first.span(), "it is also given")
                        .help("keep one of the two"),
                );
            }
            name.is_some()
        });
        arguments
    }

    fn labels(&mut self, sources: &Sources, argument: &Text<'d>) {
        // Each label is reported at its own column, where the argument is written as it reads.
        let written = sources.text_at(argument.span()).unwrap_or_default();
        let start =
            written.find(argument.as_str()).map(|offset| argument.span().range().start + offset);
        let part = |offset: usize, text: &str| {
            let span = start.map_or(argument.span(), |start| {
                argument.span().with_range(start + offset..start + offset + text.len())
            });
            argument.derive(text.to_owned()).at(span)
        };
        let (mut labels, mut offset) = (Vec::new(), 0);
        for label in argument.as_str().split(',') {
            match label.split_once('=').filter(|(_, value)| !value.contains('=')) {
                Some((key, value)) => {
                    labels.push((part(offset, key), part(offset + key.len() + 1, value)))
                }
                None if label.is_empty() => {}
                None if part(offset, label).known().is_none() => {
                    self.fields.diagnostics.placeholder(argument.span())
                }
                None => {
                    let message = format!(
                        "{} in `node-labels` does not have exactly one `=`, so it is dropped",
                        Shown(label)
                    );
                    let fault = Fault::new(&NO_EFFECT, part(offset, label).span(), message)
                        .key("kubeletExtraArgs.node-labels");
                    self.fields
                        .report(fault.help("write `key=value`, or `key=` for an empty value"));
                }
            }
            offset += label.len() + 1;
        }
        self.settings.add(labels.into_iter().collect::<Labels<'_>>());
    }
}
