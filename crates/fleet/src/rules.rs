//! The rules that the engine or several formats report.

use touchpaper_core::{Rule, Stage, nodespec};

/// Every rule of this module.
pub static ALL: &[&Rule] = &[
    &EMPTY_INPUT,
    &NOT_TEXT,
    &GZIP_MEMBER_DROPPED,
    &NOT_TOML,
    &NO_SETTINGS,
    &NOT_RENDERABLE,
    &UNRESOLVED_REFERENCE,
    &RETYPED_KEY,
    &RETYPED_VALUE,
    &GENERATOR_DEFECT,
    &NO_EFFECT,
    &NO_SUCH_IMAGE,
    &UNFILLED_PLACEHOLDER,
    &UNQUOTED_VALUE,
];

/// The text of an eksctl file with one Bottlerocket node group that has these further fields.
#[doc(hidden)]
#[macro_export]
macro_rules! node_group {
    ($fields:literal) => {
        concat!(
            "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: demo}\n",
            "nodeGroups:\n  - name: workers\n    amiFamily: Bottlerocket\n",
            $fields
        )
    };
}

/// The text of an EC2NodeClass with these fields in its `spec`.
#[doc(hidden)]
#[macro_export]
macro_rules! node_class {
    ($($fields:literal),+) => {
        concat!(
            "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\nspec:\n",
            $($fields),+
        )
    };
}

/// The text of an EKS Anywhere machine config whose `spec` has these fields.
#[doc(hidden)]
#[macro_export]
macro_rules! machine_config {
    ($fields:literal) => {
        concat!(
            "apiVersion: anywhere.eks.amazonaws.com/v1alpha1\nkind: VSphereMachineConfig\n",
            "metadata: {name: workers}\nspec:\n",
            $fields
        )
    };
}

macro_rules! kubeadm_config {
    ($fields:literal) => {
        concat!(
            "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfig\nspec:\n",
            "  format: bottlerocket\n  joinConfiguration:\n",
            "    pause: {imageRepository: registry.example.com/pause, imageTag: \"3.10\"}\n",
            "    bottlerocketBootstrap: {imageRepository: registry.example.com/bootstrap, imageTag: v1}\n",
            $fields
        )
    };
}

/// An input holds nothing.
pub static EMPTY_INPUT: Rule = Rule::warning(
    "empty-input",
    Stage::Input,
    "An input is empty. That is usually a command which failed further up the pipeline. `render` refuses it.",
);

/// The node unpacks only the first member.
pub static GZIP_MEMBER_DROPPED: Rule = Rule::warning(
    "gzip-member-dropped",
    Stage::Node,
    "The user data is several gzip files joined end to end. `gunzip` shows them all, but a node unpacks \
     only the first.",
);

/// The bytes are not text.
pub static NOT_TEXT: Rule = Rule::error(
    "not-text",
    Stage::Input,
    "The file is neither UTF-8 nor whole gzip. A node reads nothing else; Windows PowerShell's `>` writes UTF-16.",
);

/// The user data is something other than TOML.
pub static NOT_TOML: Rule = Rule::error(
    "not-toml",
    Stage::Input,
    "The user data is not TOML at all. MIME wrappers, scripts, cloud-config and kubelet flags are \
     left over from other operating systems, and a node does not take base64 off either.",
)
.examples(
    "#!/bin/bash\nsysctl -w vm.swappiness=10\n",
    "[settings.kernel.sysctl]\n\"vm.swappiness\" = \"10\"\n",
);

/// There is no `settings` table.
pub static NO_SETTINGS: Rule = Rule::error(
    "no-settings-table",
    Stage::Model,
    "The user data has no top-level `settings` table. A node refuses that, even if there are only comments.",
)
.examples("[setting]\nmotd = \"hello\"\n", "[settings]\nmotd = \"hello\"\n");

/// A part of the user data is not known.
pub static NOT_RENDERABLE: Rule = Rule::error(
    "not-renderable",
    Stage::Input,
    "A node group can be checked but not rendered, because a part of its user data is known only \
     when it is deployed. The finding is at that part.",
);

/// What a value refers to cannot be had.
pub static UNRESOLVED_REFERENCE: Rule = Rule::error(
    "unresolved-reference",
    Stage::Input,
    "A NodeSpec's `{file:}` or `{env:}` cannot be read. Files must lie in the spec's folder or in \
     the one that is given for them. `check` never reads a variable, and counts its value as not checked. \
     An EKS Anywhere Cluster gets this finding for an object that it needs and that is not among the files.",
)
.examples(
    nodespec!("settings: {motd: {file: absent.txt}}\n"),
    nodespec!("settings: {motd: hello}\n"),
)
.in_file("node.yaml");

