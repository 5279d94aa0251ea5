//! Which steps a kustomization or a built-in transformer asks for, in kustomize's order.

use touchpaper_core::Value;

use super::{
    metadata::{Affix, Specs},
    step::Transform,
};
use crate::{
    field_spec::FieldSpec,
    fields::{field, flag, list, text},
};

impl<'s> Transform<'_, 's> {
    /// Takes the steps that the fields of a kustomization ask for.
    pub(crate) fn run_fields(&mut self, kustomization: &Value<'s>) {
        let (one, all) = (|name| field(kustomization, name), |name| list(kustomization, name));
        let name = [FieldSpec::new("metadata/name", false)];
        let labels = [FieldSpec::new("metadata/labels", true)];
        let annotations = [FieldSpec::new("metadata/annotations", true)];

        self.each(all("patchesStrategicMerge"), Self::strategic_merge);
        self.each(all("patches"), Self::patch);
        self.each(one("namespace"), |this, given| {
            this.namespace(given, &this.specs("namespace", &[]), false)
        });
        self.each(one("namePrefix"), |this, given| {
            this.affix(Affix::Prefix, given, &this.specs("namePrefix", &name))
        });
        self.each(one("nameSuffix"), |this, given| {
            this.affix(Affix::Suffix, given, &this.specs("nameSuffix", &name))
        });
        self.each(all("labels"), |this, entry| {
            let specs = this.label_specs(entry, &labels);
            field(entry, "pairs").map_or(Ok(()), |pairs| this.pairs(pairs, &specs))
        });
        self.each(one("commonLabels"), |this, given| {
            this.pairs(given, &this.specs("commonLabels", &labels))
        });
        self.each(one("commonAnnotations"), |this, given| {
            this.pairs(given, &this.specs("commonAnnotations", &annotations))
        });
        self.each(all("patchesJson6902"), Self::json_patch);
        self.each(all("replicas"), |this, given| {
            this.replicas(given, &this.specs("replicas", &[]))
        });
        self.each(all("images").iter().chain(all("imageTags")), |this, given| {
            this.image(given, &this.specs("images", &[]))
        });
        self.each(all("replacements"), Self::replacement);
    }

    fn specs(&self, section: &str, defaults: &[FieldSpec]) -> Specs {
        self.all.configuration.specs(section, defaults)
    }

    fn label_specs(&self, entry: &Value<'_>, defaults: &[FieldSpec]) -> Specs {
        let mut specs = self.specs("labels", defaults);
        specs.extend(FieldSpec::parse_all(list(entry, "fields")));
        if flag(entry, "includeSelectors") {
            specs.extend(self.specs("commonLabels", &[]));
        } else if flag(entry, "includeTemplates") {
            specs.extend(self.specs("templateLabels", &[]));
        }
        specs
    }

    /// Takes the steps of an object under `transformers`, and says whether its kind is one that we know.
    pub(crate) fn run_built_in(&mut self, config: &Value<'s>) -> bool {
        let (one, all) = (|name| field(config, name), |name| list(config, name));
        let specs = FieldSpec::parse_all(all("fieldSpecs"));
        match text(config, "kind") {
            _ if text(config, "apiVersion") != "builtin" => return false,
            "PatchTransformer" => self.each([config], Self::patch),
            "PatchJson6902Transformer" => self.each([config], Self::json_patch),
            "PatchStrategicMergeTransformer" => {
                self.each(all("paths").iter().chain(one("patches")), Self::strategic_merge);
            }
            "NamespaceTransformer" => self
                .each(config.find("metadata.namespace"), |this, given| {
                    this.namespace(given, &specs, flag(config, "unsetOnly"))
                }),
            "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
                self.each(one("prefix"), |this, given| this.affix(Affix::Prefix, given, &specs));
                self.each(one("suffix"), |this, given| this.affix(Affix::Suffix, given, &specs));
            }
            "LabelTransformer" => self.each(one("labels"), |this, given| this.pairs(given, &specs)),
            "AnnotationsTransformer" => {
                self.each(one("annotations"), |this, given| this.pairs(given, &specs));
            }
            "ReplicaCountTransformer" => {
                self.each(one("replica"), |this, given| this.replicas(given, &specs));
            }
            "ImageTagTransformer" => {
                self.each(one("imageTag"), |this, given| this.image(given, &specs))
            }
            "ReplacementTransformer" => self.each(all("replacements"), Self::replacement),
            "SortOrderTransformer" => {}
            _ => return false,
        }
        true
    }
}
