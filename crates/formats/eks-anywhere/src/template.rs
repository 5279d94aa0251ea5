//! A TinkerbellTemplateConfig, whose actions write files to the machine's disk.

use touchpaper_core::{Fault, Shown, Value, rules};
use touchpaper_fleet::{
    Delivery, Diagnostics, Image, NodeGroup,
    user_data::{Carrier, Written},
};
use touchpaper_format::{
    Context, Description, ObjectName,
    manifest::{Fields, Map, Object, group_of, unknown_beside},
};
use touchpaper_syntax::yaml;

use crate::{
    machine::Machine,
    objects::Objects,
    provider::{Provider, TEMPLATE_KIND},
    rules::REFUSES,
};

const USER_DATA: &str = "/user-data.toml";
const BOOTCONFIG: &str = "/bootconfig.data";
const SOURCES: [&str; 3] = ["CONTENTS", "BOOTCONFIG_CONTENTS", "HEGEL_URLS"];

/// The `environment` of each action that writes the file at `path`.
fn writers<'d>(template: Object<'d>, path: &str) -> impl Iterator<Item = Map<'d>> {
    let items = |list: Option<&'d Value<'d>>| list.map(Value::items).unwrap_or_default();
    items(template.value.find("spec.template.tasks"))
        .iter()
        .flat_map(move |task| items(task.get("actions")))
        .map(|action| Map(action.get("environment")))
        .filter(move |environment| {
            environment.get("DEST_PATH").and_then(Value::as_str) == Some(path)
        })
}

fn variable<'d>(environment: Map<'d>, name: &str) -> Option<&'d Value<'d>> {
    environment.get(name).filter(|value| value.as_str() != Some(""))
}

/// The user data that `template` writes as it stands.
pub(crate) fn describe<'d>(cx: Context<'d>, template: Object<'d>) -> Description<'d> {
    let (mut description, mut fields) = (Description::default(), Fields::new(cx.sources));
    for environment in writers(template, USER_DATA).chain(writers(template, BOOTCONFIG)) {
        if let Some(second) = SOURCES.iter().filter_map(|name| variable(environment, name)).nth(1) {
            let message = "this action has two sources for its file, so it fails and the machine is not provisioned";
            let help = format!("keep one of {}", SOURCES.join(", "));
            fields.report(Fault::at(&REFUSES, second, message).help(help));
        }
    }
    for value in writers(template, USER_DATA).filter_map(|action| variable(action, "CONTENTS")) {
        let source = yaml::embed(cx.sources, &fields.as_text("CONTENTS", value));
        let carrier = Carrier { field: Some("CONTENTS"), ..Carrier::default() };
        description.groups.push(NodeGroup {
            image: Image::bottlerocket(Provider::Tinkerbell.target(None), template.span()),
            user_data: Written { carrier, ..Written::verbatim(source) }.into(),
            not_rendered: Some("a machine that uses this template gets its `CONTENTS`, and not what is rendered here"),
            ..group_of(&[template], "tinkerbell", value.span(), Delivery::default())
        });
    }
    description
        .diagnostics
        .absorb(fields.finish("", template.value).in_environment(template.environment));
    description
}

/// Holds `machine` against the template that it names, if it names one.
pub(crate) fn check_reference<'a>(
    cx: Context<'_>,
    objects: &Objects<'a>,
    machine: Machine<'a>,
) -> Diagnostics {
    let (object, mut diagnostics) = (machine.found.object, Diagnostics::default());
    let reference = object.value.find("spec.templateRef.name").and_then(Value::as_text);
    let Some(reference) = reference.filter(|name| !name.as_str().is_empty()) else {
        return diagnostics;
    };
    let name = ObjectName { kind: TEMPLATE_KIND, name: reference.as_str().to_owned() };
    let Ok(template) = objects.find(object, &name) else {
        let reason =
            "this template is not among the files, so it is not known what it writes to the disk";
        diagnostics.unknowns.push(unknown_beside(
            cx.sources,
            object.value,
            reference.span(),
            reason,
        ));
        cx.references.want(object.reference_to(name));
        return diagnostics;
    };

    let boot = Map(object.value.find("spec.hostOSConfiguration.bottlerocketConfiguration.boot"));
    let Some(parameters) = boot.filled("bootKernelParameters") else { return diagnostics };
    let bootconfig = writers(template.object, BOOTCONFIG)
        .filter_map(|action| variable(action, "BOOTCONFIG_CONTENTS"))
        .find(|contents| contents.as_str().is_some_and(|text| text.contains('=')));
    if let Some(bootconfig) = bootconfig {
        let message = format!(
            "`bootKernelParameters` displaces the kernel parameters of the template {}",
            Shown(reference.as_str())
        );
        let mut fields = Fields::new(cx.sources);
        fields.report(
            Fault::at_key(&rules::OVERRIDDEN, parameters, message)
                .related(bootconfig.span(), "those are")
                .help("list all of them here, and leave the template's as `kernel {}`"),
        );
        diagnostics.absorb(fields.finish("", object.value));
    }
    diagnostics
}
