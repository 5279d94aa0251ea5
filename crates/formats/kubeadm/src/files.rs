//! The spec's `files`. They travel in the opaque payload, so only EKS Anywhere's own faults matter.

use touchpaper_core::{Fault, Sources, Value, rules};
use touchpaper_format::{manifest::Map, options::Role};
use touchpaper_syntax::yaml;

use crate::lowering::Lowering;

const KUBE_VIP: &str = "/etc/kubernetes/manifests/kube-vip.yaml";

impl<'d> Lowering<'d> {
    pub(crate) fn files(&mut self, sources: &Sources) {
        for file in self.fields.maps(self.spec, "files") {
            let appends = self.fields.boolean(file, "append").is_some_and(|(append, _)| append);
            let encoded = self.fields.text(file, "encoding").is_some();
            for (field, _) in
                [("append", appends), ("encoding", encoded)].into_iter().filter(|(_, set)| *set)
            {
                if let Some(entry) = file.entry(field) {
                    self.fields.no_effect(
                        entry,
                        "in EKS Anywhere's bootstrap payload",
                        "give the file's whole content as plain text",
                    );
                }
            }
            if self.role != Role::Worker
                && file.get("path").and_then(Value::as_str) == Some(KUBE_VIP)
            {
                self.kube_vip(sources, file);
            }
        }
    }

    fn kube_vip(&mut self, sources: &Sources, file: Map<'d>) {
        let Some(entry) = file.entry("content") else { return };
        let Some(content) = entry.value().as_text() else { return };
        if content.known().is_none()
            && touchpaper_fleet::signs::first_statement(content.as_str()).is_empty()
        {
            return;
        }
        let pod = yaml::parse(sources, yaml::embed(sources, &content));
        if pod.faults.is_empty()
            && Map(pod.documents.first().and_then(|pod| pod.get("spec")))
                .filled("volumes")
                .is_none()
        {
            let fault = Fault::at_key(
                &rules::MISSING_VALUE,
                entry,
                "the kube-vip pod has no `volumes`, which crashes EKS Anywhere's controller",
            );
            self.fields.report(
                fault.help("give it the `hostPath` volume for its kubeconfig").if_complete(),
            );
        }
    }
}
