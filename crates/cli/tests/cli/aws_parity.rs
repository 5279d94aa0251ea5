//! One managed group and its launch template, written as Terraform, as a plan and as CloudFormation.
//! Each fault and each verdict is the same in all three.

use serde_json::{Value as Json, json};
use touchpaper_core::base64;

use crate::sandbox::{Sandbox, verdicts};

const IMAGE: &str = "resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.33/x86_64/1.50.0/image_id";

#[derive(Clone, Copy)]
struct Launch {
    ami_type: &'static str,
    release: Option<&'static str>,
    image: Option<&'static str>,
    instance_type: &'static str,
    device: &'static str,
    gibibytes: u32,
    label: &'static str,
    effect: &'static str,
    max_size: u32,
    user_data: &'static str,
}

const SOUND: Launch = Launch {
    ami_type: "BOTTLEROCKET_x86_64",
    release: Some("1.50.0-0a1b2c3d"),
    image: None,
    instance_type: "m5.large",
    device: "/dev/xvdb",
    gibibytes: 100,
    label: "web",
    effect: "NO_SCHEDULE",
    max_size: 4,
    user_data: "[settings]\nmotd = 'a'\n",
};

impl Launch {
    /// The template and the group, by the AWS provider's names.
    fn arguments(self) -> [Json; 2] {
        let disk = json!({"device_name": self.device, "ebs": [{"volume_size": self.gibibytes}]});
        let template = json!({
            "id": "lt-1", "image_id": self.image, "instance_type": self.instance_type,
            "block_device_mappings": [disk], "user_data": base64(self.user_data.as_bytes()),
        });
        let group = json!({
            "ami_type": self.ami_type, "release_version": self.release, "labels": {"team": self.label},
            "taint": [{"key": "a", "effect": self.effect}], "scaling_config": [{"max_size": self.max_size}],
        });
        [template, group]
    }

    fn terraform(self) -> String {
        let Self { ami_type, instance_type, device, gibibytes, label, effect, max_size, .. } = self;
        let [image, release, user_data] =
            [json!(self.image), json!(self.release), json!(self.user_data)];
        format!(
            r#"resource "aws_launch_template" "a" {{
  image_id      = {image}
  instance_type = "{instance_type}"
  user_data     = base64encode({user_data})
  block_device_mappings {{
    device_name = "{device}"
    ebs {{ volume_size = {gibibytes} }}
  }}
}}
resource "aws_eks_node_group" "a" {{
  ami_type        = "{ami_type}"
  release_version = {release}
  labels          = {{ team = "{label}" }}
  taint {{
    key    = "a"
    effect = "{effect}"
  }}
  scaling_config {{ max_size = {max_size} }}
  launch_template {{
    id      = aws_launch_template.a.id
    version = aws_launch_template.a.latest_version
  }}
}}
"#
        )
    }

    fn cloudformation(self) -> String {
        let disk = json!({"DeviceName": self.device, "Ebs": {"VolumeSize": self.gibibytes}});
        let newest = json!({"Fn::GetAtt": ["Template", "LatestVersionNumber"]});
        let template = json!({"LaunchTemplateData": {
            "ImageId": self.image, "InstanceType": self.instance_type, "BlockDeviceMappings": [disk],
            "UserData": {"Fn::Base64": self.user_data},
        }});
        let group = json!({
            "AmiType": self.ami_type, "ReleaseVersion": self.release, "Labels": {"team": self.label},
            "Taints": [{"Key": "a", "Effect": self.effect}], "ScalingConfig": {"MaxSize": self.max_size},
            "LaunchTemplate": {"Id": {"Ref": "Template"}, "Version": newest},
        });
        let resources = json!({
            "Template": {"Type": "AWS::EC2::LaunchTemplate", "Properties": template},
            "Group": {"Type": "AWS::EKS::Nodegroup", "Properties": group},
        });
        json!({"Resources": resources}).to_string()
    }

    /// The plan that makes this of what is `SOUND`.
    fn plan(self) -> String {
        let ([old_template, mut old_group], [template, mut group]) =
            (SOUND.arguments(), self.arguments());
        old_group["launch_template"] = json!([{"id": "lt-1", "version": "1"}]);
        let version = if template == old_template { "1" } else { "2" };
        group["launch_template"] = json!([{"id": "lt-1", "version": version}]);
        let resource = |type_name: &str, actions: &[&str], before: Json, after: Json| {
            let change = json!({"actions": actions, "before": before, "after": after});
            json!({"address": format!("{type_name}.a"), "type": type_name, "change": change})
        };
        let actions: &[&str] =
            if self.ami_type == SOUND.ami_type { &["update"] } else { &["delete", "create"] };
        let resources = [
            resource("aws_launch_template", &["update"], old_template, template),
            resource("aws_eks_node_group", actions, old_group, group),
        ];
        json!({"resource_changes": resources}).to_string()
    }
}

