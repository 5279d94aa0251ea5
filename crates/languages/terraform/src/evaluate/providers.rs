//! Which configuration of a provider an instance gets.

use touchpaper_core::Fingerprint;
use touchpaper_syntax::hcl::{Block, Expression, Form};

use super::evaluator::Evaluator;
use crate::{
    code::word,
    value::{Instance, Kind, Term},
};

/// A name such as `aws` or `aws.west`.
fn provider_name(written: &Expression<'_>) -> Option<String> {
    match &written.form {
        Form::Variable(name) => Some((*name).to_owned()),
        Form::Access(base, keys) if let [alias] = &keys[..] => {
            Some(format!("{}.{}", provider_name(base)?, word(alias)?))
        }
        _ => word(written).map(str::to_owned),
    }
}

/// What the caller calls the provider that has this `name` within the module.
fn passed_as(call: &Block<'_>, name: &str) -> Option<String> {
    let Some(Form::Object(passed)) = call.body.get("providers").map(|map| &map.form) else {
        return Some(name.to_owned());
    };
    match passed.iter().find(|(inner, _)| provider_name(inner).as_deref() == Some(name)) {
        Some((_, outer)) => provider_name(outer),
        None => Some(name.to_owned()),
    }
}

/// An empty block only says that the module needs the provider.
fn configures(block: &Block<'_>) -> bool {
    !block.body.blocks.is_empty() || block.body.attributes.iter().any(|own| own.name != "alias")
}

impl<'s> Evaluator<'_, 's> {
    /// The arguments of the `provider` block that `instance` uses, if there is one. Unless its
    /// block names another, that is the default one of this `name`, such as `aws`.
    pub fn provider(&mut self, instance: &Instance, name: &str) -> Option<Term<'s>> {
        let site = &self.sites[instance.id];
        let mut name = match site.block.body.get("provider") {
            _ if instance.kind == Kind::Module => passed_as(site.block, name)?,
            Some(written) => provider_name(written)?,
            None => name.to_owned(),
        };
        let (mut call, mut asked) = (site.call, Vec::new());
        let found = loop {
            if let Some(known) = self.calls[call].providers.get(&name) {
                break known.clone();
            }
            asked.push((call, name.clone()));
            let module = self.calls[call].module;
            if let Some(block) =
                module.block(&format!("provider.{name}")).filter(|own| configures(own))
            {
                break Some(self.once(call, block.span, |this| this.body(block)));
            }
            let Some(caller) = &self.calls[call].caller else { break None };
            let site = &self.sites[caller.id];
            let Some(outer) = passed_as(site.block, &name) else { break None };
            (call, name) = (site.call, outer);
        };
        for (call, name) in asked {
            self.calls[call].providers.insert(name, found.clone());
        }
        found
    }

    /// The `region` of `instance`, or else that of its AWS provider.
    pub fn region(&mut self, instance: &Instance) -> Option<Term<'s>> {
        let own = self.argument(instance, "region").map(|field| field.value);
        let region = own.filter(|own| !own.is_null()).or_else(|| {
            let provider = self.provider(instance, "aws")?;
            provider.as_object()?.get("region").cloned()
        });
        region.filter(|region| !region.is_null())
    }

    /// As much of the provider's configuration as bears on what a data source finds.
    pub(super) fn provider_fingerprint(&mut self, instance: &Instance) -> Fingerprint {
        let name = instance.type_name.split('_').next().unwrap_or_default();
        let Some(provider) = self.provider(instance, name) else { return Fingerprint::of(()) };
        let Some(arguments) = provider.as_object() else { return self.fingerprint(&provider) };
        let mut all = Fingerprint::of(());
        for (name, field) in &arguments.fields {
            let is_about_tags = name.ends_with("_tags") && instance.type_name != "aws_default_tags";
            if !is_about_tags && name != "alias" && name != "version" {
                all = all.and(self.inputs(name, [&field.value]));
            }
        }
        all
    }
}
