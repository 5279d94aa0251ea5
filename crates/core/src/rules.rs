//! The rules that hold for every section and every input.

use crate::{Rule, Stage};

/// Every rule of this module.
pub const ALL: &[&Rule] = &[
    &SYNTAX_ERROR,
    &DUPLICATE_KEY,
    &LIMIT_EXCEEDED,
    &UNKNOWN_FIELD,
    &INVALID_FIELD,
    &MISSING_VALUE,
    &SET_TWICE,
    &NOT_BUILT_IN,
    &UNKNOWN_SETTING,
    &UNQUOTED_KEY,
    &INVALID_KEY,
    &KEY_TOO_LONG,
    &WRONG_TYPE,
    &INVALID_VALUE,
    &MISSING_SETTING,
    &SETTING_TOO_NEW,
    &WRONG_VARIANT,
    &IGNORED_KEY,
    &RETIRED_SETTING,
    &NEEDS_NEWER_KUBERNETES,
    &INEFFECTIVE_SETTING,
    &OVERRIDDEN,
    &TOO_LARGE_FOR_EC2,
];

/// The text of a NodeSpec with these lines after its header.
#[doc(hidden)]
#[macro_export]
macro_rules! nodespec {
    ($lines:literal) => {
        concat!("apiVersion: touchpaper/v1\nkind: NodeSpec\n", $lines)
    };
}

/// The text is not valid in its format.
pub static SYNTAX_ERROR: Rule = Rule::error(
    "syntax-error",
    Stage::Input,
    "The text is not valid TOML, YAML or HCL. A node reads TOML 1.0, so it also refuses what TOML \
     1.1 added: `\\e`, `\\x41`, times without seconds, and line breaks or a trailing comma in an \
     inline table.",
)
.examples("[settings]\nmotd = hello\n", "[settings]\nmotd = \"hello\"\n");

/// A key or table is defined twice.
pub static DUPLICATE_KEY: Rule = Rule::error(
    "duplicate-key",
    Stage::Input,
    "A key or table is defined twice. TOML documents cannot be joined end to end; `touchpaper \
     merge` joins them by structure.",
)
.examples(
    "[settings.kubernetes]\nmax-pods = 58\n\n[settings.kubernetes]\nlog-level = 2\n",
    "[settings.kubernetes]\nmax-pods = 58\nlog-level = 2\n",
);

/// The input is too large or too deep.
pub static LIMIT_EXCEEDED: Rule = Rule::error(
    "limit-exceeded",
    Stage::Input,
    "The input is past one of the limits on size. They are 16 MiB for YAML; 2 MiB for HCL and for \
     TOML, also after base64 and gzip; 64 levels of nesting; 1,000,000 values in a file \
     once aliases, pools, references and `userData` are expanded; and 200,000 findings.",
)
.examples(
    nodespec!("settings: &all {ntp: {options: [*all]}}\n"),
    nodespec!("settings: {ntp: {options: [iburst]}}\n"),
)
.in_file("node.yaml");

/// A manifest has a field that its kind does not.
pub static UNKNOWN_FIELD: Rule = Rule::error(
    "unknown-field",
    Stage::Input,
    "A manifest has a field that its kind does not have. Its program would refuse it, or drop the \
     value without a word.",
)
.examples(nodespec!("lables: {team: ml}\n"), nodespec!("labels: {team: ml}\n"))
.in_file("node.yaml");

/// A field of a manifest has the wrong type or form.
pub static INVALID_FIELD: Rule = Rule::error(
    "invalid-field",
    Stage::Input,
    "A field of a manifest has the wrong type or form. eksctl and kubectl read YAML 1.1, in which \
     an unquoted `off` is a boolean and `1.10` is the number 1.1.",
)
.examples(nodespec!("proxy: {noProxy: localhost}\n"), nodespec!("proxy: {noProxy: [localhost]}\n"))
.in_file("node.yaml");

