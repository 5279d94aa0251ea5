//! CloudFormation, and user data that is written as base64.

use crate::sandbox::Sandbox;

const ECS: &str = "'{{resolve:ssm:/aws/service/bottlerocket/aws-ecs-2/x86_64/latest/image_id}}'";
/// An ECS table with the key `clustr`.
const ENCODED_TYPO: &str = "W3NldHRpbmdzLmVjc10KY2x1c3RyID0gImhlcm9uIgo=";

/// `user_data` starts on line 6, and its further lines need no indentation.
fn stack(image: &str, user_data: &str) -> String {
    format!(
        "Resources:\n  Node:\n    Type: AWS::EC2::Instance\n    Properties:\n      ImageId: {image}\n      UserData: {}\nParameters:\n  Image:\n    Default: /aws/service/bottlerocket/aws-ecs-2/x86_64/latest/image_id\n",
        user_data.replace('\n', "\n        ")
    )
}

fn findings(image: &str, user_data: &str) -> Vec<String> {
    let found = Sandbox::with(&[("stack.yaml", &stack(image, user_data))]).findings("");
    found.iter().map(|finding| finding.replace("stack.yaml:", "")).collect()
}

#[test]
fn each_function_is_read_in_its_short_and_its_long_form() {
    for (user_data, line) in [
        ("!Base64 |\n[settings.ecs]\nclustr = 'a'", 8),
        ("\nFn::Base64: !Sub |\n  [settings.ecs]\n  clustr = '${AWS::StackName}'", 9),
        ("!Base64\nFn::Sub:\n  - \"[settings.ecs]\\n${Line}\\n\"\n  - Line: clustr = 'a'", 9),
        (
            "\nFn::Base64: !Join\n  - \"\\n\"\n  - - '[settings.ecs]'\n    - !Sub clustr = '${A}'",
            10,
        ),
        ("\nFn::Base64: !Join ['', [\"[settings.ecs]\\nclustr = '\", !GetAtt A.B, \"'\"]]", 7),
        ("!If\n- Ours\n- !Base64 \"[settings.ecs]\\nclustr = 'a'\"\n- !Ref AWS::NoValue", 8),
        (
            "\nFn::Base64: !Join\n  - ''\n  - - \"[settings.ecs]\\n\"\n    - Fn::If: [A, '', clustr = 'a']",
            10,
        ),
    ] {
        for image in [ECS, "!Ref Image", "ami-0123"] {
            assert_eq!(
                findings(image, user_data),
                [format!("{line} unknown-setting")],
                "{user_data}"
            );
        }
    }
}

#[test]
fn sound_user_data_has_no_finding() {
    for user_data in [
        "\nFn::Base64: !Sub |\n  [settings.ecs]\n  cluster = \"${!Name}\"\n  metadata-service-rps = ${Rate}\n  ${More}",
        "!Base64 |\n[settings]\nmotd = \"{{resolve:ssm:/motd}}\"",
        "\nFn::Base64: !Join\n  - ''\n  - - \"[settings.ecs]\\nlogging-drivers = [\"\n    - !Join [',', [!If [A, '\"awslogs\"', !Ref 'AWS::NoValue'], '\"none\"', !Ref 'AWS::NoValue']]\n    - ']'",
    ] {
        assert_eq!(findings(ECS, user_data), [""; 0], "{user_data}");
    }
}

#[test]
fn the_image_gives_the_system_the_variant_and_the_release() {
    let kubernetes = "!Base64 \"[settings.kubernetes]\\nmax-pods = 20\"";
    let script = "!Base64 \"#!/bin/sh\\necho hello\"";
    for image in [ECS, "!Ref Image"] {
        assert_eq!(findings(image, kubernetes).len(), 1);
        assert_eq!(findings(image, script), ["6 not-toml"]);
    }
    assert_eq!([findings("ami-0123", kubernetes), findings("ami-0123", script)].concat(), [""; 0]);
    let long_name =
        format!("!Base64 \"[settings.kubernetes]\\ncluster-name = '{}'\"", "a".repeat(64));
    let of = |release| {
        format!(
            "!Sub '{{{{resolve:ssm:/aws/service/bottlerocket/aws-k8s-${{V}}/arm64/{release}/image_id}}}}'"
        )
    };
    assert_eq!(
        [findings(&of("1.26.1"), &long_name).len(), findings(&of("latest"), &long_name).len()],
        [1, 0]
    );
}

