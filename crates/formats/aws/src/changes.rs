//! The one table of what a change to each field of an AWS resource does to running nodes.
//!
//! Names match whatever their capitals and underscores, so CloudFormation's are listed only where
//! they are other words. A field that is not listed is never taken to be harmless.

use crate::{
    fields::is_same_name,
    resource::{Kind, Tool},
};

/// What changing a field does to its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It is destroyed, and another is created.
    Recreates,
    /// EKS replaces its nodes.
    Rolls,
    /// Its instances are replaced if it is set to refresh them.
    Refreshes,
    /// Its instances may be replaced if it is set to refresh them.
    MayRefresh,
    /// It gets a new version, and what uses it decides the rest.
    MakesVersion,
    /// Its nodes are changed while they run.
    Updates,
    /// It is stopped and started.
    Restarts,
    /// Only nodes that are launched later get it.
    ReachesNewNodes,
    /// Nothing that bears on a running node.
    Harmless,
    /// It is the user data or the choice of a template, which are compared on their own.
    ComparedApart,
}

use Effect::*;

/// The effect under Terraform, the effect under CloudFormation, and the fields that have them.
type Row = (Effect, Effect, &'static [&'static str]);

const fn both(effect: Effect, fields: &'static [&'static str]) -> Row {
    (effect, effect, fields)
}

#[rustfmt::skip]
const LAUNCH_TEMPLATE: &[Row] = &[
    both(ComparedApart, &["user_data"]),
    both(Recreates, &["name", "name_prefix", "region", "LaunchTemplateName"]),
    both(MakesVersion, &[
        "block_device_mappings", "capacity_reservation_specification", "cpu_options", "credit_specification",
        "description", "disable_api_stop", "disable_api_termination", "ebs_optimized", "enclave_options",
        "hibernation_options", "iam_instance_profile", "image_id", "instance_initiated_shutdown_behavior",
        "instance_market_options", "instance_requirements", "instance_type", "kernel_id", "key_name",
        "license_specification", "maintenance_options", "metadata_options", "monitoring", "network_interfaces",
        "network_performance_options", "placement", "private_dns_name_options", "ram_disk_id",
        "secondary_interfaces", "security_group_names", "tag_specifications", "vpc_security_group_ids",
        "LicenseSpecifications", "SecurityGroupIds", "SecurityGroups", "VersionDescription",
    ]),
    // Which version a group gets is compared with the group.
    both(Harmless, &["arn", "default_version", "id", "latest_version", "tags", "tags_all", "update_default_version"]),
];

#[rustfmt::skip]
const LAUNCH_CONFIGURATION: &[Row] = &[
    both(ComparedApart, &["user_data", "user_data_base64"]),
    both(MakesVersion, &[
        "associate_public_ip_address", "ebs_block_device", "ebs_optimized", "enable_monitoring",
        "ephemeral_block_device", "iam_instance_profile", "image_id", "instance_type", "key_name",
        "metadata_options", "placement_tenancy", "root_block_device", "security_groups", "spot_price",
        "BlockDeviceMappings", "InstanceMonitoring", "KernelId", "RamDiskId",
    ]),
    both(Recreates, &["name", "name_prefix", "region", "LaunchConfigurationName"]),
    both(Harmless, &["arn", "id"]),
];

#[rustfmt::skip]
const MANAGED_GROUP: &[Row] = &[
    both(ComparedApart, &["launch_template"]),
    both(Recreates, &[
        "ami_type", "capacity_type", "cluster_name", "disk_size", "instance_types", "node_group_name",
        "node_group_name_prefix", "node_role_arn", "region", "remote_access", "subnet_ids", "NodeRole", "Subnets",
    ]),
    both(Rolls, &["release_version", "version"]),
    both(Updates, &["labels", "taint", "Taints"]),
    both(Harmless, &[
        "arn", "force_update_version", "id", "node_repair_config", "resources", "scaling_config", "status",
        "tags", "tags_all", "timeouts", "update_config", "ForceUpdateEnabled",
    ]),
];

