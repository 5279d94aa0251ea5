//! Changes every field of every sample plan and template in turn. `diff` may pass only for a field
//! that is named here as harmless.

use std::{fs, path::Path};

use serde_json::{Value as Json, json};
use touchpaper_core::base64;

use crate::sandbox::Sandbox;

const CASES: &str = "../../conformance/cases";

/// The fields of the samples that do nothing to running nodes, in lower case and without underscores.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "arn", "defaultversion", "desiredcapacity", "forceupdateenabled", "forceupdateversion", "id", "instancerefresh",
    "instancestate", "latestversion", "maxsize", "minsize", "noderepairconfig", "resources", "scalingconfig", "status",
    "tags", "tagsall", "timeouts", "updateconfig", "updatedefaultversion", "userdatareplaceonchange",
    "volumetags",
];

fn is_harmless(field: &str) -> bool {
    HARMLESS.contains(&field.to_lowercase().replace('_', "").as_str())
}

/// The JSON files below `folder` that hold `word`.
fn samples(folder: &Path, word: &str, found: &mut Vec<Json>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            samples(&path, word, found);
        } else if path.extension().is_some_and(|ending| ending == "json") {
            let text = fs::read_to_string(path).unwrap_or_default();
            found.extend(serde_json::from_str(&text).ok().filter(|_| text.contains(word)));
        }
    }
}

/// Each way to change one scalar of `value`.
fn edits(value: &Json) -> Vec<Json> {
    let within = |key: &dyn Fn(&mut Json) -> &mut Json, inner: &Json| -> Vec<Json> {
        let put = |edited| {
            let mut whole = value.clone();
            *key(&mut whole) = edited;
            whole
        };
        edits(inner).into_iter().map(put).collect()
    };
    match value {
        Json::Array(items) if !items.is_empty() => (0..items.len())
            .flat_map(|index| within(&|whole| &mut whole[index], &items[index]))
            .collect(),
        Json::Object(fields) if !fields.is_empty() => fields
            .iter()
            .flat_map(|(name, inner)| within(&|whole| &mut whole[name], inner))
            .collect(),
        Json::Array(_) => vec![json!(["x"])],
        Json::Object(_) => vec![json!({"x": "x"})],
        Json::Bool(boolean) => vec![json!(!boolean)],
        Json::Number(number) => vec![json!(number.as_i64().unwrap() + 1)],
        Json::String(text) => vec![json!(format!("{text}1"))],
        Json::Null => vec![json!("x")],
    }
}

/// Each way to change, remove or add one of `fields`, with the field's name.
fn changes(fields: &Json) -> Vec<(String, Json)> {
    let with = |name: &str, value: Json| {
        let mut changed = fields.clone();
        changed[name] = value;
        (name.to_owned(), changed)
    };
    let mut all = vec![with("invented", json!("x"))];
    for (name, value) in fields.as_object().unwrap() {
        all.extend(edits(value).into_iter().map(|edited| with(name, edited)));
        if ![json!(null), json!(""), json!([]), json!({})].contains(value) {
            all.push(with(name, Json::Null));
        }
    }
    all
}

#[test]
fn no_change_to_a_plan_passes_unless_it_is_harmless() {
    let mut plans = Vec::new();
    samples(Path::new(CASES), "\"resource_changes\"", &mut plans);
    let resources = plans.iter().flat_map(|plan| plan["resource_changes"].as_array().unwrap());
    let (sandbox, mut tried) = (Sandbox::with(&[]), std::collections::BTreeSet::new());
    let settings = base64(b"[settings]\nmotd = \"a\"\n");
    for resource in resources {
        let type_name = resource["type"].as_str().unwrap();
        let sides = [&resource["change"]["before"], &resource["change"]["after"]];
        let mut before = sides.into_iter().find(|side| !side.is_null()).unwrap().clone();
        // Each is taken alone, and made one of ours.
        let mut beside = Vec::new();
        match type_name {
            "aws_eks_node_group" => before["ami_type"] = json!("BOTTLEROCKET_x86_64"),
            "aws_launch_template" => before["user_data"] = json!(settings),
            "aws_instance" => before["user_data_base64"] = json!(settings),
            "aws_autoscaling_group" => {
                let template =
                    json!({"id": before["launch_template"][0]["id"], "user_data": settings});
                beside.push(json!({
                    "address": "aws_launch_template.a", "type": "aws_launch_template",
                    "change": {"actions": ["no-op"], "before": template, "after": template},
                }));
            }
            _ => continue,
        }
        if before["launch_template"][0].is_object() {
            // The ID alone says which template it is, and the provider derives the name from that.
            before["launch_template"][0].as_object_mut().unwrap().remove("name");
        }
        for (index, (field, after)) in changes(&before).into_iter().enumerate() {
            if is_harmless(&field) || !tried.insert((type_name, field.clone(), index)) {
                continue;
            }
            let change = json!({"actions": ["update"], "before": before, "after": after});
            let changed = json!({"address": "a.a", "type": type_name, "change": change});
            let resources = [&beside[..], &[changed]].concat();
            let plan = json!({"resource_changes": resources});
            let ran = sandbox.pipe(plan.to_string(), "diff - --jobs 1");
            assert!(matches!(ran.status, Some(1 | 2)), "`{field}` of {type_name}: {plan}");
        }
    }
    assert!(tried.len() > 100, "only {} changes were tried", tried.len());
}

