//! Charts, and what `helm template` prints.

use crate::sandbox::{CLASS, POOL, Sandbox};

const CHART: (&str, &str) = ("chart/Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 0.1.0\n");
const TEMPLATE: &str = "chart/templates/class.yaml";
const VALUES: &str = "chart/values.yaml";
/// Only Karpenter's rules find fault with this.
const DROPPED: &str = "userData: |\n  [settings.kubernetes]\n  authentication-mode = \"aws\"\n";
const PLAIN_USE: &str = "  userData: |\n    {{- .Values.userData | nindent 4 }}\n";

const REGISTRY_QPS: &str = "  userData: |\n    [settings.kubernetes]\n    registry-qps = ";

fn chart(spec: &str, files: &[(&str, &str)]) -> Sandbox {
    Sandbox::with(&[&[CHART, (TEMPLATE, &format!("{CLASS}{spec}"))], files].concat())
}

#[test]
fn a_value_is_followed_through_each_usual_spelling() {
    for spec in [
        PLAIN_USE,
        "  userData: |\n{{ .Values.userData | indent 4 }}\n",
        "  userData: |\n{{ indent 4 $.Values.userData }}\n",
        "  userData: {{ .Values.userData | quote }}\n",
        "  userData: {{ toYaml .Values.userData | indent 4 }}\n",
        "  userData:\n    {{- toYaml .Values.userData | nindent 4 }}\n",
        "  userData: |- {{- tpl .Values.userData . | trim | nindent 4 }}\n",
        "  {{- with .Values.userData }}\n  userData: |\n    {{- . | nindent 4 }}\n  {{- end }}\n",
        "  {{- $text := .Values.own | default .Values.userData }}\n  userData: {{ quote $text }}\n",
    ] {
        for line_end in ["\n", "\r\n"] {
            let sandbox =
                chart(&spec.replace('\n', line_end), &[(VALUES, &DROPPED.replace('\n', line_end))]);
            assert_eq!(sandbox.findings(""), ["chart/values.yaml:3 karpenter-drops"], "{spec}");
            let report = sandbox.run("check --format json").json();
            assert_eq!(report["not_checked"], serde_json::json!([]), "{spec}");
        }
    }
}

#[test]
fn files_and_named_templates_are_followed() {
    let settings = "[settings.kubernetes]\nauthentication-mode = \"aws\"\n";
    let helpers = format!(
        "{{{{- define \"used\" -}}}}\n{settings}{{{{- end }}}}\n{{{{- define \"unused\" }}}}\n[settings.kernel]\nlockdwon = 1\n{{{{- end }}}}\n"
    );
    let included = chart(
        "  userData: |\n    {{- include \"used\" . | nindent 4 }}\n",
        &[("chart/templates/_helpers.tpl", &helpers)],
    );
    assert_eq!(
        included.findings(""),
        [
            "chart/templates/_helpers.tpl:3 karpenter-drops",
            "chart/templates/_helpers.tpl:7 unknown-setting"
        ]
    );
    let got = chart(
        "  userData: |\n    {{- .Files.Get \"files/node.toml\" | nindent 4 }}\n",
        &[("chart/files/node.toml", settings)],
    );
    assert_eq!(got.findings(""), ["chart/files/node.toml:2 karpenter-drops"]);
}

#[test]
fn each_values_file_has_its_own_findings_once_and_the_rest_of_it_is_checked() {
    let typo = "userData: |\n  [settings.kernel]\n  lockdwon = 1\n";
    let prod = format!("{DROPPED}other:\n  {}", typo.replace("\n ", "\n   "));
    let sandbox = chart(
        PLAIN_USE,
        &[
            (VALUES, typo),
            ("chart/envs/prod.yaml", &prod),
            ("chart/values-dev.yaml", "replicas: 1\n"),
        ],
    );
    let in_prod =
        ["chart/envs/prod.yaml:3 karpenter-drops", "chart/envs/prod.yaml:7 unknown-setting"];
    assert_eq!(sandbox.findings("chart/envs/prod.yaml"), in_prod);
    let all = sandbox.findings("");
    assert_eq!((all.len(), &all[..2]), (3, &in_prod.map(String::from)[..]));
    assert!(all[2].starts_with("chart/values.yaml:3 "));
    sandbox.write("touchpaper.toml", "exclude = [\"envs/\"]\n");
    assert_eq!(sandbox.findings(""), all[2..]);
}

