//! Files as people save them give what a clean file gives, or a message that names the cause.

use touchpaper::{Compiler, Input};
use touchpaper_conformance::cases::{Case, check_all};

type Saving = (&'static str, fn(&str) -> String);

const ANY_FORMAT: [Saving; 5] = [
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("a byte-order mark", |text| format!("\u{feff}{text}")),
    ("both", |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))),
    ("a comment in other scripts", |text| format!("{text}\n# ノード 节点 узел 🚀")),
    ("blank lines at the end", |text| format!("{text}\n\n")),
];

const YAML: [Saving; 5] = [
    ("empty documents", |text| format!("---\n{text}\n---\n# nothing\n---\n")),
    ("a directive and an end marker", |text| format!("%YAML 1.1\n---\n{text}...\n")),
    ("another object", |text| {
        format!("{text}---\napiVersion: v1\nkind: ConfigMap\ndata: {{a: b}}\n")
    }),
    ("more indentation", |text| {
        text.lines()
            .map(|line| if line == "---" { "---\n".into() } else { format!("   {line}\n") })
            .collect()
    }),
    ("kubectl's List", |text| {
        let items = text
            .split("\n---\n")
            .map(|item| format!("-\n  {}\n", item.trim_end().replace('\n', "\n  ")));
        format!("apiVersion: v1\nkind: List\nitems:\n{}", items.collect::<String>())
    }),
];

#[test]
fn manifests_render_to_the_same_bytes() {
    check_all(Case::rendering(), |case| {
        let ((name, text), expected) = (case.text(), case.render()?);
        for (how, save) in ANY_FORMAT.iter().chain(&YAML) {
            let rendered = case
                .compiler()
                .render([Input::new(name, save(&text))])
                .map_err(|error| case.complain(format!("{how}: {error}")))?;
            if rendered.nodes()[0].as_toml() != expected {
                return Err(case.complain(how));
            }
        }
        Ok(())
    });
}

#[test]
fn findings_keep_their_places() {
    check_all(Case::all("reports"), |case| {
        let (name, text) = case.text();
        let found = |text: &str| {
            let findings = Compiler::new().check([Input::new(name, text)]).into_findings();
            findings
                .iter()
                .map(|finding| (finding.code(), finding.location().unwrap().to_string()))
                .collect::<Vec<_>>()
        };
        let differs = ANY_FORMAT.iter().find(|(_, save)| found(&save(&text)) != found(&text));
        differs.map_or(Ok(()), |(how, _)| Err(case.complain(how)))
    });
}

#[test]
fn json_is_read_with_tabs_escapes_and_characters_that_yaml_lacks() {
    let json = "{\n\t\"apiVersion\": \"touchpaper\\/v1\", \"kind\": \"NodeSpec\",\n\t\"settings\": {\"motd\": \"\\ud83d\\ude80\u{7f}\u{90}\"}\n}";
    let rendered = Compiler::new().render([Input::new("node.json", json)]).unwrap();
    assert_eq!(rendered.nodes()[0].as_toml(), "[settings]\nmotd = \"🚀\\u007F\u{90}\"\n");
}

#[test]
fn json_may_have_keys_that_are_too_long_for_yaml() {
    let spec = serde_json::json!({ "apiVersion": "touchpaper/v1", "kind": "NodeSpec", "metadata": { "labels": { "a".repeat(2_000): [-1.5e3, null] } } });
    assert_eq!(
        Compiler::new().render([Input::new("node.json", spec.to_string())]).unwrap().nodes()[0]
            .as_toml(),
        "[settings]\n"
    );
}

#[test]
fn what_cannot_be_read_is_named() {
    let utf16: Vec<u8> = "\u{feff}[settings]\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let samples = [
        (Input::new("a.json", r#"{"kind": "NodeSpec", "a": "\ud83d"}"#), "surrogate"),
        (Input::new("a.toml", "```toml\n[settings]\n```\n"), "Markdown"),
        (Input::new("a.yaml", "```yaml\nkind: NodeSpec\n```\n"), "Markdown"),
        (Input::new("a.yaml", "apiVersion:\u{a0}touchpaper/v1\nkind: NodeSpec\n"), "no-break"),
        (
            Input::new("a.yaml", "apiVersion: karpenter.k8s.aws/v1\nkind: Ec2NodeClass\n"),
            "`EC2NodeClass`",
        ),
        (
            Input::new(
                "a.yaml",
                "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfig\nspec: {format: Bottlerocket}\n",
            ),
            "`bottlerocket`",
        ),
        (Input::new("a.toml", utf16), "UTF-16"),
        (Input::new("a.toml", *b"[settings]\nmotd = \"caf\xe9\"\n"), "UTF-8"),
        (Input::new("a.toml", "[settings]\nmotd = “hello”\n"), "typographic"),
        (Input::new("a.toml", "[settings]\rmotd = \"hello\"\r"), "LF or CRLF"),
        (
            Input::new(
                "a.yaml",
                "apiVersion: touchpaper/v1\nkind: NodeSpec\nlabels:\n\tteam: ml\n",
            ),
            "spaces",
        ),
    ];
    check_all(samples, |(input, cause)| {
        let error = Compiler::new().render([input]).unwrap_err().to_string();
        if error.contains(cause) { Ok(()) } else { Err(format!("{cause}: {error}")) }
    });
}

#[test]
fn a_place_inside_user_data_is_exact_in_every_scalar_style() {
    let class = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec:\n  amiSelectorTerms: [{alias: bottlerocket@latest}]\n  userData: ";
    let styles = [
        "|\n\n    [settings]\n    motd = 'é'\n    mtod = 1\n",
        "|+2\n    [settings]\n      mtod = 1\n\n",
        ">\n    [settings]\n\n    mtod = 1\n",
        "\"[settings]\\nmotd = \\\"\\u00e9\\\"\\n\\\n    mtod = 1\"\n",
        "'[settings]\n\n    motd = ''é''\n\n    mtod = 1'\n",
        "settings.motd = 'é'\n\n    settings.mtod = 1\n",
    ];
    check_all(
        styles.iter().flat_map(|style| {
            [format!("{class}{style}"), format!("{class}{style}").replace('\n', "\r\n")]
        }),
        |text| {
            let report = Compiler::new().check([Input::new("class.yaml", &*text)]);
            let place =
                report.findings().first().and_then(|finding| finding.location()).ok_or(&text)?;
            let rest: String = text
                .lines()
                .nth(place.line() - 1)
                .unwrap()
                .chars()
                .skip(place.column() - 1)
                .collect();
            if rest.starts_with("mtod") { Ok(()) } else { Err(format!("{place} in\n{text}")) }
        },
    );
}
