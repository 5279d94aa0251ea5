//! What a log can show.

use touchpaper_core::{Rule, Stage};

pub(crate) const ALL: &[&Rule] = &[&BOOT_FAILED, &USER_DATA_REFUSED];

const SOUND_BOOT: &str = "Welcome to Bottlerocket OS 1.50.0 (aws-k8s-1.33)!\n\
    [  OK  ] Finished Bottlerocket userdata configuration system.\n[  OK  ] Started Kubelet.\n";

pub(crate) static BOOT_FAILED: Rule = Rule::error(
    "boot-failed",
    Stage::Node,
    "A console log or journal shows that a step of the boot failed. Where several causes give the same \
     message, all are listed. A step that the boot goes on without is a warning. No line of the log is \
     quoted, since it may hold a secret.",
)
.examples(
    "Welcome to Bottlerocket OS 1.50.0 (aws-k8s-1.33)!\n\
     [  305.118342] pluto[1502]: Timed out retrieving private DNS name from EC2: deadline has elapsed\n",
    SOUND_BOOT,
)
.in_file("console.log");

pub(crate) static USER_DATA_REFUSED: Rule = Rule::error(
    "user-data-refused",
    Stage::Model,
    "A console log or journal shows that the node refused its user data. The node reports only the first \
     fault and seldom its key, so check the user data itself for the release and variant in the log.",
)
.examples(
    "Welcome to Bottlerocket OS 1.50.0 (aws-k8s-1.33)!\n\
     [    3.514207] early-boot-config[1287]: Error PATCHing '/settings?tx=bottlerocket-launch': \
     Json deserialize error: invalid type: map, expected a string at line 1 column 40\n",
    SOUND_BOOT,
)
.in_file("console.log");
