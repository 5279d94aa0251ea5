//! Secrets in commands. A password looks like any other argument, so only what is plainly
//! something else is shown.

use touchpaper_core::{Inline, Value, mentions_secret};

/// Whether one argument of a container's command may be a secret: all but paths and bare flags.
pub(crate) fn in_argument(argument: &Value<'_>) -> bool {
    let Some(text) = argument.as_str() else { return true };
    let is_plain = |text: &str, signs: &str| {
        text.chars().all(|one| one.is_ascii_lowercase() || signs.contains(one))
    };
    let is_path = text.starts_with('/') && is_plain(text, "/._-0123456789");
    let is_long_flag = text.starts_with("--") && is_plain(text, "-");
    let is_short_flag = text.starts_with('-') && text.len() == 2;
    !(is_path || is_long_flag || is_short_flag)
}

/// Whether one `apiclient` command may set a secret, or hand one to another program.
pub(crate) fn in_apiclient_command(command: &Value<'_>) -> bool {
    let text = Inline(command).to_string();
    match command.as_list().and_then(|words| words.get(1)?.as_str()) {
        Some("ephemeral-storage" | "reboot" | "report" | "update") => false,
        // What it sets is named, unless that is a command again or a whole pod.
        Some("set") => {
            mentions_secret(&text) || ["command", "manifest"].iter().any(|key| text.contains(key))
        }
        Some(_) => true,
        None => mentions_secret(&text),
    }
}

#[cfg(test)]
mod tests {
    use touchpaper_core::{Registry, Value};

    fn is_secret(keys: [&str; 3], value: Value<'_>) -> bool {
        Registry::new([crate::SECTION]).unwrap().is_secret(&keys, &value)
    }

    #[test]
    fn a_command_is_shown_only_if_it_is_plainly_harmless() {
        for (words, expected) in [
            ("/bin/agent --quiet -v /etc/agent.d", false),
            ("/bin/agent -p hunter", true),
            ("/bin/agent -pHUNTER2", true),
            ("/bin/agent --key=hunter", true),
        ] {
            let command = Value::list(words.split(' '));
            assert_eq!(
                is_secret(["host-containers", "a", "command"], command),
                expected,
                "{words}"
            );
        }
    }

    #[test]
    fn apiclient_is_shown_unless_it_may_set_a_secret() {
        for (words, expected) in [
            ("apiclient ephemeral-storage bind --dirs /mnt/config", false),
            ("apiclient set kubernetes.max-pods=58", false),
            ("apiclient set kubernetes.bootstrap-token=HUNTER2", true),
            ("apiclient set kubernetes.server-key=HUNTER2", true),
            (r#"apiclient set --json {"a":[{"password":"HUNTER2"}]}"#, true),
            ("apiclient exec admin login HUNTER2", true),
        ] {
            let commands = Value::list([Value::list(words.split(' '))]);
            let keys = ["bootstrap-commands", "a", "commands"];
            assert_eq!(is_secret(keys, commands), expected, "{words}");
        }
    }
}