#[test]
fn one_condition_picks_both_the_image_and_the_text() {
    let texts = ["\"[settings.ecs]\\ncluster = 'a'\"", "\"#!/bin/sh\\necho hello\""];
    let image = format!("!If [Ours, {ECS}, ami-0123]");
    let choice =
        |[then, otherwise]: [&str; 2]| format!("{{'Fn::Base64': !If [Ours, {then}, {otherwise}]}}");
    assert_eq!(findings(&image, &choice(texts)), [""; 0]);
    assert_eq!(findings(&image, &choice([texts[1], texts[0]])), ["6 not-toml"]);
}

#[test]
fn a_slip_after_the_cdks_first_line_is_reported_as_itself() {
    assert_eq!(
        findings(ECS, "!Base64 |\n#!/bin/bash\n[settings.ecs]\ncluster = a b"),
        ["9 syntax-error"]
    );
}

#[test]
fn plain_text_is_refused_and_a_reference_is_listed() {
    assert_eq!(
        findings(ECS, "!Sub |\n[settings.ecs]\ncluster = '${A}'"),
        ["6 cloudformation-encoding"]
    );
    let sandbox = Sandbox::with(&[("nodes.template", &stack(ECS, "!Ref Data"))]);
    sandbox.run("check --show-unchecked").ends(0, "known only when the stack is deployed");
}

#[test]
fn base64_is_decoded_with_no_other_sign() {
    let versions = format!(
        "{{\"LaunchTemplateVersions\": [\n{{\"LaunchTemplateData\": {{\"ImageId\": \"ami-0123\", \"UserData\": \"{ENCODED_TYPO}\"}}}}]}}"
    );
    let sandbox = Sandbox::with(&[
        ("attribute.json", &format!("{{\"UserData\": {{\"Value\": \"{ENCODED_TYPO}\"}}}}")),
        ("script.yaml", "UserData: IyEvYmluL3NoCmVjaG8gaGVsbG8gd29ybGQK\n"),
        ("versions.json", &versions),
        (
            "wrapped.template",
            &format!("UserData: >\n  {}\n  {}\n", &ENCODED_TYPO[..20], &ENCODED_TYPO[20..]),
        ),
    ]);
    assert_eq!(
        sandbox.findings(""),
        ["attribute.json:1", "versions.json:2", "wrapped.template:2"]
            .map(|place| format!("{place} unknown-setting"))
    );
    sandbox.pipe(&versions, "check -").ends(1, "<stdin>:2").ends(1, "did you mean `cluster`?");
}

#[test]
fn decoded_text_is_quoted_and_compared_like_any_other() {
    let encoded = |toml: &str| stack(ECS, &touchpaper_core::base64(toml.as_bytes()));
    let sandbox = Sandbox::with(&[
        ("typo.yaml", &stack(ECS, ENCODED_TYPO)),
        ("old.yaml", &encoded("[settings.ecs]\ncluster = 'heron'")),
        ("new.yaml", &encoded("[settings.ecs]\ncluster = 'egret'")),
    ]);
    sandbox.run("check typo.yaml").ends(1, "typo.yaml:6").ends(1, "clustr = \"heron\"");
    sandbox.run("diff old.yaml new.yaml").ends(1, "\"heron\" -> \"egret\"");
}

#[test]
fn variables_that_multiply_end_with_a_reason() {
    let double = |inner: String, _| format!("!Sub ['${{A}}${{A}}${{A}}${{A}}', {{A: {inner}}}]");
    let user_data = format!("{{'Fn::Base64': {}}}", (0..20).fold("x".repeat(4096), double));
    let sandbox = Sandbox::with(&[("stack.yaml", &stack(ECS, &user_data))]);
    sandbox.run("check").ends(1, "limit-exceeded");
}

