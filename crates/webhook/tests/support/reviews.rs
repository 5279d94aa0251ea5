//! Objects, and reviews of them as the API server words them.

use serde_json::{Value, json};

pub const GOOD: &str = "[settings]\nmotd = \"hello\"\n";
pub const DOUBTFUL: &str = "[settings.kubernetes]\nreserved-cpus = \"0-1\"\n";
pub const BAD: &str = "[settings.kernel]\nlockdwon = \"integrity\"\n";
pub const UID: &str = "7f0b2c1e-55aa-4d0e-9c3b-0123456789ab";

pub fn class(user_data: &str) -> Value {
    json!({
        "apiVersion": "karpenter.k8s.aws/v1",
        "kind": "EC2NodeClass",
        "metadata": {"name": "default"},
        "spec": {"amiSelectorTerms": [{"alias": "bottlerocket@latest"}], "userData": user_data},
    })
}

pub fn control_plane() -> Value {
    let image = |name| json!({"imageRepository": format!("example.com/{name}"), "imageTag": "v1"});
    let images = json!({"pause": image("pause"), "bottlerocketBootstrap": image("bootstrap")});
    json!({
        "apiVersion": "controlplane.cluster.x-k8s.io/v1beta2",
        "kind": "KubeadmControlPlane",
        "metadata": {"name": "demo", "namespace": "default"},
        "spec": {
            "replicas": 3,
            "version": "v1.33.1",
            "kubeadmConfigSpec": {
                "format": "bottlerocket",
                "clusterConfiguration": images,
                "joinConfiguration": images,
            },
        },
    })
}

pub fn create(object: &Value) -> String {
    review("CREATE", &Value::Null, object)
}

pub fn update(old: &Value, new: &Value) -> String {
    review("UPDATE", old, new)
}

pub fn review(operation: &str, old: &Value, new: &Value) -> String {
    let object = if new.is_null() { old } else { new };
    let api_version = object["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = json!({"group": group, "version": version, "kind": object["kind"]});
    let resource = json!({"group": group, "version": version, "resource": "objects"});
    let request = json!({
        "uid": UID,
        "kind": kind,
        "resource": resource,
        "requestKind": kind,
        "requestResource": resource,
        "name": object["metadata"]["name"],
        "operation": operation,
        "userInfo": {"username": "admin", "groups": ["system:authenticated"]},
        "object": new,
        "oldObject": old,
        "dryRun": false,
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string()
}