/// Something that needs a value has none.
pub static MISSING_VALUE: Rule = Rule::error(
    "missing-value",
    Stage::Input,
    "A required field is absent, or a key has no value. TOML has no null.",
)
.examples(
    nodespec!("taints: [{key: gpu}]\n"),
    nodespec!("taints: [{key: gpu, effect: NoSchedule}]\n"),
)
.in_file("node.yaml");

/// Two places set one key.
pub static SET_TWICE: Rule = Rule::error(
    "set-twice",
    Stage::Input,
    "Two places set the same key, and neither outranks the other. That includes a setting given \
     under both of its names.",
)
.examples(
    nodespec!("labels: {team: ml}\nsettings:\n  kubernetes:\n    node-labels: {team: web}\n"),
    nodespec!("labels: {team: ml}\n"),
)
.in_file("node.yaml");

/// A section or input format was left out of this build.
pub static NOT_BUILT_IN: Rule = Rule::error(
    "not-built-in",
    Stage::Input,
    "The section or input format that this needs was left out of the build. Only programs that \
     use the library with some of its features see this; the `touchpaper` command has them all.",
);

/// No such setting.
pub static UNKNOWN_SETTING: Rule = Rule::error(
    "unknown-setting",
    Stage::Model,
    "A key under `settings` is not a setting. One such key makes a node refuse all of its user \
     data and stop booting. That holds under `latest` too. Only if you name a release newer than \
     the declarations is it a warning, and the key is passed on, unless it is a near miss or belongs in another table.",
)
.examples("[settings.kubernetes]\nmax-pod = 58\n", "[settings.kubernetes]\nmax-pods = 58\n");

/// A key with dots or slashes lacks its quotes.
pub static UNQUOTED_KEY: Rule = Rule::error(
    "unquoted-key",
    Stage::Input,
    "A key that holds a dot or a slash lacks its quotes. A bare slash is not TOML, and a bare dot \
     makes nested tables, which pass a TOML linter and stop the boot.",
)
.examples(
    "[settings.kernel.sysctl]\nvm.max_map_count = \"262144\"\n",
    "[settings.kernel.sysctl]\n\"vm.max_map_count\" = \"262144\"\n",
);

/// A key that the user chose is not allowed.
pub static INVALID_KEY: Rule = Rule::error(
    "invalid-key",
    Stage::Model,
    "A name that you chose, such as a label's or a container's, has characters that the node \
     refuses there.",
)
.examples(
    "[settings.kernel.modules.\"ip.vs\"]\nallowed = true\n",
    "[settings.kernel.modules.ip_vs]\nallowed = true\n",
);

/// A key is too long for the datastore.
pub static KEY_TOO_LONG: Rule = Rule::error(
    "key-too-long",
    Stage::Model,
    "A key is too long for the node's datastore. The full dotted name has at most 255 bytes, and so \
     has each key as a file name, in which a dot or slash takes three. From 1.33.0 the last key \
     has at most 246.",
)
.examples(
    "[settings.kernel.sysctl]\n\"a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.\
     a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a/\" = \"1\"\n",
    "[settings.kernel.sysctl]\n\"a.a\" = \"1\"\n",
);

/// A value has the wrong type.
pub static WRONG_TYPE: Rule = Rule::error(
    "wrong-type",
    Stage::Model,
    "A value has the wrong type. A node never converts: sysctl values, labels and quantities must \
     be strings, and counts must be integers.",
)
.examples("[settings.kubernetes]\nmax-pods = \"58\"\n", "[settings.kubernetes]\nmax-pods = 58\n");

/// A value has the right type and is still refused.
pub static INVALID_VALUE: Rule = Rule::error(
    "invalid-value",
    Stage::Model,
    "A value has the right type, but is outside what the setting takes. `touchpaper explain` gives \
     the rule for each setting.",
)
.examples(
    "[settings.kernel]\nlockdown = \"strict\"\n",
    "[settings.kernel]\nlockdown = \"integrity\"\n",
);

