//! The `bottlerocket` block: kubelet's settings, sysctls and boot parameters.

use touchpaper_core::{Entry, Fault, Severity, Text, rules};
use touchpaper_format::manifest::Map;

use crate::{
    lowering::Lowering,
    mapping::{
        self,
        kubelet::{self, Defect, Renderer},
    },
};

/// The only fields that survive EKS Anywhere's conversion from v1beta1.
const CONVERTED: [&str; 3] = ["allowedUnsafeSysctls", "clusterDNSIPs", "maxPods"];

impl<'d> Lowering<'d> {
    /// `provider_id` is the kubelet argument, which outranks the field.
    pub(crate) fn bottlerocket(&mut self, provider_id: Option<Text<'d>>) {
        let block = self.fields.map(self.configuration, "bottlerocket");
        self.fields.only(block, &["kubernetes", "kernel", "boot"]);
        let kubernetes = self.fields.map(block, "kubernetes");
        self.fields.only(kubernetes, &kubelet::FIELD_NAMES);
        let defects =
            kubelet::lower(&mut self.fields, &mut self.settings, kubernetes, Renderer::Touchpaper);
        self.report_defects(kubernetes, defects);
        self.pause_image();
        self.provider_id(kubernetes, provider_id);
        mapping::kernel_and_boot(&mut self.fields, &mut self.settings, block);
    }

    fn report_defects(&mut self, kubernetes: Map<'d>, defects: Vec<(&Entry<'_>, Defect)>) {
        let unconverted: Vec<&str> = kubelet::FIELD_NAMES
            .into_iter()
            .filter(|field| self.is_v1beta1 && !CONVERTED.contains(field))
            .collect();
        for entry in unconverted.iter().filter_map(|field| kubernetes.filled(field)) {
            self.defect(entry, "drops it when it converts v1beta1");
        }
        for (entry, defect) in defects {
            let what = match defect {
                _ if unconverted.contains(&entry.key().as_str()) => continue,
                Defect::UnquotedDuration => "writes it without quotes, which is not TOML",
                Defect::DroppedZero => "drops a zero, which leaves kubelet's default",
                Defect::OptionTurnedOn => {
                    "turns the option on whatever its value, where here it stays off"
                }
            };
            self.defect(entry, what);
        }
    }

    fn pause_image(&mut self) {
        let pause = self.image(self.configuration, "pause");
        if pause.is_none() {
            let message = "there is no `pause` image, so none is rendered here, and EKS Anywhere writes \":\" as the image";
            let fault = Fault::new(&rules::MISSING_VALUE, self.configuration_span(), message)
                .key("pause")
                .severity(Severity::Warning);
            self.fields
                .report(fault.help("give it an `imageRepository` and an `imageTag`").if_complete());
        }
        self.settings.set_some(mapping::PAUSE_IMAGE, pause);
    }

    fn provider_id(&mut self, kubernetes: Map<'d>, argument: Option<Text<'d>>) {
        let field = self.fields.text(kubernetes, "providerID");
        match (kubernetes.entry("providerID"), &field, &argument) {
            (Some(entry), Some(field), Some(argument)) if field.as_str() != argument.as_str() => {
                let fault = Fault::at_key(
                    &rules::OVERRIDDEN,
                    entry,
                    "`providerID` is overridden by the kubelet argument `provider-id`",
                );
                self.fields
                    .report(fault.related(argument.span(), "that is").help("keep one of the two"));
            }
            (Some(entry), Some(_), None) if !self.is_v1beta1 => {
                self.defect(entry, "drops it; the kubelet argument `provider-id` works there")
            }
            _ => {}
        }
        self.settings.set_some(mapping::PROVIDER_ID, argument.or(field));
    }
}