#[test]
fn the_faults_beside_the_user_data_are_found() {
    let template = |image: &str, more: &str| {
        format!(
            "Resources:\n  T:\n    Type: AWS::EC2::LaunchTemplate\n    Properties:\n      LaunchTemplateData:\n        \
             UserData: !Base64 \"settings.kernel.lockdown = 'integrity'\"\n        {image}\n{more}"
        )
    };
    let ssm = |path: &str| format!("ImageId: '{{{{resolve:ssm:/aws/service/{path}/image_id}}}}'");
    let ours = ssm("bottlerocket/aws-k8s-1.33/x86_64/latest");
    let disk = |name| {
        format!("        BlockDeviceMappings: [{{DeviceName: {name}, Ebs: {{VolumeSize: 100}}}}]\n")
    };
    let group = "  G:\n    Type: AWS::EKS::Nodegroup\n    Properties:\n      AmiType: BOTTLEROCKET_x86_64_NVIDIA\n      \
                 ReleaseVersion: 1.40.0-0a1b2c3d\n      LaunchTemplate: {Id: !Ref T}\n";
    for (text, expected) in [
        (template(&ours, &disk("/dev/xvdb")), &[][..]),
        (template(&ours, &disk("/dev/xvda")), &["warning size-on-os-volume"]),
        (template(&ssm("eks/optimized-ami/1.33/amazon-linux-2023"), ""), &["error image-mismatch"]),
        (template("", group), &["error lockdown-blocks-nvidia"]),
    ] {
        assert_eq!(crate::sandbox::verdicts("stack.yaml", &text, ""), expected, "{text}");
    }
}

