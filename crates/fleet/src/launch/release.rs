//! EKS names a release in one form only.

use touchpaper_core::{Fault, Rule, Shown, Stage, Text};

macro_rules! managed_group {
    ($release:literal) => {
        concat!(
            "resource \"aws_eks_node_group\" \"workers\" {\n  ami_type        = \"BOTTLEROCKET_x86_64\"\n",
            "  release_version = \"", $release, "\"\n}\n"
        )
    };
}

pub(super) static INVALID_RELEASE_VERSION: Rule = Rule::error(
    "invalid-release-version",
    Stage::Delivery,
    "EKS refuses a managed group's release unless it is the version, a dash and eight hex digits. \
     Karpenter's alias and SSM paths take the version alone.",
)
.examples(managed_group!("1.50.0"), managed_group!("1.50.0-80378023"))
.in_file("main.tf");

/// The release that a managed group asks EKS for.
#[derive(Clone)]
pub struct ReleaseVersion {
    /// The field that holds it.
    pub field: &'static str,
    /// What is written there.
    pub text: Text<'static>,
}

fn is_well_formed(release: &str) -> bool {
    let Some((version, commit)) = release.split_once('-') else { return false };
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    version.split('.').count() == 3
        && version.split('.').all(is_number)
        && commit.len() == 8
        && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl ReleaseVersion {
    pub(super) fn check(&self) -> Option<Fault> {
        let release = self.text.known().filter(|text| !text.is_empty() && !is_well_formed(text))?;
        let message = format!(
            "EKS refuses {} as the `{}` of a Bottlerocket group",
            Shown(release),
            self.field
        );
        let help = "write the version and its commit, such as `1.50.0-80378023`; the SSM parameter \
                    `/aws/service/bottlerocket/VARIANT/ARCH/VERSION/image_version` has them";
        Some(
            Fault::new(&INVALID_RELEASE_VERSION, self.text.span(), message)
                .key(self.field)
                .help(help),
        )
    }
}