/// YAML 1.1 changes a key.
pub static RETYPED_KEY: Rule = Rule::warning(
    "retyped-key",
    Stage::Delivery,
    "An unquoted YAML key is read as a boolean or number and written back differently. eksctl and \
     kubectl turn `on` into `true`, and `0755` into `493`.",
)
.examples(node_group!("    labels: {on: call}\n"), node_group!("    labels: {\"on\": call}\n"))
.in_file("cluster.yaml");

/// YAML 1.1 changes a value.
pub static RETYPED_VALUE: Rule = Rule::warning(
    "retyped-value",
    Stage::Delivery,
    "A YAML value is read as a boolean or number and written back differently. EKS Anywhere turns an \
     unquoted `off` into `false`, and `1.10` into `1.1`. It does so to a taint even if that is quoted.",
)
.examples(
    machine_config!("  hostOSConfiguration:\n    bottlerocketConfiguration:\n      boot: {bootKernelParameters: {mitigations: [off]}}\n"),
    machine_config!("  hostOSConfiguration:\n    bottlerocketConfiguration:\n      boot: {bootKernelParameters: {mitigations: [\"off\"]}}\n"),
)
.in_file("machines.yaml");

/// The program that we replace would go wrong.
pub static GENERATOR_DEFECT: Rule = Rule::warning(
    "generator-defect",
    Stage::Delivery,
    "Touchpaper renders this correctly, but EKS Anywhere or eksctl would not. If that program still \
     makes your user data, the node gets something else; the message says what.",
)
.examples(
    kubeadm_config!("    bottlerocket: {kubernetes: {eventRecordQPS: 0}}\n"),
    kubeadm_config!("    bottlerocket: {kubernetes: {eventRecordQPS: 50}}\n"),
)
.in_file("config.yaml");

/// A field never reaches the node.
pub static NO_EFFECT: Rule = Rule::warning(
    "no-effect",
    Stage::Delivery,
    "A field of a manifest never reaches a Bottlerocket node. Usually it needs a companion, or belongs to \
     another operating system.",
)
.examples(
    kubeadm_config!("    proxy: {noProxy: [localhost]}\n"),
    kubeadm_config!("    proxy: {httpsProxy: \"http://proxy.example.com:3128\", noProxy: [localhost]}\n"),
)
.in_file("config.yaml");

/// The stated release does not have the stated variant.
pub static NO_SUCH_IMAGE: Rule = Rule::error(
    "no-such-image",
    Stage::Delivery,
    "The input pins a release that has no image for the variant, so nothing launches. If you build \
     an image of your own, allow this code. A NodeSpec's `target` launches nothing, so there this is a warning.",
)
.examples(
    node_class!(
        "  amiFamily: Bottlerocket\n",
        "  amiSelectorTerms: [{ssmParameter: /aws/service/bottlerocket/aws-k8s-1.35/x86_64/1.50.0/image_id}]\n"
    ),
    node_class!(
        "  amiFamily: Bottlerocket\n",
        "  amiSelectorTerms: [{ssmParameter: /aws/service/bottlerocket/aws-k8s-1.35/x86_64/1.53.0/image_id}]\n"
    ),
)
.in_file("nodeclass.yaml");

/// A template left something behind.
pub static UNFILLED_PLACEHOLDER: Rule = Rule::error(
    "unfilled-placeholder",
    Stage::Delivery,
    "A placeholder reaches the node, because nothing fills it in. Helm prints `<no value>` for a \
     missing value, and leaves the braces in a value that does not pass through `tpl`. CloudFormation \
     fills in `${Name}` only inside `Fn::Sub`.",
)
.examples("[settings]\nmotd = \"Welcome to <no value>\"\n", "[settings]\nmotd = \"Welcome to demo\"\n");

macro_rules! launch_template {
    ($cluster:literal) => {
        concat!(
            "resource \"aws_ecs_cluster\" \"main\" {\n  name = \"shop\"\n}\n\n",
            "resource \"aws_launch_template\" \"tasks\" {\n  user_data = base64encode(<<-EOT\n",
            "    [settings.ecs]\n    cluster = ",
            $cluster,
            "\n  EOT\n  )\n}\n"
        )
    };
}

/// A name is put into TOML without quotes.
pub static UNQUOTED_VALUE: Rule = Rule::error(
    "unquoted-value",
    Stage::Input,
    "A name, ID, ARN or endpoint is put into the TOML without quotes. Whatever it turns out to be, \
     it is no TOML value, so the node refuses all of its settings.",
)
.examples(
    launch_template!("${aws_ecs_cluster.main.arn}"),
    launch_template!("\"${aws_ecs_cluster.main.arn}\""),
)
.in_file("main.tf");
