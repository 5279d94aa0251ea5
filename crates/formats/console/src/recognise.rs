//! Whether a file is a log, by its name and how it starts.

use touchpaper_format::recognise::{Syntax, readable};

use crate::log::{instance_id, without_escapes};

const HEAD_BYTES: usize = 4096;
const HEAD_LINES: usize = 24;
const TERRAFORM_ENDINGS: [&str; 4] = [".hcl", ".tf", ".tfvars", ".tofu"];

/// How the firmware, the boot loader, systemd and `journalctl` start their lines.
const STARTS: [&str; 13] = [
    "[  OK  ]",
    "[FAILED]",
    "[DEPEND]",
    "Booting `",
    "Welcome to Bottlerocket OS ",
    "Welcome to GRUB",
    "EFI stub:",
    "UEFI firmware",
    "See 'systemctl ",
    "early-boot-config[",
    "-- Boot ",
    "-- Journal begins",
    "-- Logs begin",
];
/// systemd starts lines so too, and so may any program that chatters.
const COMMON_STARTS: [&str; 2] = ["Starting ", "Mounting "];

pub(crate) fn is_log(name: &str, bytes: &[u8]) -> bool {
    let head = readable(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let head = head.trim_start_matches('\u{feff}').trim_start();
    if let Some(fields) = head.strip_prefix('{') {
        return is_console_output(fields);
    }
    let lines = head.lines().filter(|line| !line.trim().is_empty()).take(HEAD_LINES);
    let lines: Vec<_> = lines.map(without_escapes).collect();
    let Some(first) = lines.first() else { return false };
    let Some(start) = lines.iter().position(|line| may_be_log_line(line)) else {
        return instance_id(first).is_some();
    };
    // EC2 keeps only the end of a log, so it may start anywhere.
    let logged = lines.iter().filter(|line| may_be_log_line(line)).count();
    let is_mostly_logged =
        2 * logged > lines.len() && !lines[..start].iter().any(|line| opens_long_string(line));
    let is_certain = is_mostly_logged && logged > 1 && lines.iter().any(|line| is_log_line(line));
    instance_id(first).is_some()
        || is_certain
        || (is_mostly_logged || start == 0) && !may_be_code(name, head)
}

/// In TOML, YAML or Terraform. What follows is quoted, and may well be a log's lines.
fn opens_long_string(line: &str) -> bool {
    ["\"\"\"", "'''", ": |", "= <<"].iter().any(|opening| line.contains(opening))
}

/// A generator's chatter at the top of such a file looks like a log's line, and must not hide it.
fn may_be_code(name: &str, head: &str) -> bool {
    Syntax::of_name(name).is_some() && !name.ends_with(".json")
        || TERRAFORM_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || head.lines().any(|line| line.starts_with("[settings") || line.starts_with("settings."))
}

/// Whether JSON starts with the fields that `aws ec2 get-console-output` prints.
fn is_console_output(fields: &str) -> bool {
    let starts = ["\"InstanceId\"", "\"Output\"", "\"Timestamp\""];
    starts.iter().any(|name| fields.trim_start().starts_with(name)) && fields.contains("\"Output\"")
}

fn may_be_log_line(line: &str) -> bool {
    is_log_line(line) || COMMON_STARTS.iter().any(|start| line.trim_start().starts_with(start))
}

fn is_log_line(line: &str) -> bool {
    let line = line.trim_start();
    STARTS.iter().any(|start| line.starts_with(start)) || has_uptime(line) || has_date(line)
}

/// `[    3.514207] …`
fn has_uptime(line: &str) -> bool {
    let seconds = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    let parts = seconds.and_then(|(seconds, _)| seconds.trim_start().split_once('.'));
    parts.is_some_and(|(whole, micros)| is_digits(whole) && is_digits(micros) && micros.len() == 6)
}

/// `Mar 04 10:11:12 …`
fn has_date(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace();
    let (Some(month), Some(day), Some(time)) = (words.next(), words.next(), words.next()) else {
        return false;
    };
    let is_month = month.len() == 3 && month.starts_with(|first: char| first.is_ascii_uppercase());
    let is_time = time.split(':').count() == 3 && time.split([':', '.']).all(is_digits);
    is_month && is_digits(day) && is_time
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::is_log;

    #[test]
    fn a_log_is_told_from_what_merely_quotes_one() {
        let line = "[    3.514207] early-boot-config[1287]: failed\n";
        for (text, expected) in [
            (line.to_owned(), true),
            (format!("of a line that was cut\n{}", line.repeat(3)), true),
            ("\u{feff}[\x1b[0;32m  OK  \x1b[0m] Started Kubelet.\r\n".into(), true),
            ("Mar 04 10:11:12 host systemd[1]: Starting Kubelet...".into(), true),
            (r#"{"InstanceId": "i-0123456789abcdef0", "Output": ""}"#.into(), true),
            (r#"{"InstanceId": "i-0123456789abcdef0", "UserData": {}}"#.into(), false),
            (format!("[settings]\nmotd = '''\n{line}Welcome to Bottlerocket OS 1\n'''\n"), false),
            (format!("# {line}[settings]\n"), false),
            (String::new(), false),
        ] {
            assert_eq!(is_log("boot.log", text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn a_name_decides_only_what_the_lines_leave_open() {
        let log = "[    3.514207] early-boot-config[1287]: failed\n".repeat(5);
        let chatter = "Starting the generator\nMounting its files\n";
        for (name, text, expected) in [
            ("node.toml", log.clone(), true),
            ("node.toml", format!("motd = '''\n{log}'''\n"), false),
            ("class.yaml", format!("userData: |\n{log}"), false),
            ("main.tf", format!("motd = <<EOT\n{log}EOT\n"), false),
            ("node.toml", format!("{chatter}motd = 1\n"), false),
            ("main.tf", format!("{chatter}locals {{}}\n"), false),
            ("user-data", format!("{chatter}[settings]\n"), false),
            ("boot.log", chatter.to_owned(), true),
        ] {
            assert_eq!(is_log(name, text.as_bytes()), expected, "{name}: {text}");
        }
    }
}
