//! The proxy, time servers, certificates and registry mirrors.

use touchpaper_certificates::Certificates;
use touchpaper_core::{Fault, Text, rules};
use touchpaper_format::{manifest::Map, options::Role};
use touchpaper_proxy::Proxy;
use touchpaper_registry::ContainerRegistry;

use crate::{
    lowering::Lowering,
    mapping::{self, Mirror, PUBLIC_ECR},
};

impl<'d> Lowering<'d> {
    pub(crate) fn proxy(&mut self) {
        let proxy = self.fields.map(self.configuration, "proxy");
        self.fields.only(proxy, &["httpsProxy", "noProxy"]);
        match (self.fields.text(proxy, "httpsProxy"), proxy.filled("noProxy")) {
            (Some(url), _) => {
                self.settings.add(Proxy::new(url).no_proxy(self.fields.texts(proxy, "noProxy")))
            }
            (None, Some(entry)) => self.fields.no_effect(
                entry,
                "without `httpsProxy`",
                "add `httpsProxy`, or remove it",
            ),
            (None, None) => {}
        }
    }

    pub(crate) fn ntp(&mut self) {
        let ntp = self.fields.map(self.spec, "ntp");
        self.fields.only(ntp, &["enabled", "servers"]);
        let servers = self.fields.texts(ntp, "servers");
        match (self.fields.boolean(ntp, "enabled"), ntp.filled("servers")) {
            (Some((true, _)), Some(_)) => mapping::time_servers(&mut self.settings, servers),
            (None, Some(entry)) if ntp.get("enabled").is_none() => self.fields.no_effect(
                entry,
                "without `enabled: true`",
                "add `enabled: true` beside it",
            ),
            _ => {}
        }
    }

    pub(crate) fn certificates_and_mirrors(&mut self) {
        let mut bundles = mapping::cert_bundles(&mut self.fields, self.configuration);

        // A joining control-plane node takes this one field from the cluster configuration.
        let parent = if self.role == Role::Join {
            self.fields.map(self.spec, "clusterConfiguration")
        } else {
            self.configuration
        };
        let mirror = self.fields.map(parent, "registryMirror");
        self.fields.only(mirror, &["endpoint", "mirrors", "caCert"]);
        let ca = self.fields.text(mirror, "caCert");
        match (self.mirrors(mirror), ca, mirror.entry("caCert")) {
            (true, Some(pem), Some(entry)) => {
                bundles.push((Text::new(ContainerRegistry::CA_BUNDLE, entry.key().span()), pem))
            }
            (false, Some(_), Some(entry)) => self.fields.no_effect(
                entry,
                "without `endpoint` or `mirrors`",
                "add a mirror, or move it to `certBundles`",
            ),
            _ => {}
        }
        self.settings.add(bundles.into_iter().collect::<Certificates<'_>>());
    }

    /// Returns whether there is any mirror.
    fn mirrors(&mut self, block: Map<'d>) -> bool {
        let mut mirrors = Vec::new();
        if let Some(endpoint) = self.fields.text(block, "endpoint") {
            let registry = Text::new(PUBLIC_ECR, endpoint.span());
            mirrors.push(Mirror { registry, endpoints: vec![endpoint] });
            if let Some(entry) = block.filled("mirrors") {
                self.fields.no_effect(entry, "beside `endpoint`", "keep one of the two");
            }
        } else {
            for (index, item) in self.fields.maps(block, "mirrors").into_iter().enumerate() {
                self.fields.only(item, &["registry", "endpoints"]);
                let (registry, endpoints) =
                    (self.fields.required(item, "registry"), self.fields.texts(item, "endpoints"));
                match (item.filled("endpoints"), item.0, item.entry("registry")) {
                    (Some(_), ..) => mirrors.push(Mirror { registry, endpoints }),
                    (None, Some(item), _) if index == 0 => {
                        let fault = Fault::at(
                            &rules::MISSING_VALUE,
                            item,
                            "the first mirror has no `endpoints`, which crashes EKS Anywhere's controller",
                        );
                        self.fields.report(
                            fault.help("add `endpoints`, or remove the mirror").if_complete(),
                        );
                    }
                    (None, _, Some(entry)) => self.fields.no_effect(
                        entry,
                        "without `endpoints`",
                        "add `endpoints`, or remove the mirror",
                    ),
                    _ => {}
                }
            }
        }
        let Some(host) = mapping::credential_host(&mirrors) else {
            return block.filled("mirrors").is_some();
        };
        let login = mapping::login(self.facts);
        if login.is_some()
            && host.as_str().contains('[')
            && let Some(entry) = block.entry("endpoint").or(block.entry("mirrors"))
        {
            self.defect(entry, "files the credentials for an IPv6 mirror under the wrong host");
        }
        self.settings.add(mapping::registry(mirrors, login));
        true
    }
}
