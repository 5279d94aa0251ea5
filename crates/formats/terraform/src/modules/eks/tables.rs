//! Where each argument of the module goes. What a change to it then does is the resource's matter.

use crate::modules::translation::Table;

/// An argument that is written with this value is the same as one that is left out.
#[rustfmt::skip]
pub(super) const DEFAULTS: [(&str, &str); 10] = [
    ("attach_cluster_primary_security_group", "false"), 
    ("create_autoscaling_group", "true"), ("create_iam_instance_profile", "true"), ("create_iam_role", "true"),
    ("create_placement_group", "false"), ("enable_efa_support", "false"), ("iam_role_use_name_prefix", "true"),
    ("launch_template_use_name_prefix", "true"), ("protect_from_scale_in", "false"), ("use_name_prefix", "true"),
];

#[rustfmt::skip]
pub(super) const TEMPLATE: Table = Table {
    same: &[
        "block_device_mappings", "capacity_reservation_specification", "cpu_options", "credit_specification",
        "disable_api_termination", "ebs_optimized", "enclave_options", "instance_market_options", "kernel_id",
        "key_name", "maintenance_options", "metadata_options", "placement", "private_dns_name_options",
        "ram_disk_id",
    ],
    renamed: &[
        ("default_version", &["launch_template_default_version"]),
        ("description", &["launch_template_description"]),
        ("image_id", &["ami_id"]),
        ("license_specification", &["license_specifications"]),
        ("monitoring", &["enable_monitoring"]),
        ("name", &["launch_template_name", "launch_template_use_name_prefix"]),
        ("network_interfaces", &["network_interfaces", "enable_efa_support"]),
        ("tag_specifications", &["tag_specifications", "tags", "name"]),
        ("update_default_version", &["update_launch_template_default_version"]),
        ("vpc_security_group_ids", &[
            "vpc_security_group_ids", "attach_cluster_primary_security_group",
            "cluster_primary_security_group_id", "node_security_group_id",
        ]),
    ],
};

#[rustfmt::skip]
pub(super) const SELF_MANAGED_TEMPLATE: Table = Table {
    same: &["hibernation_options", "instance_initiated_shutdown_behavior", "instance_requirements", "instance_type"],
    renamed: &[("iam_instance_profile", &[
        "create_iam_instance_profile", "iam_instance_profile_arn", "iam_role_name", "iam_role_path",
        "iam_role_use_name_prefix",
    ])],
};

#[rustfmt::skip]
pub(super) const MANAGED: Table = Table {
    same: &[
        "capacity_type", "cluster_name", "force_update_version", "instance_types", "labels", "node_repair_config",
        "remote_access", "subnet_ids", "tags", "timeouts", "update_config",
    ],
    renamed: &[("node_group_name", &["name", "use_name_prefix"]), ("taint", &["taints"])],
};

#[rustfmt::skip]
pub(super) const SELF_MANAGED: Table = Table {
    same: &[
        "availability_zones", "default_cooldown", "default_instance_warmup", "enabled_metrics", "force_delete",
        "health_check_grace_period", "ignore_failed_scaling_activities", "instance_maintenance_policy",
        "instance_refresh", "metrics_granularity", "placement_group", "protect_from_scale_in",
        "target_group_arns", "termination_policies", "timeouts", "wait_for_capacity_timeout",
    ],
    renamed: &[
        ("name", &["name", "use_name_prefix"]),
        ("tag", &["tags", "cluster_name"]),
        ("vpc_zone_identifier", &["subnet_ids"]),
    ],
};

/// What the header of the user data is made of.
#[rustfmt::skip]
pub(super) const HEADER: [&str; 7] = [
    "additional_cluster_dns_ips", "cluster_auth_base64", "cluster_endpoint", "cluster_ip_family", "cluster_name",
    "cluster_service_cidr", "cluster_service_ipv4_cidr",
];

#[rustfmt::skip]
pub(super) const HARMLESS_TO_GROUP: [&str; 18] = [
    "account_id", "autoscaling_group_tags", "create_access_entry", "create_iam_role_policy", "create_schedule",
    "delete_timeout", "description", "desired_size", "iam_role_additional_policies", "iam_role_attach_cni_policy",
    "iam_role_description", "iam_role_permissions_boundary", "iam_role_policy_statements", "iam_role_tags",
    "max_size", "min_size", "schedules", "security_group_tags",
];

/// The cluster's arguments that reach no node, without any `cluster_` at their start.
#[rustfmt::skip]
pub(super) const HARMLESS_TO_CLUSTER: &[&str] = &[
    "access_entries", "additional_security_group_ids", "addons", "addons_timeouts", "attach_cluster_encryption_policy",
    "attach_encryption_policy", "authentication_mode", "aws_auth_*", "cloudwatch_log_group_*",
    "control_plane_scaling_config", "create_aws_auth_configmap", "create_cloudwatch_log_group",
    "create_cluster_primary_security_group_tags", "create_cni_ipv6_iam_policy", "create_primary_security_group_tags",
    "custom_oidc_thumbprints", "dataplane_wait_duration", "deletion_protection", "enable_auto_mode_custom_tags",
    "enable_cluster_creator_admin_permissions", "enable_efa_support", "enable_irsa", "enable_kms_key_rotation",
    "enable_security_groups_for_pods", "enabled_log_types", "encryption_policy_*", "endpoint_private_access",
    "endpoint_public_access*", "fargate_profile*", "force_update_version", "iam_role_additional_policies",
    "iam_role_description", "iam_role_permissions_boundary", "iam_role_tags", "identity_providers",
    "include_oidc_root_ca_thumbprint", "kms_key_*", "manage_aws_auth*", "map_accounts", "map_roles", "map_users",
    "node_iam_role_*", "node_security_group_additional_rules", "node_security_group_enable_recommended_rules",
    "node_security_group_ntp_*", "node_security_group_tags", "openid_connect_audiences",
    "security_group_additional_rules", "security_group_tags", "timeouts", "upgrade_policy", "write_kubeconfig",
    "zonal_shift_config",
];
