//! What is known of providers and public modules, beyond the language.

use std::rc::Rc;

use touchpaper_core::Registry;
use touchpaper_format::{Context, Entry};
use touchpaper_lang_terraform::{Evaluator, Hooks, Instance, Kind, Shape, Term, parts};

use crate::{
    environments,
    modules::{eks, source::is_public},
    own_result::OwnResults,
    terms::{Arguments, image, looks_like_settings},
};

/// A resource or a module, its attributes that identify it, and the only arguments that change those.
type Identity = (&'static str, &'static [&'static str], &'static [&'static str]);

const ID: &[&str] = &["arn", "id", "name"];

/// Any other attribute depends on all the arguments, so a new tag would put its users in doubt.
#[rustfmt::skip]
const RESOURCES: [Identity; 10] = [
    ("aws_ecs_cluster", ID, &["name"]),
    ("aws_eks_cluster", &["arn", "certificate_authority", "endpoint", "id"], &["kubernetes_network_config", "name", "role_arn"]),
    ("aws_iam_instance_profile", ID, &["name", "name_prefix", "path"]),
    ("aws_iam_role", ID, &["name", "name_prefix", "path"]),
    ("aws_key_pair", &["id", "key_name"], &["key_name", "key_name_prefix", "public_key"]),
    ("aws_kms_key", &["arn", "id", "key_id"], &["custom_key_store_id", "customer_master_key_spec", "key_usage", "multi_region"]),
    ("aws_launch_template", ID, &["name", "name_prefix"]),
    ("aws_security_group", ID, &["description", "name", "name_prefix", "vpc_id"]),
    ("aws_subnet", &["id"], &["availability_zone", "availability_zone_id", "cidr_block", "ipv6_native", "vpc_id"]),
    ("aws_vpc", &["id"], &["cidr_block", "instance_tenancy", "ipv4_ipam_pool_id", "ipv4_netmask_length"]),
];

/// Likewise for the modules of terraform-aws-modules, as `name` or `name/folder`.
#[rustfmt::skip]
const MODULES: [Identity; 5] = [
    ("eks/modules/karpenter", &["instance_profile_name", "node_iam_role_arn", "node_iam_role_name"], &[
        "cluster_name", "create", "create_instance_profile", "create_node_iam_role", "node_iam_role_arn",
        "node_iam_role_name", "node_iam_role_path", "node_iam_role_use_name_prefix",
    ]),
    ("kms", &["key_arn", "key_id"], &[
        "create", "create_external", "create_replica", "custom_key_store_id", "customer_master_key_spec",
        "key_spec", "key_usage", "multi_region",
    ]),
    ("security-group", &["security_group_id"], &[
        "create", "create_sg", "description", "name", "security_group_id", "use_name_prefix", "vpc_id",
    ]),
    ("vpc", &["vpc_id"], &["cidr", "create_vpc", "instance_tenancy", "ipv4_ipam_pool_id", "ipv4_netmask_length"]),
    ("vpc", &["intra_subnets", "private_subnets", "public_subnets"], &[
        "azs", "cidr", "create_vpc", "instance_tenancy", "intra_subnet_ipv6_native", "intra_subnets",
        "ipv4_ipam_pool_id", "private_subnet_ipv6_native", "private_subnets", "public_subnet_ipv6_native",
        "public_subnets",
    ]),
];

pub(crate) struct Knowledge<'e, 's> {
    pub(crate) cx: Context<'s>,
    pub(crate) entry: &'e Entry,
    pub(crate) own_results: OwnResults<'s>,
    pub(crate) interest: &'e environments::Interest,
}

impl<'s> Hooks<'s> for Knowledge<'_, 's> {
    fn attribute(
        &self,
        evaluator: &mut Evaluator<'_, 's>,
        instance: &Rc<Instance>,
        name: &str,
    ) -> Option<Term<'s>> {
        let type_name = instance.type_name.as_str();
        match (instance.kind, type_name, name) {
            (Kind::Data, "external", "result") => {
                self.own_results.result(self.cx, evaluator, instance)
            }
            (Kind::Data, "aws_ami", "root_device_name") => {
                let sought = evaluator.arguments(instance);
                let is_ours = evaluator.afford(sought.size) && image::may_be_bottlerocket(&sought);
                is_ours.then(|| Term::word("/dev/xvda", instance.span))
            }
            (_, "cloudinit_config" | "template_cloudinit_config", "rendered") => {
                mime(self.cx.registry, evaluator, instance)
            }
            (Kind::Resource, "terraform_data", "output") => {
                Some(evaluator.argument(instance, "input")?.value)
            }
            (Kind::Resource, ..) => {
                let is_written =
                    evaluator.argument(instance, name).is_some_and(|own| !own.value.is_null());
                let made_of =
                    made_of(&RESOURCES, name, |own| own == type_name).filter(|_| !is_written)?;
                Some(evaluator.computed_from(instance, name, made_of))
            }
            (Kind::Module, ..) if is_public(type_name, "eks") => {
                eks::output(evaluator, instance, name)
            }
            (Kind::Module, ..) => {
                let made_of = made_of(&MODULES, name, |own| is_public(type_name, own))?;
                Some(evaluator.computed_from(instance, name, made_of))
            }
            (Kind::Data, ..) => None,
        }
    }

    fn enters(&self, folder: &str) -> bool {
        environments::enters(self.cx, self.entry, folder)
    }

    fn is_of_interest(&self, text: &str) -> bool {
        self.interest.is_in(text)
    }

    fn compares_unknowns(&self) -> bool {
        self.cx.options.compares_unknowns
    }
}

fn made_of(
    identities: &[Identity],
    attribute: &str,
    is_meant: impl Fn(&str) -> bool,
) -> Option<&'static [&'static str]> {
    let found =
        identities.iter().find(|(owner, names, _)| names.contains(&attribute) && is_meant(owner));
    found.map(|(.., arguments)| *arguments)
}

/// Whatever its parts are, a configuration for cloud-init is a MIME document.
fn mime<'s>(
    registry: &Registry,
    evaluator: &mut Evaluator<'_, 's>,
    instance: &Instance,
) -> Option<Term<'s>> {
    let (all, span) = (evaluator.arguments(instance), instance.span);
    let given = Arguments(all.as_object()?.clone());
    let (is_encoded, gzipped) = (given.flag("base64_encode", true)?, given.flag("gzip", true)?);
    let start = parts::supplied("Content-Type: multipart/mixed\nMIME-Version: 1.0\n\n", span);
    // Settings in it show that it is meant for Bottlerocket, even where the image is not known.
    let blocks = given.get("part").and_then(Term::as_list).unwrap_or_default().iter();
    let mut contents = blocks.filter_map(|part| part.as_object()?.get("content"));
    let settings =
        contents.find(|text| looks_like_settings(registry, text, false)).and_then(Term::as_parts);
    let text = [&[start], settings.unwrap_or_default(), &[evaluator.hole(&all, span)]].concat();
    let plain = Term::leaf(Shape::Text(text), span);
    Some(if is_encoded { Term::leaf(Shape::Base64 { plain, gzipped }, span) } else { plain })
}