#[test]
fn a_loop_makes_a_class_of_each_item() {
    let class = CLASS
        .replace("bottlerocket@latest", "\"{{ $class.alias }}\"")
        .replace("default", "\"{{ $name }}\"");
    let template = format!(
        "{{{{- range $name, $class := .Values.classes }}}}\n---\n{class}  userData: {{{{ $class.userData | quote }}}}\n{{{{- end }}}}\n"
    );
    let values = "classes:\n  a:\n    alias: al2023@latest\n    userData: \"#!/bin/sh\\ntrue\"\n  b:\n    alias: bottlerocket@latest\n    userData: \"#!/bin/sh\\ntrue\"\n";
    let sandbox = Sandbox::with(&[
        CHART,
        ("chart/templates/karpenter/class.yaml", &template),
        (VALUES, values),
    ]);
    assert_eq!(sandbox.findings(""), ["chart/values.yaml:7 not-toml"]);
}

#[test]
fn text_for_another_image_is_no_error() {
    let top = CLASS.replace("  amiSelectorTerms: [{alias: bottlerocket@latest}]\n", "");
    for test in ["eq .Values.os \"bottlerocket\"", "contains \"rocket\" .Values.os"] {
        let template = format!(
            "{top}  {{{{- if {test} }}}}\n  amiSelectorTerms: [{{alias: bottlerocket@latest}}]\n  {{{{- else }}}}\n  amiSelectorTerms: [{{alias: al2023@latest}}]\n  {{{{- end }}}}\n{PLAIN_USE}"
        );
        let sandbox = Sandbox::with(&[
            CHART,
            (TEMPLATE, &template),
            (VALUES, "os: al2023\nuserData: |\n  #!/bin/sh\n  true\n"),
            ("chart/values-rocket.yaml", &format!("os: bottlerocket\n{DROPPED}")),
        ]);
        assert_eq!(sandbox.findings(""), ["chart/values-rocket.yaml:4 karpenter-drops"], "{test}");
    }
}

#[test]
fn branches_that_no_values_take_and_pools_are_still_checked() {
    let spec = format!(
        "{PLAIN_USE}    {{{{- if .Values.debug }}}}\n    [settings.host-containers.admin]\n    enabled = 3\n    {{{{- end }}}}\n"
    );
    let pool = format!("{POOL}      taints: [{{key: a, effect: Never}}]\n");
    let sandbox = chart(&spec, &[(VALUES, DROPPED), ("chart/templates/pool.yaml", &pool)]);
    assert_eq!(
        sandbox.findings(""),
        [
            "chart/templates/class.yaml:10 wrong-type",
            "chart/templates/pool.yaml:8 unknown-taint-effect",
            "chart/values.yaml:3 karpenter-drops"
        ]
    );
}

#[test]
fn what_is_not_known_is_listed() {
    for spec in [
        "  userData: |\n    {{- required \"Set it\" .Values.userData | nindent 4 }}\n",
        "  userData: |\n    {{- .Values.text | b32dec | nindent 4 }}\n",
        "  userData: {{ (lookup \"v1\" \"ConfigMap\" \"a\" \"b\").data.text | quote }}\n",
        "  userData: |\n    [settings.kubernetes]\n    registry-qps = {{ .Values.empty }}\n",
        "  userData: |\n    {{- include \"loop\" . | nindent 4 }}\n",
    ] {
        let endless = format!(
            "{{{{ define \"loop\" }}}}{}{{{{ end }}}}",
            "\n{{ include \"loop\" . }}".repeat(3)
        );
        let files = [(VALUES, "text: abcd\nempty:\n"), ("chart/templates/_loop.tpl", &endless)];
        let report = chart(spec, &files).run("check --format json").json();
        assert_eq!(report["findings"], serde_json::json!([]), "{spec}");
        assert!(report["not_checked"][0].is_object(), "{spec}");
    }
}

