//! A machine config, and which operating system it is for.

use touchpaper_core::{Entry, Fault, Shown, Value, rules};
use touchpaper_fleet::{Diagnostics, System, signs};
use touchpaper_format::{
    Context,
    manifest::{Map, unknown_beside},
};

use crate::{decoding, objects::Found, provider::Provider, rules::REFUSES};

#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub(crate) found: Found<'a>,
    pub(crate) provider: Provider,
}

impl<'a> Machine<'a> {
    pub(crate) fn of(found: Found<'a>) -> Option<Self> {
        Some(Self { found, provider: Provider::of_machine(found.object.kind)? })
    }

    pub(crate) fn os(self) -> System {
        let family = self.found.spec().get("osFamily").filter(|name| name.as_str() != Some(""));
        let takes_default =
            family.is_none() && self.provider != Provider::Snow && !self.found.object.has_gaps;
        match family.and_then(Value::as_str) {
            Some(name) if signs::is_near_bottlerocket(name) => System::Bottlerocket,
            Some(_) => System::Other,
            None if takes_default || self.bottlerocket_fields().next().is_some() => {
                System::Bottlerocket
            }
            None => System::Unknown,
        }
    }

    /// The fields that no other operating system may have.
    fn bottlerocket_fields(self) -> impl Iterator<Item = &'a Entry<'a>> {
        let host = Map(self.found.spec().get("hostOSConfiguration"));
        host.entry("bottlerocketConfiguration").into_iter().chain(host.filled("certBundles"))
    }

    /// Checks its choice of operating system, and for Bottlerocket the names of its fields.
    pub(crate) fn check(self, cx: Context<'_>) -> Diagnostics {
        let (object, spec) = (self.found.object, self.found.spec());
        let mut fields = decoding::reader(cx);
        let family = fields.text(spec, "osFamily");
        match self.os() {
            System::Bottlerocket => fields.diagnostics.absorb(self.found.unknown_fields.clone()),
            System::Other => {
                for entry in self.bottlerocket_fields() {
                    let message = format!(
                        "EKS Anywhere refuses `{}` on any operating system but Bottlerocket",
                        entry.key().as_str()
                    );
                    let help = "remove it, or write `osFamily: bottlerocket`";
                    fields.report(Fault::at_key(&REFUSES, entry, message).help(help));
                }
            }
            System::Unknown => {
                let reason = "it is not known whether this machine config is for Bottlerocket";
                let unknown = unknown_beside(cx.sources, object.value, object.span(), reason);
                fields.diagnostics.unknowns.push(unknown);
            }
        }
        if family.is_none() && self.provider == Provider::Snow && !object.has_gaps {
            fields.missing(spec, "osFamily");
        }
        if let Some(family) = family
            && let Some(name) = family.known()
            && name != "bottlerocket"
            && signs::is_near_bottlerocket(name)
        {
            let message = format!("{} is not an operating system of EKS Anywhere", Shown(name));
            let fault = Fault::new(&rules::INVALID_FIELD, family.span(), message);
            fields.report(fault.key("spec.osFamily").did_you_mean(name, "bottlerocket"));
        }
        fields.finish("", object.value)
    }
}
