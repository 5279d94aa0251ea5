//! A machine config's `hostOSConfiguration`.

use std::net::IpAddr;

use touchpaper_core::{Entry, Fault, Settings, Shown, Text, rules};
use touchpaper_format::manifest::{Fields, Map};
use touchpaper_format_kubeadm::mapping;
use touchpaper_strings::url::Url;

use crate::{pasting, provider::Provider, rules::REFUSES, schema::KUBELET_FIELD};

#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    provider: Provider,
    block: Map<'a>,
    bottlerocket: Map<'a>,
}

impl<'a> Host<'a> {
    pub(crate) fn read(fields: &mut Fields<'_>, provider: Provider, spec: Map<'a>) -> Self {
        let block = fields.map(spec, "hostOSConfiguration");
        Self { provider, block, bottlerocket: fields.map(block, "bottlerocketConfiguration") }
    }

    /// Maps all but the `kubernetes` block. Returns the bundles, which the mirror may add to.
    pub(crate) fn lower(
        self,
        fields: &mut Fields<'_>,
        settings: &mut Settings<'a>,
    ) -> Vec<(Text<'a>, Text<'a>)> {
        mapping::kernel_and_boot(fields, settings, self.bottlerocket);
        if self.provider == Provider::Snow {
            let entries = [
                self.block.filled("ntpConfiguration"),
                self.block.filled("certBundles"),
                self.kubernetes_entry(),
            ];
            for entry in entries.into_iter().flatten() {
                fields.no_effect(entry, "on Snow, which does not pass it on", "remove it");
            }
            return Vec::new();
        }
        let servers = self.time_servers(fields);
        if !servers.is_empty() {
            mapping::time_servers(settings, servers);
        }
        let bundles = mapping::cert_bundles(fields, self.block).into_iter();
        bundles.map(|(name, pem)| (name, pasting::as_block(&pem))).collect()
    }

    pub(crate) fn kubernetes_entry(self) -> Option<&'a Entry<'a>> {
        self.bottlerocket.filled("kubernetes")
    }

    /// The `kubernetes` block, if it reaches the node.
    pub(crate) fn kubernetes(self, fields: &mut Fields<'_>) -> Map<'a> {
        if self.provider == Provider::Snow {
            return Map(None);
        }
        let block = fields.map(self.bottlerocket, "kubernetes");
        if let Some(entry) = block.entry("providerID") {
            fields.no_effect(entry, "here: EKS Anywhere sets it itself", "remove it");
        }
        block
    }

    /// Reports the `kubernetes` block, if there is one, as lost to a group's `winner`.
    pub(crate) fn report_hidden(self, fields: &mut Fields<'_>, winner: &Entry<'_>) {
        let Some(entry) = self.kubernetes_entry() else { return };
        let message = format!(
            "EKS Anywhere ignores this whole block for a group that has a `{}`",
            KUBELET_FIELD
        );
        fields.report(
            Fault::at_key(&rules::OVERRIDDEN, entry, message)
                .related(winner.key().span(), "that is")
                .help(format!("move these fields into `{}`", KUBELET_FIELD)),
        );
    }

    fn time_servers(self, fields: &mut Fields<'_>) -> Vec<Text<'a>> {
        let ntp = fields.map(self.block, "ntpConfiguration");
        if let Some(entry) = self.block.entry("ntpConfiguration")
            && ntp.0.is_some()
            && ntp.filled("servers").is_none()
        {
            let message = "EKS Anywhere refuses `ntpConfiguration` without `servers`";
            let help = "list a server, or remove it";
            fields.report(Fault::at_key(&REFUSES, entry, message).help(help).if_complete());
        }
        let mut servers = Vec::new();
        for item in fields.list(ntp, "servers") {
            let server = fields.as_text("servers", item);
            if server.known().is_none_or(is_time_server) {
                servers.push(server);
            } else {
                let message =
                    format!("EKS Anywhere refuses the time server {}", Shown(server.as_str()));
                let help = "write one host name or address in each item";
                fields.report(Fault::at(&REFUSES, item, message).help(help));
            }
        }
        servers
    }
}

fn is_time_server(text: &str) -> bool {
    let scheme = if text.contains("://") { "" } else { "udp://" };
    let url = Url::parse(&format!("{scheme}{text}"));
    text.parse::<IpAddr>().is_ok()
        || url.is_ok_and(|url| url.host_str().is_some_and(|host| !host.is_empty()))
}
