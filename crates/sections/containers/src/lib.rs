//! Host containers, bootstrap containers and bootstrap commands: a section of Touchpaper.

mod boot;
mod bootstrap;
mod check;
mod defaults;
mod host;
mod image;
mod secrets;
mod storage;

pub use bootstrap::{BootstrapContainer, BootstrapContainers, Mode};
pub use host::{Admin, HostContainer, HostContainers};
use touchpaper_core::{BlockType, Group, Kind, Reboot, Review, Rule, Section, Setting};
use touchpaper_strings::{BASE64, IDENTIFIER, SINGLE_LINE, url::URL};

/// This section.
pub static SECTION: &dyn Section = &ContainersSection;

touchpaper_core::register!(ContainersSection);

const HOST: &str = "host-containers";
const BOOTSTRAP: &str = "bootstrap-containers";

const MODE: Kind = Kind::Choice(&["off", "once", "always"]);
const IMAGE: &str = r#""registry.example.com/agent:v1""#;

const USER_DATA: Setting = Setting::new(
    "user-data",
    Kind::Text(&BASE64),
    r#""ZWNobyByZWFkeQo=""#,
    "Data for the container to read, in base64.",
)
.secret();
const COMMAND: Setting = Setting::new(
    "command",
    Kind::List(&Kind::Text(&SINGLE_LINE)),
    r#"["/bin/agent", "--quiet"]"#,
    "A command to run in place of the image's own.",
)
.secret_if(secrets::in_argument)
.since(1, 47, 0);
const ESSENTIAL: Setting =
    Setting::new("essential", Kind::Boolean, "true", "Whether a failure stops the boot.")
        .reboot(Reboot::RunsAtBoot);
const RUN_MODE: Setting = Setting::new(
    "mode",
    MODE,
    r#""once""#,
    "Whether it runs at every boot, at the first only, or never.",
)
.reboot(Reboot::RunsAtBoot);

const SETTINGS: &[Group] = &[
    Group::new(
        "host-containers.<name>",
        &[
            Setting::new("source", Kind::Text(&URL), IMAGE, "The image. The OS supplies one for `admin` and `control`; any other needs it.").defaults(defaults::HOST_SOURCE),
            Setting::new("enabled", Kind::Boolean, "true", "Whether the container runs.").defaults(defaults::ENABLED),
            Setting::new("superpowered", Kind::Boolean, "false", "Whether the container has full access to the host.").defaults(defaults::SUPERPOWERED),
            USER_DATA.defaults(defaults::USER_DATA).since(1, 0, 5),
            COMMAND,
        ],
    )
    .keys(&[&IDENTIFIER], &["admin"])
    .restarts(&["host containers"]),
    Group::new(
        "bootstrap-containers.<name>",
        &[
            Setting::new("source", Kind::Text(&URL), IMAGE, "The image. From 1.33.0 there is a default, which runs the user data as a script.").defaults(defaults::BOOTSTRAP_SOURCE)
                .reboot(Reboot::RunsAtBoot),
            RUN_MODE,
            ESSENTIAL,
            USER_DATA.reboot(Reboot::RunsAtBoot),
            COMMAND.reboot(Reboot::RunsAtBoot),
        ],
    )
    .since(1, 0, 8)
    .keys(&[&IDENTIFIER], &["setup"]),
    Group::new(
        "bootstrap-commands.<name>",
        &[
            Setting::new(
                "commands",
                Kind::List(&Kind::Command("apiclient")),
                r#"[["apiclient", "ephemeral-storage", "init"]]"#,
                "`apiclient` commands that run before the bootstrap containers, each as a list of arguments.",
            )
            .secret_if(secrets::in_apiclient_command)
            .reboot(Reboot::RunsAtBoot),
            RUN_MODE,
            ESSENTIAL,
        ],
    )
    .since(1, 22, 0)
    .keys(&[&IDENTIFIER], &["010-storage"]),
];

struct ContainersSection;

impl Section for ContainersSection {
    fn name(&self) -> &'static str {
        "containers"
    }

    fn settings(&self) -> &'static [Group] {
        SETTINGS
    }

    fn blocks(&self) -> &'static [BlockType] {
        const {
            &[
                BlockType::of::<Admin<'_>>("admin"),
                BlockType::of::<BootstrapContainers<'_>>("bootstrapContainers"),
                BlockType::of::<HostContainers<'_>>("hostContainers"),
            ]
        }
    }

    fn rules(&self) -> &'static [&'static Rule] {
        check::RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        check::check(review);
        storage::check(review);
    }
}