/// A template with every kind of resource that launches nodes.
fn every_kind() -> Json {
    let image = "{{resolve:ssm:/aws/service/bottlerocket/aws-ecs-2/x86_64/1.50.0/image_id}}";
    let user_data =
        json!({"Fn::Base64": {"Fn::Sub": "[settings]\nmotd = '${AWS::StackName}' # a"}});
    let disks = json!([{"DeviceName": "/dev/xvdb", "Ebs": {"VolumeSize": 40, "Encrypted": true}}]);
    let newest = json!({"Fn::GetAtt": ["Template", "LatestVersionNumber"]});
    let choice = json!({"LaunchTemplateId": {"Ref": "Template"}, "Version": newest});
    json!({"Resources": {
        "Template": {"Type": "AWS::EC2::LaunchTemplate", "Properties": {
            "LaunchTemplateName": "a", "VersionDescription": "a",
            "LaunchTemplateData": {"UserData": user_data, "BlockDeviceMappings": disks, "KeyName": {"Ref": "Key"}},
        }},
        "Configuration": {"Type": "AWS::AutoScaling::LaunchConfiguration", "Properties": {
            "ImageId": image, "InstanceType": "m5.large", "UserData": user_data,
        }},
        "Managed": {"Type": "AWS::EKS::Nodegroup", "Properties": {
            "AmiType": "BOTTLEROCKET_x86_64", "ClusterName": {"Fn::ImportValue": "a"}, "Subnets": ["a"],
            "Labels": {"a": "a"}, "Taints": [{"Key": "a", "Effect": "NO_EXECUTE"}], "Version": "1.33",
            "ScalingConfig": {"MaxSize": 2}, "LaunchTemplate": {"Id": {"Ref": "Template"}, "Version": newest},
        }},
        "Mixed": {"Type": "AWS::AutoScaling::AutoScalingGroup", "Properties": {
            "MaxSize": 2, "VPCZoneIdentifier": ["a"], "HealthCheckType": "EC2",
            "MixedInstancesPolicy": {
                "InstancesDistribution": {"OnDemandBaseCapacity": 1},
                "LaunchTemplate": {"LaunchTemplateSpecification": choice, "Overrides": [{"InstanceType": "m5.large"}]},
            },
        }},
        "Older": {"Type": "AWS::AutoScaling::AutoScalingGroup", "Properties": {
            "LaunchConfigurationName": {"Ref": "Configuration"},
        }},
        "Lone": {"Type": "AWS::EC2::Instance", "Properties": {
            "ImageId": image, "UserData": user_data, "LaunchTemplate": choice, "SubnetId": "a",
        }},
    }})
}

#[test]
fn no_change_to_a_template_passes_unless_it_is_harmless() {
    let mut templates = vec![every_kind()];
    samples(Path::new(CASES), "\"AWS::EC2::", &mut templates);
    let mut tried = 0;
    for old in templates {
        let sandbox = Sandbox::with(&[("old.json", &old.to_string())]);
        // One with an error fails whatever the change is, and so shows nothing.
        if sandbox.run("check old.json").status != Some(0) {
            continue;
        }
        sandbox.run("diff old.json old.json").ends(0, "");
        for (name, resource) in old["Resources"].as_object().unwrap() {
            let changed = changes(&resource["Properties"]).into_iter();
            for (field, mut properties) in changed.filter(|(field, _)| !is_harmless(field)) {
                properties.as_object_mut().unwrap().retain(|_, value| !value.is_null());
                let mut new = old.clone();
                new["Resources"][name]["Properties"] = properties;
                sandbox.write("new.json", new.to_string());
                let ran = sandbox.run("diff old.json new.json --jobs 1");
                assert!(matches!(ran.status, Some(1 | 2)), "`{field}` of {name}: {new}");
                tried += 1;
            }
        }
    }
    assert!(tried > 70, "only {tried} changes were tried");
}
