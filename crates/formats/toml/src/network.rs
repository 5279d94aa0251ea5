//! `net.toml`, which lies beside the user data on bare metal and holds only interfaces.

use touchpaper_core::{Fault, Rule, Source, Stage};
use touchpaper_files::path::base_name;

pub(crate) static SETTINGS_IN_NET_TOML: Rule = Rule::error(
    "settings-in-net-toml",
    Stage::Node,
    "`net.toml` has settings in it. The node reads each of its tables as a network interface, so it \
     cannot read the file and has no network.",
)
.examples(
    "version = 3\n\n[eno1]\ndhcp4 = true\n\n[settings.dns]\nname-servers = [\"192.0.2.53\"]\n",
    "version = 3\n\n[eno1]\ndhcp4 = true\n",
)
.in_file("net.toml");

/// Whether `file` has that name, and a `version` that is a number.
pub(crate) fn is_network_configuration(file: Source<'_>) -> bool {
    let is_version = |line: &str| {
        let assigned = line
            .split_once('=')
            .filter(|(key, _)| key.trim_matches([' ', '\t', '\u{feff}']) == "version");
        assigned.is_some_and(|(_, value)| {
            value.trim_start().starts_with(|first: char| first.is_ascii_digit())
        })
    };
    base_name(file.name()) == "net.toml" && file.text().lines().any(is_version)
}

pub(crate) fn check(file: Source<'_>) -> Option<Fault> {
    let mut start = 0;
    file.text().split_inclusive('\n').find_map(|line| {
        let end = start + line.trim_end().len();
        let own = std::mem::replace(&mut start, end + line.len() - line.trim_end().len())..end;
        let rest = line.trim_start_matches([' ', '\t', '[']).strip_prefix("settings")?;
        let message = "the node takes `settings` in `net.toml` for an interface, cannot read the file, and has no network";
        let fault = Fault::new(&SETTINGS_IN_NET_TOML, file.span(own), message).key("settings");
        rest.starts_with(['.', ']']).then(|| fault.help("move the settings to `user-data.toml`"))
    })
}
