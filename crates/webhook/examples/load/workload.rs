//! Reviews of good EC2NodeClasses.

use serde_json::json;

use crate::support::reviews::{GOOD, class, create};

const USER_DATA: &str = r#"[settings.kubernetes]
kube-api-qps = 30
shutdown-grace-period = "30s"

[settings.kubernetes.node-labels]
"example.com/team" = "ml"

[settings.kernel]
lockdown = "integrity"

[settings.kernel.sysctl]
"vm.max_map_count" = "262144"

[settings.host-containers.admin]
enabled = false
"#;

/// One setting, and no field that can be left out.
pub(crate) fn minimal() -> String {
    create(&class(GOOD))
}

/// Six settings in a whole class, as `kubectl apply` creates it.
pub(crate) fn typical() -> String {
    let mut object = class(USER_DATA);
    let by_tag = json!([{"tags": {"karpenter.sh/discovery": "demo"}}]);
    object["spec"]["role"] = "KarpenterNodeRole-demo".into();
    object["spec"]["subnetSelectorTerms"] = by_tag.clone();
    object["spec"]["securityGroupSelectorTerms"] = by_tag;
    let fields = object["spec"].as_object().into_iter().flat_map(|spec| spec.keys());
    let owned: serde_json::Map<_, _> = fields.map(|key| (format!("f:{key}"), json!({}))).collect();
    object["metadata"] = json!({
        "name": "default",
        "generation": 1,
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": object.to_string()},
        "managedFields": [{
            "manager": "kubectl-client-side-apply",
            "operation": "Update",
            "apiVersion": "karpenter.k8s.aws/v1",
            "fieldsType": "FieldsV1",
            "fieldsV1": {"f:spec": owned},
        }],
    });
    create(&object)
}