#[test]
fn what_an_instance_got_is_judged_for_the_variant_that_is_named() {
    let got = |text: &str| {
        format!(r#"{{"UserData": {{"Value": "{}"}}}}"#, touchpaper_core::base64(text.as_bytes()))
    };
    let twice = touchpaper_core::base64(b"[settings.kubernetes]\nmax-pods = 1\n");
    for (text, flags, expected) in [
        ("#!/bin/bash\necho hello there", "", &[][..]),
        ("#!/bin/bash\necho hello there", "--variant aws-k8s-1.33", &["error not-toml"]),
        ("MIME-Version: 1.0\n\n[settings.kubernetes]\nmax-pods = 1\n", "", &["error not-toml"]),
        (&twice, "", &["error not-toml"]),
    ] {
        assert_eq!(crate::sandbox::verdicts("got.json", &got(text), flags), expected, "{text}");
    }
}

/// A launch template `T`, and a resource `G` of this type that uses it as `properties` say.
fn fleet(type_name: &str, properties: &str, more: &str) -> String {
    format!(
        "Parameters:\n  Cluster: {{Type: String}}\n  Stage: {{Type: String, Default: dev}}\n\
         Conditions:\n  IsProd: !Equals [!Ref Stage, prod]\n\
         Resources:\n  Firewall:\n    Type: AWS::EC2::SecurityGroup\n    \
         Properties: {{GroupDescription: nodes, SecurityGroupIngress: [{{FromPort: 443}}]}}\n  \
         T:\n    Type: AWS::EC2::LaunchTemplate\n    Properties:\n      LaunchTemplateData:\n        \
         SecurityGroupIds: [!Ref Firewall]\n        InstanceType: !If [IsProd, m5.4xlarge, m5.large]\n        \
         UserData: {{'Fn::Base64': !Sub \"[settings.kubernetes]\\ncluster-name = '${{Cluster}}'\\nmax-pods = 58\"}}\n  \
         G:\n    Type: AWS::{type_name}\n    Properties: {{{properties}}}\n    {more}\n"
    )
}

const NEWEST: &str =
    "LaunchTemplate: {LaunchTemplateId: !Ref T, Version: !GetAtt T.LatestVersionNumber}";
const ROLLING: &str = "UpdatePolicy: {AutoScalingRollingUpdate: {MaxBatchSize: 1}}";
const SCALING: &str = "AutoScaling::AutoScalingGroup";

/// The verdict on `G` if `from` becomes `to`.
fn rollout(old: &str, from: &str, to: &str) -> String {
    assert!(old.contains(from), "{from}");
    let sandbox = Sandbox::with(&[("old.yaml", old), ("new.yaml", &old.replace(from, to))]);
    let diff = sandbox.run("diff old.yaml new.yaml --format json").json();
    let mut nodes = diff["nodes"].as_array().unwrap().iter();
    let group = nodes.find(|node| node["name"] == "G").unwrap_or_else(|| panic!("{diff}"));
    group["rollout"].as_str().unwrap().to_owned()
}

#[test]
fn a_new_version_reaches_nodes_as_the_group_follows_it() {
    let fixed = "LaunchTemplate: {LaunchTemplateId: !Ref T, Version: 3}";
    let mixed = format!(
        "MixedInstancesPolicy: {{LaunchTemplate: {{{}}}}}",
        NEWEST.replacen("LaunchTemplate", "LaunchTemplateSpecification", 1)
    );
    let managed = |choice: &str| format!("AmiType: BOTTLEROCKET_x86_64, {choice}");
    let replacing =
        |switch| format!("UpdatePolicy: {{AutoScalingReplacingUpdate: {{WillReplace: {switch}}}}}");
    for (template, expected) in [
        (fleet(SCALING, NEWEST, ROLLING), "replaced"),
        (fleet(SCALING, &mixed, ROLLING), "replaced"),
        (fleet(SCALING, NEWEST, &replacing("true")), "replaced"),
        (fleet(SCALING, NEWEST, &replacing("false")), "new-nodes-only"),
        (fleet(SCALING, NEWEST, &replacing("!Ref Cluster")), "unknown"),
        (fleet(SCALING, NEWEST, ""), "new-nodes-only"),
        (fleet(SCALING, &mixed, ""), "new-nodes-only"),
        (fleet(SCALING, fixed, ROLLING), "none"),
        (fleet(SCALING, &fixed.replace('3', "!Ref Cluster"), ROLLING), "unknown"),
        (
            fleet("EKS::Nodegroup", &managed(&NEWEST.replace("LaunchTemplateId", "Id")), ""),
            "replaced",
        ),
        (fleet("EKS::Nodegroup", &managed("LaunchTemplate: {Id: !Ref T}"), ""), "none"),
        (fleet("EC2::Instance", NEWEST, ""), "replaced"),
    ] {
        assert_eq!(rollout(&template, "58", "110"), expected, "{template}");
    }
}

#[test]
fn only_what_reaches_the_launch_counts() {
    let template = fleet(SCALING, &format!("MaxSize: 4, {NEWEST}"), ROLLING);
    for (from, to, expected) in [
        ("FromPort: 443", "FromPort: 80", "none"),
        ("MaxSize: 4", "MaxSize: '8'", "none"),
        ("[!Ref Firewall]", "[{Ref: Firewall}] # the same", "none"),
        ("GroupDescription: nodes", "GroupDescription: hosts", "unknown"),
        ("m5.large", "m6i.large", "replaced"),
        ("m5.4xlarge", "m6i.4xlarge", "unknown"),
        ("MaxSize: 4", "MaxSize: 4, Invented: 1", "unknown"),
        ("MaxSize: 4", "MaxSize: 4, VPCZoneIdentifier: [a]", "replaced"),
    ] {
        assert_eq!(rollout(&template, from, to), expected, "{to}");
    }
}

#[test]
fn a_managed_groups_own_fields_have_their_verdicts() {
    let properties = "AmiType: BOTTLEROCKET_x86_64, DiskSize: 20, Labels: {team: a}, ReleaseVersion: 1.50.0-0a1b2c3d";
    let template = fleet("EKS::Nodegroup", properties, "");
    for (from, to, expected) in [
        ("team: a", "team: b", "in-place"),
        ("DiskSize: 20", "DiskSize: 40", "replaced"),
        ("1.50.0", "1.51.0", "replaced"),
        (", ReleaseVersion: 1.50.0-0a1b2c3d", "", "unknown"),
        ("  G:", "  Renamed:", "replaced"),
    ] {
        assert_eq!(rollout(&template, from, to), expected, "{to}");
    }
}

#[test]
fn a_managed_groups_launch_is_checked() {
    for (properties, expected) in [
        ("Taints: [{Key: a, Effect: NO_SCHEDULE}], Labels: {a: !Ref Cluster}", &[][..]),
        ("Taints: [{Key: a, Effect: NoSchedule}]", &["error invalid-field"]),
        ("InstanceTypes: [m7g.large]", &["error wrong-architecture"]),
        ("ReleaseVersion: 1.50.0", &["error invalid-release-version"]),
    ] {
        let text =
            fleet("EKS::Nodegroup", &format!("AmiType: BOTTLEROCKET_x86_64, {properties}"), "");
        assert_eq!(crate::sandbox::verdicts("stack.yaml", &text, ""), expected, "{properties}");
    }
}

#[test]
fn another_public_image_is_a_certain_change_unless_it_may_be_the_latest() {
    let image =
        |path| format!("ImageId: '{{{{resolve:ssm:/aws/service/bottlerocket/{path}/image_id}}}}'");
    for (old, new, expected) in [
        ("aws-k8s-1.32/x86_64/latest", "aws-k8s-1.33/x86_64/latest", "replaced"),
        ("aws-k8s-1.33/x86_64/1.50.0", "aws-k8s-1.33/x86_64/1.51.0", "replaced"),
        ("aws-k8s-1.33/x86_64/latest", "aws-k8s-1.33/x86_64/1.51.0", "unknown"),
    ] {
        let template = fleet("EC2::Instance", &image(old), "");
        assert_eq!(rollout(&template, old, new), expected, "{new}");
    }
}

#[test]
fn a_group_is_compared_although_its_default_is_another_system() {
    let properties =
        "AmiType: !If [IsProd, BOTTLEROCKET_x86_64, AL2023_x86_64_STANDARD], DiskSize: 20";
    let template = fleet("EKS::Nodegroup", properties, "");
    assert_eq!(rollout(&template, "DiskSize: 20", "DiskSize: 40"), "unknown");
    assert_eq!(rollout(&template, "FromPort: 443", "FromPort: 80"), "none");
}

#[test]
fn another_image_in_a_file_of_parameters_does_not_pass() {
    let path = "/aws/service/bottlerocket/aws-ecs-2/x86_64/1.50.0/image_id";
    for old in [
        format!(r#"[{{"ParameterKey": "Image", "ParameterValue": "{path}"}}]"#),
        format!(r#"{{"Parameters": {{"Image": "{path}"}}}}"#),
    ] {
        let new = old.replace("1.50.0", "1.51.0");
        let sandbox = Sandbox::with(&[("old/prod.json", &old), ("new/prod.json", &new)]);
        sandbox.run("diff old new").ends(1, "this gives a stack a parameter");
        sandbox.run("diff old old").ends(0, "");
    }
}

#[test]
fn a_placeholder_outside_sub_is_explained() {
    let text = stack(ECS, "!Base64 |\n[settings.kernel]\nlockdown = \"${Mode}\"");
    Sandbox::with(&[("stack.yaml", &text)]).run("check").ends(1, "only `Fn::Sub` does");
}

#[test]
fn like_named_groups_of_two_templates_are_told_apart() {
    let text = fleet(SCALING, NEWEST, ROLLING);
    let changed = text.replace("58", "110");
    let sandbox = Sandbox::with(&[
        ("old/a.yaml", &text),
        ("old/b.yaml", &changed),
        ("new/a.yaml", &text),
        ("new/b.yaml", &text),
    ]);
    let diff = sandbox.run("diff old new --format json").json();
    let verdicts: Vec<_> =
        diff["nodes"].as_array().unwrap().iter().map(|node| &node["rollout"]).collect();
    assert_eq!(verdicts, ["none", "replaced"], "{diff}");
}

#[test]
fn base64_under_another_programs_key_is_checked_and_compared() {
    let inputs = |image| format!(r#"[{{"imageId": "{image}", "userData": "{ENCODED_TYPO}"}}]"#);
    Sandbox::with(&[]).pipe(inputs("ami-1"), "check -").ends(1, "did you mean `cluster`?");
    let sound = |image| {
        inputs(image)
            .replace(ENCODED_TYPO, &touchpaper_core::base64(b"[settings.ecs]\ncluster = 'a'"))
    };
    let sandbox = Sandbox::with(&[("old.json", &sound("ami-1")), ("new.json", &sound("ami-2"))]);
    sandbox.run("diff old.json new.json --fail-on replacement").ends(1, "`imageId`");
}

#[test]
#[cfg(target_os = "linux")]
fn literals_that_unpack_to_gigabytes_are_refused() {
    let toml = format!("[settings]\nmotd = \"{}\"\n", "a".repeat(1_800_000));
    let literal = touchpaper_core::base64(&touchpaper_core::gzip(toml.as_bytes()));
    let resource = |index| {
        format!(
            "  N{index}:\n    Type: AWS::EC2::Instance\n    Properties: {{UserData: {literal}}}\n"
        )
    };
    let text = format!("Resources:\n{}", (0..800).map(resource).collect::<String>());
    let sandbox = Sandbox::with(&[("stack.yaml", &text)]);
    sandbox.shell("ulimit -v 1048576; \"$0\" check --jobs 1").ends(1, "limit-exceeded");
}
