//! Which properties of a resource decide what `Ref` and `Fn::GetAtt` give.
//!
//! A name, an ID or an ARN lasts until the resource is replaced. Without this table, a new rule in a
//! security group would put the ID in doubt, and with it everything that uses the group.

/// A type, its attributes that last as long as the resource, and the properties that replace it.
type Identity = (&'static str, &'static [&'static str], &'static [&'static str]);

#[rustfmt::skip]
const IDENTITIES: &[Identity] = &[
    ("AWS::EC2::LaunchTemplate", &["LaunchTemplateId"], &["LaunchTemplateName"]),
    ("AWS::EC2::SecurityGroup", &["GroupId", "Id", "VpcId"], &["GroupDescription", "GroupName", "VpcId"]),
    ("AWS::EC2::Subnet", &["SubnetId"], &[
        "AvailabilityZone", "AvailabilityZoneId", "CidrBlock", "Ipv4IpamPoolId", "Ipv4NetmaskLength",
        "Ipv6CidrBlock", "Ipv6IpamPoolId", "Ipv6Native", "Ipv6NetmaskLength", "OutpostArn", "VpcId",
    ]),
    ("AWS::EC2::VPC", &["CidrBlock", "VpcId"], &[
        "CidrBlock", "InstanceTenancy", "Ipv4IpamPoolId", "Ipv4NetmaskLength",
    ]),
    ("AWS::ECS::Cluster", &["Arn"], &["ClusterName"]),
    ("AWS::EKS::Cluster", &["Arn", "CertificateAuthorityData", "ClusterSecurityGroupId", "Endpoint"], &[
        "AccessConfig", "BootstrapSelfManagedAddons", "EncryptionConfig", "KubernetesNetworkConfig", "Name",
        "OutpostConfig", "RoleArn",
    ]),
    ("AWS::IAM::InstanceProfile", &["Arn"], &["InstanceProfileName", "Path"]),
    ("AWS::IAM::Role", &["Arn", "RoleId"], &["Path", "RoleName"]),
    ("AWS::KMS::Key", &["Arn", "KeyId"], &[]),
    ("AWS::Logs::LogGroup", &["Arn"], &["LogGroupName"]),
];

/// The only properties that can alter this attribute, or `Ref` if there is none. `None` means any.
pub(crate) fn deciding_properties(
    type_name: &str,
    attribute: Option<&str>,
) -> Option<&'static [&'static str]> {
    let (_, lasting, properties) = IDENTITIES.iter().find(|(name, ..)| *name == type_name)?;
    attribute.is_none_or(|name| lasting.contains(&name)).then_some(*properties)
}