#[test]
fn each_fault_of_a_launch_is_found_in_every_spelling() {
    let nvidia =
        Launch { ami_type: "BOTTLEROCKET_x86_64_NVIDIA", instance_type: "g5.xlarge", ..SOUND };
    for (launch, expected) in [
        (SOUND, &[][..]),
        (Launch { user_data: "[settings]\nmotdd = 'a'\n", ..SOUND }, &["error unknown-setting"]),
        (Launch { user_data: "#!/bin/sh\necho hello\n", ..SOUND }, &["error not-toml"]),
        (
            Launch { user_data: "[settings]\nmotd = \"\\\"a\\\"\"\n", ..SOUND },
            &["warning eks-cannot-merge"],
        ),
        (
            Launch { ami_type: "AL2023_x86_64_STANDARD", release: None, ..SOUND },
            &["error image-mismatch"],
        ),
        (
            Launch { ami_type: "CUSTOM", release: None, image: Some(IMAGE), ..SOUND },
            &["error no-cluster-details"],
        ),
        (Launch { device: "/dev/xvda", ..SOUND }, &["warning size-on-os-volume"]),
        (Launch { device: "dev/xvdb", ..SOUND }, &["error invalid-device-name"]),
        (Launch { device: "/dev/xvda", gibibytes: 3, ..nvidia }, &["error os-volume-too-small"]),
        (Launch { instance_type: "m7g.large", ..SOUND }, &["error wrong-architecture"]),
        (Launch { release: Some("1.50.0"), ..SOUND }, &["error invalid-release-version"]),
        (Launch { effect: "NoSchedule", ..SOUND }, &["error invalid-field"]),
        (
            Launch { user_data: "[settings.kernel]\nlockdown = 'integrity'\n", ..nvidia },
            &["error lockdown-blocks-nvidia"],
        ),
    ] {
        for (name, text) in [
            ("main.tf", launch.terraform()),
            ("plan.json", launch.plan()),
            ("stack.json", launch.cloudformation()),
        ] {
            assert_eq!(verdicts(name, &text, ""), expected, "{text}");
        }
    }
}

#[test]
fn each_change_has_one_verdict_in_every_spelling() {
    for (launch, expected) in [
        (Launch { max_size: 8, ..SOUND }, "none"),
        (Launch { label: "batch", ..SOUND }, "in-place"),
        (Launch { effect: "NO_EXECUTE", ..SOUND }, "in-place"),
        (Launch { gibibytes: 200, ..SOUND }, "replaced"),
        (Launch { release: Some("1.51.0-0a1b2c3d"), ..SOUND }, "replaced"),
        (Launch { ami_type: "BOTTLEROCKET_x86_64_FIPS", ..SOUND }, "replaced"),
        (Launch { user_data: "[settings]\nmotd = 'b'\n", ..SOUND }, "replaced"),
        (Launch { user_data: "[settings]\nmotd = 'a' # the same\n", ..SOUND }, "replaced"),
    ] {
        let sandbox = Sandbox::with(&[
            ("old/main.tf", &SOUND.terraform()),
            ("new/main.tf", &launch.terraform()),
            ("old.json", &SOUND.cloudformation()),
            ("new.json", &launch.cloudformation()),
            ("plan.json", &launch.plan()),
        ]);
        for inputs in ["old new", "old.json new.json", "plan.json"] {
            let ran = sandbox.run(&format!("diff {inputs} --format json"));
            assert_eq!(ran.json()["nodes"][0]["rollout"], expected, "{inputs}: {}", ran.stdout);
            let raises_alarm =
                sandbox.run(&format!("diff {inputs}")).stdout.contains("ARE REPLACED");
            assert_eq!(
                raises_alarm,
                launch.user_data.contains("the same"),
                "{inputs}: {}",
                ran.stdout
            );
        }
    }
}
