//! Kernel and init boot parameters: a section of Touchpaper.

mod block;
mod check;
mod replaced;

pub use block::Boot;
use touchpaper_core::{
    BlockType, Format, Group, Kind, Reboot, Review, Rule, Section, Setting, Variants,
    defaults::{Bool, preset},
};
use touchpaper_strings::is_made_of;

/// This section.
pub static SECTION: &dyn Section = &BootSection;

touchpaper_core::register!(BootSection);

const KERNEL: &str = "boot.kernel-parameters";
const INIT: &str = "boot.init-parameters";
const REBOOT: &str = "boot.reboot-to-reconcile";

const KEY: Format =
    Format::new("words of letters, digits, `-` and `_`, joined by single dots", |key| {
        key.split('.').all(|word| !word.is_empty() && is_made_of(word, b"-_"))
    })
    .pattern(r"^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$");

const VALUES: Kind = Kind::List(&Kind::Text(
    &Format::new("printable ASCII without both kinds of quote", |value| {
        value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
            && !(value.contains('"') && value.contains('\''))
    })
    .pattern("^[ -~]*$"),
));

const VARIANTS: Variants = Variants::ALL.except(Variants::ECS_1).except(Variants::MANTLE);

const SETTINGS: &[Group] = &[
    Group::new(
        "boot",
        &[
            Setting::new(
                "reboot-to-reconcile",
                Kind::Boolean,
                "true",
                "Reboots at once if the running kernel lacks the boot parameters.",
            )
            .defaults(&[preset(Bool(false))])
            .since(1, 10, 0)
            .restarts(&["bootconfig"]),
            Setting::new(
                "kernel-parameters.<name>",
                VALUES,
                r#"["tty0", "ttyS1,115200n8"]"#,
                "The values of a kernel parameter. Each repeats it on the command line.",
            )
            .stored_as("kernel")
            .reboot(Reboot::Yes),
        ],
    )
    .on(VARIANTS)
    .since(1, 8, 0)
    .keys(&[&KEY], &["console"]),
    Group::new(
        "boot",
        &[Setting::new(
            "init-parameters.<name>",
            VALUES,
            r#"["debug"]"#,
            "The values of a parameter that the kernel hands to init.",
        )
        .stored_as("init")
        .reboot(Reboot::Yes)],
    )
    .on(VARIANTS)
    .since(1, 8, 0)
    .keys(&[&KEY], &["systemd.log_level"]),
];

struct BootSection;

impl Section for BootSection {
    fn name(&self) -> &'static str {
        "boot"
    }

    fn settings(&self) -> &'static [Group] {
        SETTINGS
    }

    fn blocks(&self) -> &'static [BlockType] {
        const { &[BlockType::of::<Boot<'_>>("boot")] }
    }

    fn rules(&self) -> &'static [&'static Rule] {
        check::RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        check::check(review);
        replaced::check(review);
    }
}