/// A table lacks a field that the model requires.
pub static MISSING_SETTING: Rule = Rule::error(
    "missing-setting",
    Stage::Model,
    "A table lacks a field that the node requires in the same document. A default on the image \
     does not count.",
)
.examples(
    "[settings.oci-defaults.resource-limits.max-open-files]\nsoft-limit = 65536\n",
    "[settings.oci-defaults.resource-limits.max-open-files]\nsoft-limit = 65536\nhard-limit = 1048576\n",
);

/// A setting is newer than the release.
pub static SETTING_TOO_NEW: Rule = Rule::error(
    "setting-too-new",
    Stage::Model,
    "A setting, or this form of it, is newer than the release. An older image refuses it like any \
     unknown key.",
)
.examples(
    "[settings.container-runtime]\nsnapshotter = \"soci\"\n",
    "[settings.container-runtime]\nmax-concurrent-downloads = 8\n",
)
.with_flags("--os-version 1.26.1");

/// A setting belongs to other variants.
pub static WRONG_VARIANT: Rule = Rule::error(
    "wrong-variant",
    Stage::Model,
    "A setting belongs to other variants. The node refuses even an empty table of another variant.",
)
.examples(
    "[settings.ecs]\ncluster = \"demo\"\n",
    "[settings.kubernetes]\ncluster-name = \"demo\"\n",
)
.with_flags("--variant aws-k8s-1.33");

/// The node ignores a key.
pub static IGNORED_KEY: Rule = Rule::warning(
    "ignored-key",
    Stage::Node,
    "The node ignores a key without a word. It reads only the top-level `settings` table, and a few \
     tables inside it drop what they do not know.",
)
.examples(
    "[settings]\nmotd = \"hello\"\n\n[kernel]\nlockdown = \"integrity\"\n",
    "[settings]\nmotd = \"hello\"\n\n[settings.kernel]\nlockdown = \"integrity\"\n",
);

/// A setting no longer does anything.
pub static RETIRED_SETTING: Rule = Rule::warning(
    "retired-setting",
    Stage::Node,
    "A setting is still accepted, but no longer does anything.",
)
.examples("[settings.oci-hooks]\nlog4j-hotpatch-enabled = true\n", "[settings]\n");

/// A setting needs a newer Kubernetes.
pub static NEEDS_NEWER_KUBERNETES: Rule = Rule::warning(
    "needs-newer-kubernetes",
    Stage::Node,
    "The OS accepts a setting that this version of Kubernetes does not have.",
)
.examples("[settings.kubernetes]\nids-per-pod = 65536\n", "[settings.kubernetes]\n")
.with_flags("--variant aws-k8s-1.31");

/// This image ignores a setting.
pub static INEFFECTIVE_SETTING: Rule = Rule::warning(
    "ineffective-setting",
    Stage::Node,
    "This release or variant accepts a setting and then does nothing with it. `touchpaper explain` \
     says for each setting where that is so.",
)
.examples("[settings.kubernetes]\nids-per-pod = 131072\n", "[settings.kubernetes]\n")
.with_flags("--os-version 1.66.0");

/// Another value takes the place of this one.
pub static OVERRIDDEN: Rule = Rule::warning(
    "overridden",
    Stage::Delivery,
    "A value never reaches the node, because another takes its place. The winner is a later \
     fragment, a flag, or a field of eksctl or Karpenter.",
)
.examples(
    "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec:\n  amiSelectorTerms: [{alias: bottlerocket@latest}]\n  userData: |\n    settings.kubernetes.max-pods = 58\n",
    "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec:\n  amiSelectorTerms: [{alias: bottlerocket@latest}]\n  kubelet: {maxPods: 58}\n",
)
.in_file("nodeclass.yaml");

/// EC2 refuses this much user data.
pub static TOO_LARGE_FOR_EC2: Rule = Rule::error(
    "too-large-for-ec2",
    Stage::Delivery,
    "The user data is larger than the 16,384 bytes that EC2 takes, counted after gzip and before \
     base64. Certificates are the usual cause. Where the variant may not be on AWS, this is a \
     warning.",
);