#[test]
fn a_fix_is_made_in_the_values_file() {
    let values = "userData: |\n  [settings.kubernetes]\n  cluster-dns-ip = \"10.0.0.10\"\n  [settings.host-containers.admin]\n  enabled = \"true\"\n";
    let sandbox = chart(PLAIN_USE, &[(VALUES, values)]);
    sandbox.run("check --fix");
    assert_eq!(sandbox.read(VALUES), values.replace("\"true\"", "true"));
}

#[test]
fn piped_output_is_traced_to_the_chart() {
    let output = format!(
        "---\n# Source: nodes/templates/class.yaml\n{CLASS}  {}",
        DROPPED.replace("\n ", "\n   ")
    );
    let place = |sandbox: &Sandbox, arguments: &str| {
        let report = sandbox.pipe(&output, &format!("check --format json {arguments}")).json();
        let finding = &report["findings"][0];
        format!("{}:{}:{}", finding["file"].as_str().unwrap(), finding["line"], finding["column"])
    };
    let sandbox = chart(PLAIN_USE, &[(VALUES, DROPPED)]);
    assert_eq!(place(&sandbox, "-"), "chart/values.yaml:3:3");
    assert_eq!(place(&sandbox, "--stdin-filename saved.yaml -"), "saved.yaml:10:5");
    sandbox.write("chart/values-prod.yaml", DROPPED);
    assert_eq!(place(&sandbox, "-"), "chart/templates/class.yaml:8:5");
    assert_eq!(place(&Sandbox::with(&[]), "-"), "nodes/templates/class.yaml:8:5");
}

#[test]
fn a_number_from_a_values_file_is_a_float() {
    let check = |action: &str| {
        chart(&format!("{REGISTRY_QPS}{action}\n"), &[(VALUES, "\nqps: 1048576\n")]).findings("")
    };
    assert_eq!(check("{{ .Values.qps }}"), ["chart/values.yaml:2 wrong-type"]);
    assert_eq!(check("{{ .Values.qps | int }}"), [""; 0]);
    assert_eq!(
        check("{{ if eq .Values.qps 1 }}1{{ else }}2{{ end }}"),
        ["chart/templates/class.yaml:8 chart-fails"]
    );
}

#[test]
fn a_misspelt_key_prints_nothing() {
    let sandbox = chart(&format!("{REGISTRY_QPS}{{{{ .Values.qsp }}}}\n"), &[(VALUES, "qps: 5\n")]);
    assert_eq!(sandbox.findings(""), ["chart/templates/class.yaml:8 syntax-error"]);
}

#[test]
fn a_template_that_go_cannot_parse_is_an_error_at_its_action() {
    let sandbox = chart("  {{- if .Values.a }}\n  role: a\n", &[]);
    assert_eq!(sandbox.findings(""), ["chart/templates/class.yaml:6 syntax-error"]);
    sandbox.write(TEMPLATE, "kind: ConfigMap\n{{- if .Values.a }}\n");
    assert_eq!(sandbox.findings(""), [""; 0]);
}

#[test]
fn a_required_value_is_missing_only_where_all_values_are_known() {
    let sandbox = chart(&format!("{REGISTRY_QPS}{{{{ required \"Set it\" .Values.qps }}}}\n"), &[]);
    assert_eq!(sandbox.findings(""), [""; 0]);
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: nodes}\nspec:\n  source: {path: chart}\n";
    sandbox.write("application.yaml", application);
    assert_eq!(sandbox.findings(""), ["chart/templates/class.yaml:8 chart-fails"]);
}