#[rustfmt::skip]
const AUTOSCALING_GROUP: &[Row] = &[
    both(ComparedApart, &["launch_configuration", "launch_template", "LaunchConfigurationName"]),
    both(Recreates, &["name", "name_prefix", "region", "AutoScalingGroupName", "InstanceId"]),
    (Refreshes, MayRefresh, &["mixed_instances_policy"]),
    (ReachesNewNodes, Refreshes, &["placement_group", "vpc_zone_identifier"]),
    (ReachesNewNodes, MayRefresh, &["availability_zones"]),
    both(ReachesNewNodes, &["protect_from_scale_in", "tag", "tags", "NewInstancesProtectedFromScaleIn"]),
    both(Updates, &["load_balancers", "target_group_arns", "traffic_source", "LoadBalancerNames", "TrafficSources"]),
    both(Harmless, &[
        "arn", "default_cooldown", "default_instance_warmup", "desired_capacity", "enabled_metrics",
        "force_delete", "force_delete_warm_pool", "health_check_grace_period", "id",
        "ignore_failed_scaling_activities", "instance_maintenance_policy", "instance_refresh", "max_size",
        "metrics_granularity", "min_elb_capacity", "min_size", "predicted_capacity", "termination_policies",
        "timeouts", "wait_for_capacity_timeout", "wait_for_elb_capacity", "warm_pool_size",
        "Cooldown", "MetricsCollection", "NotificationConfiguration", "NotificationConfigurations", "UpdatePolicy",
    ]),
];

#[rustfmt::skip]
const INSTANCE: &[Row] = &[
    both(ComparedApart, &["launch_template", "user_data", "user_data_base64"]),
    both(Recreates, &[
        "ami", "associate_public_ip_address", "availability_zone", "enclave_options", "hibernation", "key_name",
        "network_interface", "private_ip", "region", "security_groups", "subnet_id",
        "HibernationOptions", "ImageId", "NetworkInterfaces", "PrivateIpAddress",
    ]),
    (Recreates, Restarts, &["ebs_optimized"]),
    both(Restarts, &["instance_type"]),
    both(Updates, &[
        "iam_instance_profile", "metadata_options", "source_dest_check", "vpc_security_group_ids", "SecurityGroupIds",
    ]),
    both(Harmless, &[
        "arn", "disable_api_stop", "disable_api_termination", "id", "instance_state", "monitoring", "private_dns",
        "public_dns", "public_ip", "tags", "tags_all", "timeouts", "user_data_replace_on_change", "volume_tags",
    ]),
];

/// Lists whose order Terraform ignores.
const SETS: [&str; 8] = [
    "availability_zones",
    "security_groups",
    "subnet_ids",
    "tag",
    "taint",
    "target_group_arns",
    "vpc_security_group_ids",
    "vpc_zone_identifier",
];

/// What a change to `field` does, if that is declared.
pub(crate) fn effect_of(tool: Tool, kind: Kind, field: &str) -> Option<Effect> {
    let rows = match kind {
        Kind::LaunchTemplate => LAUNCH_TEMPLATE,
        Kind::LaunchConfiguration => LAUNCH_CONFIGURATION,
        Kind::ManagedGroup => MANAGED_GROUP,
        Kind::AutoScalingGroup => AUTOSCALING_GROUP,
        Kind::Instance => INSTANCE,
    };
    let (in_terraform, in_cloudformation, _) =
        rows.iter().find(|(.., names)| names.iter().any(|name| is_same_name(name, field)))?;
    Some(if tool == Tool::CloudFormation { *in_cloudformation } else { *in_terraform })
}

pub(crate) fn is_set(tool: Tool, field: &str) -> bool {
    tool != Tool::CloudFormation && SETS.contains(&field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_field_has_two_effects() {
        for rows in
            [LAUNCH_TEMPLATE, LAUNCH_CONFIGURATION, MANAGED_GROUP, AUTOSCALING_GROUP, INSTANCE]
        {
            let names: Vec<&str> =
                rows.iter().flat_map(|(.., names)| names.iter().copied()).collect();
            for (index, name) in names.iter().enumerate() {
                assert!(!names[..index].iter().any(|other| is_same_name(name, other)), "{name}");
            }
        }
    }

    #[test]
    fn a_field_has_its_effect_in_either_spelling() {
        let of = |tool, name| effect_of(tool, Kind::AutoScalingGroup, name);
        assert_eq!(of(Tool::Plan, "vpc_zone_identifier"), Some(ReachesNewNodes));
        assert_eq!(of(Tool::CloudFormation, "VPCZoneIdentifier"), Some(Refreshes));
        assert_eq!(of(Tool::Terraform, "max_instance_lifetime"), None);
    }
}
