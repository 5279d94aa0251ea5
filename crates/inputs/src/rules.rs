//! The rules of the input formats.

use touchpaper_core::{Rule, Stage, nodespec};

/// Every rule that an input format of this build reports.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    let shared: [&'static Rule; 8] = [
        &NOT_TEXT,
        &NOT_TOML,
        &NO_SETTINGS,
        &NOT_RENDERABLE,
        &UNRESOLVED_REFERENCE,
        &RETYPED_KEY,
        &GENERATOR_DEFECT,
        &NO_EFFECT,
    ];
    let formats: &[&[&'static Rule]] = &[
        #[cfg(feature = "eksctl")]
        crate::eksctl::RULES,
        #[cfg(feature = "karpenter")]
        crate::karpenter::RULES,
        #[cfg(feature = "terraform")]
        crate::terraform::RULES,
    ];
    shared.into_iter().chain(formats.concat())
}

/// The text of an eksctl file with one Bottlerocket node group that has these further fields.
macro_rules! node_group {
    ($fields:literal) => {
        concat!(
            "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: demo}\n",
            "nodeGroups:\n  - name: workers\n    amiFamily: Bottlerocket\n",
            $fields
        )
    };
}
pub(crate) use node_group;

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

pub(crate) static NOT_TEXT: Rule = Rule::error(
    "not-text",
    Stage::Input,
    "The file is neither UTF-8 nor whole gzip. A node reads nothing else; Windows PowerShell's `>` writes UTF-16.",
);

pub(crate) static NOT_TOML: Rule = Rule::error(
    "not-toml",
    Stage::Input,
    "The user data is not TOML at all. MIME wrappers, scripts, cloud-config and kubelet flags are \
     left over from other operating systems, and a node does not take base64 off either. \
     `--decode` reads what a launch template hands back.",
)
.examples(
    "#!/bin/bash\nsysctl -w vm.swappiness=10\n",
    "[settings.kernel.sysctl]\n\"vm.swappiness\" = \"10\"\n",
);

pub(crate) static NO_SETTINGS: Rule = Rule::error(
    "no-settings-table",
    Stage::Model,
    "The user data has no top-level `settings` table. A node refuses that, even if there are only comments.",
)
.examples("[setting]\nmotd = \"hello\"\n", "[settings]\nmotd = \"hello\"\n");

pub(crate) static NOT_RENDERABLE: Rule = Rule::error(
    "not-renderable",
    Stage::Input,
    "This input can be checked, but not rendered or compared. Terraform's values are known only to Terraform.",
);

pub(crate) static UNRESOLVED_REFERENCE: Rule = Rule::error(
    "unresolved-reference",
    Stage::Input,
    "A NodeSpec's `{file:}` or `{env:}` cannot be read. Files must lie in the spec's folder or in \
     `--files-dir`. `check` never reads a variable, and counts its value as not checked.",
)
.examples(
    nodespec!("settings: {motd: {file: absent.txt}}\n"),
    nodespec!("settings: {motd: hello}\n"),
)
.in_file("node.yaml");

pub(crate) static RETYPED_KEY: Rule = Rule::warning(
    "retyped-key",
    Stage::Delivery,
    "An unquoted YAML key is read as a boolean or number and written back differently. eksctl and \
     kubectl turn `on` into `true`, and `0755` into `493`.",
)
.examples(node_group!("    labels: {on: call}\n"), node_group!("    labels: {\"on\": call}\n"))
.in_file("cluster.yaml");

pub(crate) static GENERATOR_DEFECT: Rule = Rule::warning(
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

pub(crate) static NO_EFFECT: Rule = Rule::warning(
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