#[test]
fn environments_are_the_values_files_over_the_shared_ones() {
    let sandbox = chart(
        &format!("{REGISTRY_QPS}{{{{ .Values.qps }}}}\n"),
        &[
            (VALUES, "qps: unset\n"),
            ("chart/values-common.yaml", "qps: 5\n"),
            ("chart/values-prod.yaml", "qps: 7\n"),
            ("chart/envs/staging.yaml", "qps: 6\n"),
            ("chart/values-dev.yaml", ""),
            ("chart/values-example.yaml", "qps: yours\n"),
            ("chart/ci/wrong-values.yaml", "qps: wrong\namiFamily: Bottlerocket\n"),
            ("chart/input.yaml", "qps: \"{{ .output.qps }}\"\n"),
            ("chart/skaffold.yaml", "build: {}\n"),
        ],
    );
    sandbox.run("check --deny-unchecked").ends(0, "0 errors");
    let shown = sandbox.run("show --format json").json();
    let groups = shown["nodes"].as_array().unwrap().iter();
    let mut found: Vec<_> = groups
        .map(|group| {
            format!(
                "{} {}",
                group["environment"].as_str().unwrap(),
                group["settings"]["settings.kubernetes.registry-qps"]["value"]
            )
        })
        .collect();
    found.sort();
    assert_eq!(
        found,
        ["chart (envs/staging.yaml) 6", "chart (values-dev.yaml) 5", "chart (values-prod.yaml) 7"]
    );
}

#[test]
fn a_subchart_is_judged_with_its_parents_values() {
    let sandbox = Sandbox::with(&[
        (
            "Chart.yaml",
            "apiVersion: v2\nname: platform\nversion: 0.1.0\ndependencies:\n  - {name: nodes, alias: pools, condition: pools.enabled, repository: 'file://shared/nodes'}\n",
        ),
        ("values.yaml", "pools: {enabled: true}\nglobal: {qps: many}\n"),
        ("shared/nodes/Chart.yaml", CHART.1),
        ("shared/nodes/values.yaml", "global: {qps: unset}\n"),
        (
            "shared/nodes/templates/class.yaml",
            &format!("{CLASS}{REGISTRY_QPS}{{{{ .Values.global.qps }}}}\n"),
        ),
    ]);
    assert_eq!(sandbox.findings(""), ["values.yaml:2 syntax-error"]);
    sandbox.write("values.yaml", "pools: {enabled: true}\nglobal: {qps: 5}\n");
    assert_eq!(sandbox.findings(""), [""; 0]);
}

#[test]
fn a_header_under_a_condition_of_its_own_is_no_fault_of_its_keys() {
    let spec = "  userData: |\n    [settings.kernel]\n    {{- if or .Values.qps .Values.burst }}\n    [settings.kubernetes]\n    {{- end }}\n    {{- if .Values.qps }}\n    registry-qps = 1\n    {{- end }}\n    {{- if .Values.burst }}\n    registry-burst = true\n    {{- end }}\n";
    assert_eq!(chart(spec, &[]).findings(""), ["chart/templates/class.yaml:15 wrong-type"]);
}

#[test]
fn no_fix_edits_a_value_that_another_object_uses() {
    let values = "userData: |\n  [settings.host-containers.admin]\n  enabled = \"true\"\n";
    let config_map = "apiVersion: v1\nkind: ConfigMap\ndata:\n  copy: |\n    {{- .Values.userData | nindent 4 }}\n";
    for sandbox in [
        chart(PLAIN_USE, &[(VALUES, values), ("chart/templates/copy.yaml", config_map)]),
        chart(&format!("{PLAIN_USE}---\n{config_map}"), &[(VALUES, values)]),
        chart("  userData: {{ .Values.userData | quote }}\n", &[(VALUES, values)]),
    ] {
        sandbox.run("check --fix").ends(1, "wrong-type");
        assert_eq!(sandbox.read(VALUES), values);
    }
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_project_is_listed_and_not_read() {
    let outside = Sandbox::with(&[("credentials", "HUNTER2 is no TOML\n")]);
    let sandbox = chart("  userData: |\n    {{- .Files.Get \"node.toml\" | nindent 4 }}\n", &[]);
    std::os::unix::fs::symlink(outside.path("credentials"), sandbox.path("chart/node.toml"))
        .unwrap();
    let ran = sandbox.run("check --show-unchecked").ends(0, "outside the project");
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("HUNTER2"));
}

