//! Kernel sysctls: a section of Touchpaper.

mod check;
mod defaults;

use schemars::JsonSchema;
use serde::Deserialize;
use touchpaper_core::{
    Block, BlockType, Format, Group, Kind, Pairs, Review, Rule, Section, Setting, Settings, Text,
};
use touchpaper_strings::is_made_of;

/// This section.
pub static SECTION: &dyn Section = &SysctlSection;

touchpaper_core::register!(SysctlSection);

const PATH: &str = "kernel.sysctl";

const KEY: Format = Format::new(
    "1 to 128 letters, digits and `. / _ -`, with no `..` and no `.` or `/` at the start",
    |key| {
        (1..=128).contains(&key.len())
            && is_made_of(key, b"./_-")
            && !key.starts_with(['.', '/'])
            && !key.contains("..")
    },
)
.pattern("^[A-Za-z0-9_-][A-Za-z0-9./_-]{0,127}$")
.compared_as(|key| Some(key.replace('/', ".")));

const SETTINGS: &[Group] = &[Group::new(
    PATH,
    &[Setting::new(
        "<name>",
        Kind::STRING,
        r#""262144""#,
        "The value of a kernel parameter under `/proc/sys`. Numbers are strings too.",
    )
    .defaults(defaults::ALL)
    .hint(|value| {
        value.as_bool().map(|on| {
            if on { "write it as the string \"1\"" } else { "write it as the string \"0\"" }
        })
    })],
)
.since(1, 0, 3)
.keys(&[&KEY], &["vm.max_map_count"])
.restarts(&["sysctl"])];

/// Kernel parameters under `/proc/sys`, by their dotted names.
///
/// ```
/// use touchpaper_core::Settings;
/// use touchpaper_sysctl::Sysctl;
///
/// let mut settings = Settings::default();
/// settings.add(Sysctl::from([("vm.max_map_count", "262144")]));
/// let (tree, _) = settings.finish();
/// assert!(tree.find("kernel.sysctl").unwrap().get("vm.max_map_count").is_some());
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Sysctl<'a>(Pairs<'a, Text<'a>>);

touchpaper_core::map_block!(Sysctl, Text<'a>);

impl<'a> Block<'a> for Sysctl<'a> {
    fn expand(self, settings: &mut Settings<'a>) {
        settings.set_each(PATH, self.0);
    }
}

struct SysctlSection;

impl Section for SysctlSection {
    fn name(&self) -> &'static str {
        "sysctl"
    }

    fn settings(&self) -> &'static [Group] {
        SETTINGS
    }

    fn blocks(&self) -> &'static [BlockType] {
        const { &[BlockType::of::<Sysctl<'_>>("sysctl")] }
    }

    fn rules(&self) -> &'static [&'static Rule] {
        check::RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        check::check(review);
    }
}
