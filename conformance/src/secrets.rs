//! Inputs with a marker in the place of a secret. It may show in user data and in no other output.

use touchpaper::{
    Compiler, Input,
    section::{Secrecy, Setting},
};

use crate::generate::{self, Dice};

/// Valid as base64 and as the second half of a bootstrap token.
pub const MARKER: &str = "zzmarkerzzmarker";

/// A file that holds user data.
#[derive(Debug)]
pub struct Carrier {
    /// The file's name, which says its format.
    pub name: &'static str,
    /// Its text.
    pub text: String,
}

impl Carrier {
    fn new(name: &'static str, text: impl Into<String>) -> Self {
        Self { name, text: text.into() }
    }

    /// The file as an input of the library.
    pub fn input(&self) -> Input {
        Input::new(self.name, &*self.text)
    }
}

/// Ways to write a value, most of them wrong. `@` is the secret.
const SECRET_VALUES: [&str; 17] = [
    "\"@\"",
    "\"abcdef.@\"",
    "\"@ \\n\\\"&\"",
    "\"@\\\\q\"",
    "@",
    "\"@",
    "\"a\"@\"",
    "'''\n@\n@'''",
    "\"a\n@\n\"",
    "[\"@\"]",
    "[\n\"@\",\n]",
    "{ a = \"@\" }",
    "\"@\" x",
    "[{ registry = \"r.example.com\", password = \"@\" }]",
    "[{ password = \"@\", typo = 1 }]",
    "[{ registry = 1, pasword = \"@\" }]",
    "\"${@}\\x\"",
];

/// Addresses with a password, which is `%`.
const ADDRESSES: [&str; 5] = [
    "https://u:%@host.example.com",
    "u:%@host.example.com/a",
    "u:%,%@host:1",
    "https://u:%/%@host/a",
    "https://%@host/a",
];

/// Values of each type around an address, which is `@`.
const ADDRESS_VALUES: [&str; 6] =
    ["\"@\"", "[\"@\"]", "{ a = \"@\" }", "{ \"@\" = [\"@\"] }", "{ a = [\"@\"] }", "@"];

/// Keys that no table declares and that give no hint of a secret.
const UNKNOWN_KEYS: [&str; 4] = ["pass", "pw", "data", "x.y"];

/// TOML that ends where the value of `setting` belongs.
fn up_to_value(compiler: &Compiler, setting: &Setting) -> String {
    let own = generate::own_example(setting);
    let mut required = generate::example(compiler, setting);
    required.retain(|keys, _| !own.contains_key(keys));
    let line = if setting.path().contains("[]") {
        setting.example_toml().replace(&format!("= {}\n", setting.example()), "= ")
    } else {
        let keys = own.keys().next().into_iter().flatten().map(String::as_str);
        touchpaper_core::dotted(keys) + " = "
    };
    generate::write(&required, &mut Dice(&[])) + &line
}

/// User data with the marker as the value of `setting`, which is a secret one, in many spellings.
pub fn in_secret(compiler: &Compiler, setting: &Setting) -> Vec<String> {
    let secret = match setting.secrecy() {
        Secrecy::IfCredentials => format!("ops:{MARKER}@proxy"),
        _ => MARKER.into(),
    };
    let start = up_to_value(compiler, setting);
    SECRET_VALUES.iter().map(|value| format!("{start}{}", value.replace('@', &secret))).collect()
}

/// User data with the marker as the password of an address, given to `setting` in each type.
fn in_address(compiler: &Compiler, setting: &Setting) -> Vec<String> {
    let start = up_to_value(compiler, setting);
    let mut all = Vec::new();
    for address in ADDRESSES.map(|address| address.replace('%', MARKER)) {
        all.extend(ADDRESS_VALUES.map(|value| format!("{start}{}", value.replace('@', &address))));
    }
    all
}

/// User data with the marker under unknown keys of the table that holds `setting`.
fn beside(setting: &Setting) -> Vec<String> {
    let example = setting.example_toml();
    let header = example.lines().next().unwrap_or_default();
    let mut all = Vec::new();
    for value in ["\"@\"", "[\"@\"]", "[\n\"@\"]", "{ a = \"@\" }"] {
        let value = value.replace('@', MARKER);
        all.extend(UNKNOWN_KEYS.map(|key| format!("{header}\n{key} = {value}\n")));
    }
    all
}

/// User data with the marker in each place where a secret may be put, rightly or by mistake.
pub fn planted() -> Vec<String> {
    let compiler = Compiler::new();
    let mut all = Vec::new();
    for (_, setting) in compiler.registry().settings() {
        all.extend(in_address(&compiler, setting));
        if setting.secrecy() != Secrecy::Public {
            all.extend(in_secret(&compiler, setting));
            // This one is a table in which the user chooses the keys.
            if !setting.path().ends_with('>') {
                all.extend(beside(setting));
            }
        }
    }
    all
}

/// Each of [`planted`] in one of its [`carriers`], taking them in turn.
pub fn planted_files() -> Vec<Carrier> {
    let in_turn = |(index, toml): (usize, String)| {
        let mut carriers = carriers(&toml);
        // Seven shares no factor with the number of spellings, so each meets every carrier.
        carriers.swap_remove((index + index / 7) % carriers.len())
    };
    planted().into_iter().enumerate().map(in_turn).collect()
}

/// Fails with the text around the marker, if `output` holds it.
pub fn find_none(output: &str) -> Result<(), String> {
    let Some(at) = output.find(MARKER) else { return Ok(()) };
    Err(output[output.floor_char_boundary(at.saturating_sub(300))..at + MARKER.len()].to_owned())
}

/// The same user data in each place where it can be written.
pub fn carriers(toml: &str) -> Vec<Carrier> {
    let indented = toml.replace('\n', "\n    ");
    let class = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec:\n  amiSelectorTerms: [{alias: bottlerocket@latest}]\n  userData: ";
    let mut inputs = vec![
        Carrier::new("node.toml", toml),
        Carrier::new("twice.toml", format!("{toml}\n{toml}")),
        Carrier::new("class.yaml", format!("{class}|\n    {indented}\n")),
        Carrier::new("values.yaml", format!("userData: |\n    {indented}\n")),
        Carrier::new("quoted.yaml", format!("{class}{}\n", serde_json::Value::from(toml))),
        Carrier::new(
            "main.tf",
            format!(
                "resource \"aws_launch_template\" \"a\" {{\n  user_data = base64encode(<<-EOT\n    {indented}\n  EOT\n  )\n}}\n"
            ),
        ),
    ];
    if let Ok(table) = toml.parse::<toml::Table>() {
        let settings = serde_json::to_value(&table["settings"]).expect("TOML is JSON");
        let group = serde_json::json!({ "name": "a", "amiFamily": "Bottlerocket", "bottlerocket": { "settings": settings }, "x": 1 });
        inputs.push(Carrier::new(
            "spec.yaml",
            format!("apiVersion: touchpaper/v1\nkind: NodeSpec\nsettings: {settings}\n"),
        ));
        inputs.push(Carrier::new("eksctl.yaml", format!("apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {{name: a}}\nnodeGroups: [{group}]\n")));
    }
    inputs
}