#[test]
fn diff_doubts_an_unknown_only_if_what_it_is_computed_from_changes() {
    let template = format!(
        "{CLASS}  userData: |\n    [settings]\n    motd = \"{{{{ sha256sum .Values.word }}}}\"\n"
    );
    for (values, rollout) in [("word: a\nother: 2\n", "none"), ("word: b\nother: 1\n", "unknown")] {
        let sandbox = Sandbox::with(&[]);
        for (side, values) in [("old", "word: a\nother: 1\n"), ("new", values)] {
            sandbox.write(&format!("{side}/Chart.yaml"), CHART.1);
            sandbox.write(&format!("{side}/templates/class.yaml"), &template);
            sandbox.write(&format!("{side}/values.yaml"), values);
        }
        assert_eq!(
            sandbox.run("diff old new --format json").json()["nodes"][0]["rollout"],
            rollout
        );
    }
}

#[test]
fn of_a_repeated_key_the_last_counts() {
    let sandbox = chart(&format!("  userData: not TOML\n{REGISTRY_QPS}5\n"), &[]);
    assert_eq!(sandbox.findings(""), ["chart/templates/class.yaml:7 duplicate-key"]);
    sandbox.run("check").ends(0, "1 warning");
}

#[test]
fn an_empty_default_is_a_fault_only_where_values_should_have_replaced_it() {
    for (spec, values) in [
        (format!("{REGISTRY_QPS}{{{{ .Values.a }}}}\n"), "a: ''\n"),
        (
            "  subnetSelectorTerms: {{- toYaml .Values.a | nindent 2 }}\n  role: a\n".into(),
            "a: []\n",
        ),
    ] {
        let sandbox = chart(&spec, &[(VALUES, values)]);
        sandbox.run("check").ends(0, "1 place not checked");
        sandbox.write("chart/values-prod.yaml", "b: 1\n");
        sandbox.run("check").ends(1, "syntax-error");
    }
}

#[test]
fn a_values_file_that_no_deployer_names_stays_an_environment() {
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: prod}\nspec:\n  source: {path: chart, helm: {valueFiles: [values-prod.yaml]}}\n";
    let sandbox = chart(
        &format!("{REGISTRY_QPS}{{{{ .Values.qps }}}}\n"),
        &[
            (VALUES, "qps: unset\n"),
            ("chart/values-prod.yaml", "qps: 5\n"),
            ("chart/values-staging.yaml", "qps: many\n"),
            ("prod.yaml", application),
        ],
    );
    assert_eq!(sandbox.findings(""), ["chart/values-staging.yaml:1 syntax-error"]);
    sandbox.write("chart/values-staging.yaml", "qps: 6\n");
    sandbox.run("check").ends(0, "2 node groups");
}

#[test]
fn a_longer_name_that_ends_in_settings_is_no_sign() {
    let template =
        "size: {{ advanced_settings.network_size * 2 }}\nid: {{ .Values.settings.aws.id }}\n";
    let sandbox = Sandbox::with(&[
        ("web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
        ("web/templates/ingress.j2.yaml", template),
    ]);
    sandbox.run("check").ends(0, "Checked 0 files");
}

#[test]
fn a_changed_file_that_a_pipeline_may_pass_as_values_is_not_compared() {
    let template = format!("{CLASS}{REGISTRY_QPS}{{{{ .Values.qps }}}}\n");
    for (name, key, is_listed) in [
        ("pipeline/live.yaml", "qps", true),
        ("pipeline/live.yaml", "replicas: 1\nqps", false),
        ("web/values.yaml", "qps", false),
    ] {
        let sandbox = Sandbox::with(&[]);
        for (side, qps) in [("old", 5), ("new", 6)] {
            let changed = format!("{key}: {qps}\n");
            let other_chart = ("web/Chart.yaml", CHART.1);
            for (file, text) in
                [CHART, other_chart, (TEMPLATE, &template), (VALUES, "qps: 1\n"), (name, &changed)]
            {
                sandbox.write(&format!("{side}/{file}"), text);
            }
        }
        let listed = sandbox.run("diff old new --format json").json()["not_compared"].clone();
        assert_eq!(listed[0]["file"] == name, is_listed, "{name} with {key}");
    }
}
