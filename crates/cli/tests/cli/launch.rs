//! Faults beside the user data, and the placeholders that silence them.

use crate::sandbox::{CLASS, verdicts};

const WRONG_VOLUME: &str = "warning size-on-os-volume";
const MISMATCH: &str = "error image-mismatch";
const NO_DETAILS: &str = "error no-cluster-details";

#[test]
fn the_volumes_of_a_class() {
    let first = "{deviceName: /dev/xvda, ebs: {volumeSize: 1Ti}}";
    for (fields, expected) in [
        (format!("[{first}]"), &[WRONG_VOLUME][..]),
        (format!("[{first}, {{deviceName: /dev/xvdb}}]"), &[]),
        (format!("[{first}, {{deviceName: \"${{DEVICE}}\"}}]"), &[]),
        (format!("[{first}]\n  instanceStorePolicy: RAID0"), &[]),
        ("[{deviceName: /dev/xvda, ebs: {volumeSize: 19Gi}}]".into(), &[]),
    ] {
        let class = format!("{CLASS}  blockDeviceMappings: {fields}\n");
        assert_eq!(verdicts("a.yaml", &class, ""), expected, "{fields}");
    }
}

#[test]
fn the_family_and_the_image_of_a_class() {
    let start = CLASS.split("  amiSelectorTerms").next().unwrap();
    for (family, term, rest, expected) in [
        ("AL2023", "ssmParameter: /aws/service/bottlerocket/x", "", &[MISMATCH][..]),
        ("Bottlerocket", "ssmParameter: /aws/service/eks/optimized-ami/x", "", &[MISMATCH]),
        ("AL2023", "alias: bottlerocket@latest", "", &["error karpenter-refuses"]),
        ("AL2023", "id: ami-0123", "", &[]),
        ("${FAMILY}", "name: bottlerocket-aws-k8s-*", "", &[]),
        ("Custom", "name: bottlerocket-aws-k8s-*", "", &[NO_DETAILS]),
        ("Custom", "name: bottlerocket-ours-*, owner: self", "", &[]),
        ("Custom", "alias: bottlerocket@latest", "  userData: ${DATA}\n", &[]),
        (
            "Custom",
            "alias: bottlerocket@latest",
            "  userData: |\n    [settings]\n    ${MORE}\n",
            &[],
        ),
    ] {
        let class =
            format!("{start}  amiFamily: {family}\n  amiSelectorTerms: [{{{term}}}]\n{rest}");
        assert_eq!(verdicts("a.yaml", &class, ""), expected, "{class}");
    }
}

#[test]
fn the_volumes_of_a_launch_template() {
    let image = "data \"aws_ssm_parameter\" \"a\" {\n  name = \"/aws/service/bottlerocket/aws-ecs-2/arm64/latest/image_id\"\n}\n";
    let group = "resource \"aws_eks_node_group\" \"a\" {\n  ami_type = \"BOTTLEROCKET_ARM_64\"\n  launch_template {\n    id = aws_launch_template.a.id\n  }\n}\n";
    let by_image = "image_id = data.aws_ssm_parameter.a.value";
    for (beside, arguments, expected) in [
        (image, by_image, &[WRONG_VOLUME][..]),
        (group, "", &[WRONG_VOLUME]),
        ("", "user_data = base64encode(\"[settings.ecs]\\ncluster = 'a'\")", &[WRONG_VOLUME]),
        (image, "image_id = var.image", &[]),
        (
            group,
            "dynamic \"block_device_mappings\" {\n    for_each = var.more\n    content {}\n  }",
            &[],
        ),
    ] {
        let mapping = "block_device_mappings {\n    device_name = \"/dev/xvda\"\n    ebs {\n      volume_size = 80\n    }\n  }";
        let module = format!(
            "{beside}resource \"aws_launch_template\" \"a\" {{\n  {arguments}\n  {mapping}\n}}\n"
        );
        assert_eq!(verdicts("main.tf", &module, ""), expected, "{module}");
    }
}

#[test]
fn a_group_of_eksctl() {
    let quoted = "bottlerocket: {settings: {motd: 'say \"hello\"'}}";
    for (list, fields, expected) in [
        ("managedNodeGroups", quoted, &["warning eks-cannot-merge"][..]),
        ("nodeGroups", quoted, &[]),
        ("nodeGroups", "volumeSize: 100", &[]),
        ("nodeGroups", "volumeSize: 100, volumeName: /dev/xvda", &[WRONG_VOLUME]),
        ("nodeGroups", "taints: [{Key: a, Value: b, Effect: NoSchedule}]", &[]),
        (
            "nodeGroups",
            "taints: [{key: a, effect: NoSchedule, timeAdded: now}]",
            &["error eksctl-refuses"],
        ),
    ] {
        let config = format!(
            "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {{name: demo}}\n{list}:\n  - {{name: a, amiFamily: Bottlerocket, {fields}}}\n"
        );
        assert_eq!(verdicts("a.yaml", &config, ""), expected, "{config}");
    }
}
