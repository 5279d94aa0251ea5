//! AWS credentials, CloudFormation and Auto Scaling: a section of Touchpaper.
//!
//! ```
//! use touchpaper_core::{Registry, Secrecy};
//!
//! let registry = Registry::new([touchpaper_aws::SECTION]).unwrap();
//! assert_eq!(registry.setting(&["aws", "credentials"]).unwrap().secrecy(), Secrecy::Secret);
//! ```

mod fips;
mod region;

use touchpaper_core::{
    Group, ImageDefault, Kind, Release, Review, Rule, Section, Setting, Variants,
    defaults::{Bool, Str, found_at_boot, preset},
};
use touchpaper_strings::{BASE64, SINGLE_LINE};

/// This section.
pub static SECTION: &dyn Section = &AwsSection;

touchpaper_core::register!(AwsSection);

const LINE: Kind = Kind::Text(&SINGLE_LINE);

const GENERATES_CONFIG: Variants = Variants::AWS.and(Variants::VMWARE_K8S);
const CONFIG: &[ImageDefault] = &[
    found_at_boot("a profile with FIPS endpoints")
        .on(GENERATES_CONFIG)
        .since(1, 27, 0)
        .only("with FIPS", |node| Some(node.image().is_fips())),
    found_at_boot("a profile without FIPS endpoints").on(GENERATES_CONFIG).since(1, 27, 0),
];

const SETTINGS: &[Group] = &[
    Group::new(
        "aws",
        &[
            Setting::new(
                "region",
                LINE,
                r#""eu-west-1""#,
                "The region. On EC2 the node finds its own.",
            )
            .defaults(&[found_at_boot("the instance's own region").on(Variants::AWS)])
            .later_on(Variants::ON_PREMISES_K8S, Release::new(1, 11, 0)),
            Setting::new(
                "config",
                Kind::Text(&BASE64),
                r#""W2RlZmF1bHRdCg==""#,
                "The AWS `config` file, in base64.",
            )
            .defaults(CONFIG)
            .since(1, 11, 0)
            .secret(),
            Setting::new(
                "credentials",
                Kind::Text(&BASE64),
                r#""W2RlZmF1bHRdCg==""#,
                "The AWS `credentials` file, in base64.",
            )
            .since(1, 11, 0)
            .secret(),
            Setting::new(
                "profile",
                LINE,
                r#""default""#,
                "The profile that is used from those files.",
            )
            .defaults(&[
                preset(Str("default")).on(Variants::KUBERNETES),
                preset(Str("default")).since(1, 27, 0),
            ])
            .since(1, 11, 0)
            .restarts(&["kubelet"])
            .restarts_on_ecs(&[]),
        ],
    )
    .on(Variants::AWS.and(Variants::KUBERNETES))
    .restarts(&[]),
    Group::new(
        "cloudformation",
        &[
            Setting::new(
                "should-signal",
                Kind::Boolean,
                "true",
                "Whether the node tells CloudFormation how its boot went.",
            )
            .defaults(&[preset(Bool(false))]),
            Setting::new("stack-name", LINE, r#""workers""#, "The stack that is told.")
                .defaults(&[preset(Str(""))]),
            Setting::new(
                "logical-resource-id",
                LINE,
                r#""NodeGroup""#,
                "The resource of that stack that the node belongs to.",
            )
            .defaults(&[preset(Str(""))]),
        ],
    )
    .on(Variants::AWS)
    .since(1, 6, 2)
    .restarts(&["cfsignal"]),
    Group::new(
        "autoscaling",
        &[Setting::new(
            "should-wait",
            Kind::Boolean,
            "true",
            "Keeps a node in a warm pool from joining until it is put in service.",
        )
        .defaults(&[preset(Bool(false))])],
    )
    .on(Variants::EKS.and(Variants::ECS))
    .since(1, 8, 0)
    .later_on(Variants::EKS, Release::new(1, 12, 0))
    .restarts(&[]),
];

static RULES: &[&Rule] = &[&fips::NO_ENDPOINTS, &region::MISMATCH];

struct AwsSection;

impl Section for AwsSection {
    fn name(&self) -> &'static str {
        "aws"
    }

    fn settings(&self) -> &'static [Group] {
        SETTINGS
    }

    fn rules(&self) -> &'static [&'static Rule] {
        RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        let fault = fips::check(review);
        review.report_all(fault);
        region::check(review);
    }
}
