//! The MachineDeployments that make machines from each KubeadmConfigTemplate.

use touchpaper_core::Value;
use touchpaper_fleet::Diagnostics;
use touchpaper_format::{
    Context, Nearest, ObjectName,
    manifest::{Fields, Object},
};

use crate::schema::{DEPLOYMENT, TEMPLATE_KIND};

pub(crate) const KIND: &str = "MachineDeployment";

/// For each of `objects`, the MachineDeployments among them that use it.
pub(crate) fn of_each<'d>(cx: Context<'_>, objects: &[Object<'d>]) -> Vec<Vec<Object<'d>>> {
    let whole = |kind| {
        objects
            .iter()
            .enumerate()
            .filter(move |(_, object)| object.kind == kind && !object.is_patch)
    };
    let environment = |object: &Object<'d>| object.environment.map(|name| &**name);
    let mut templates = Nearest::default();
    for (position, template) in whole(TEMPLATE_KIND) {
        let name = template.name_as(TEMPLATE_KIND);
        templates.add(&name, environment(template), template.file_name, position);
        cx.references.offer(template.reference_to(name));
    }
    let mut users = vec![Vec::new(); objects.len()];
    for (_, deployment) in whole(KIND) {
        let Some(name) = template_name(deployment.value) else { continue };
        let nearest = templates.find(&name, environment(deployment), deployment.file_name);
        if nearest.is_empty() {
            cx.references.want(deployment.reference_to(name));
        } else if cx.budget.spend(nearest.len(), deployment.span()) {
            let in_its_namespace = |at: &&usize| may_share_namespace(objects[**at], *deployment);
            nearest.iter().filter(in_its_namespace).for_each(|at| users[*at].push(*deployment));
        }
    }
    users
}

/// Reports the fields of `deployment` that stand one level off.
pub(crate) fn check(cx: Context<'_>, deployment: Object<'_>) -> Diagnostics {
    let mut fields = Fields::new(cx.sources);
    fields.check_placement(deployment.value, &DEPLOYMENT);
    fields.finish("", deployment.value).in_environment(deployment.environment)
}

fn template_name(deployment: &Value<'_>) -> Option<ObjectName> {
    let reference = deployment.find("spec.template.spec.bootstrap.configRef")?;
    let name = reference.get("name")?.as_text()?.as_str().to_owned();
    let is_kubeadm = reference.get("kind")?.as_str() == Some(TEMPLATE_KIND);
    is_kubeadm.then_some(ObjectName { kind: TEMPLATE_KIND, name })
}

/// Without a namespace, whatever applies an object may supply it.
fn may_share_namespace(one: Object<'_>, other: Object<'_>) -> bool {
    let [one, other] = [one, other].map(|object| object.value.find("metadata.namespace")?.as_str());
    one.zip(other).is_none_or(|(one, other)| one == other)
}
