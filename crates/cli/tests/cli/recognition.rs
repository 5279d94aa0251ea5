//! Which files are ours, and which are templates.

use crate::sandbox::{CLASS, POOL, Sandbox, TYPO};

fn codes(name: &str, text: impl AsRef<[u8]>) -> Vec<String> {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(name, text);
    let findings = sandbox.findings("");
    findings.iter().map(|finding| finding.rsplit(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn a_template_is_known_by_its_content_and_the_rest_is_checked() {
    for blank in [
        "{{ .Name }}",
        "{{name}}",
        "${name}",
        "${NAME:-a}",
        "$NAME",
        "<name>",
        "<<CLUSTER NAME>>",
        "$(NAME)",
        "<%= @name %>",
    ] {
        let toml = format!(
            "[settings.kubernetes]\ncluster-name = \"{blank}\"\nmax-pods = {blank}\nlog-levl = 1\n"
        );
        for name in ["a.toml", "a.toml.j2", "assets/user_data", "bottlerocket.conf"] {
            assert_eq!(codes(name, &toml), ["unknown-setting"], "{name}: {blank}");
        }
        let class = format!("{CLASS}  kubelet:\n    maxPods: {blank}\n    maxPod: 1\n");
        assert_eq!(codes("a.yaml", class), ["unknown-field"], "{blank}");
    }
}

#[test]
fn a_name_in_angle_brackets_may_be_part_of_an_address() {
    let toml = "[settings.kubernetes]\napi-server = \"https://<endpoint>\"\n\
                [settings.host-containers.<name>]\nsource = \"<account>.dkr.ecr.<region>.amazonaws.com/a:1\"\n";
    assert_eq!(codes("a.toml", toml), [""; 0]);
}

#[test]
fn comments_and_the_commas_of_a_loop_are_no_faults() {
    for list in [
        "{{ range $i, $e := .Servers }}{{ if $i }}, {{ end }}'{{ $e }}'{{ end }}",
        "{% for e in servers %}'{{ e }}'{% if not loop.last %},{% endif %}{% endfor %}",
    ] {
        let toml =
            format!("{{# generated #}}\n[settings.ntp]\ntime-servers = [{list}]\noption = []\n");
        assert_eq!(codes("a.toml.j2", toml), ["unknown-setting"], "{list}");
    }
}

#[test]
fn our_settings_are_told_from_another_programs() {
    for (toml, is_ours) in [
        ("[setting]\nmotd = 'a'\n", true),
        ("settings = { kubernetes = { max-pod = 1 } }\n", true),
        ("[settings]\nntp.time-server = []\n", true),
        ("[settings.network]\nhostnme = 'a'\n[extra]\n", true),
        ("see = [\n  [\"[`settings.bootstrap-containers.a`](#a)\"],\n]\n", false),
        ("[tool.deploy]\nsettings.aws.region = 'a'\n", false),
        ("[window]\nwidth = 1\n[settings.network]\ntimeout = 3\n", false),
    ] {
        assert_eq!(!codes("a.toml", toml).is_empty(), is_ours, "{toml}");
    }
}

#[test]
fn each_branch_of_a_template_is_checked() {
    for [test, otherwise, end] in [
        ["{{- if .A }}", "{{- else }}", "{{- end }}"],
        ["{% if a %}", "{% else %}", "{% endif %}"],
        ["%{ if a ~}", "%{ else ~}", "%{ endif ~}"],
    ] {
        let toml = format!(
            "[settings.kubernetes]\n{test}\nmax-pods = 1\n{otherwise}\nmax-pods = 2\nlog-levl = 1\n{end}\n"
        );
        assert_eq!(codes("a.toml", toml), ["unknown-setting"], "{test}");
    }
}

#[test]
fn a_blank_inside_a_sound_value_costs_no_other_check() {
    for value in [
        "'{{ ds.meta_data.hostname }}'",
        "'{{ range .A }}a{{ end }}'",
        "|\n      cd $HOME\n      $RUN",
    ] {
        let class = format!("{CLASS}  tags:\n    a: {value}\n");
        assert_eq!(
            codes("a.yaml", format!("{class}  role: a\n  role: b\n")),
            ["duplicate-key"],
            "{value}"
        );
        let soft = format!("{class}  kubelet: {{evictionSoft: {{memory.available: 1Gi}}}}\n");
        assert_eq!(
            codes("a.yaml", soft),
            ["karpenter-refuses", "eviction-without-grace-period"],
            "{value}"
        );
        let pool = format!("{POOL}      taints: [{{key: a, effect: Never}}]\n");
        let sandbox = Sandbox::with(&[("class.yaml", &class), ("pool.yaml", &pool)]);
        assert_eq!(sandbox.findings(""), ["pool.yaml:8 unknown-taint-effect"], "{value}");
    }
    assert_eq!(
        codes("a.yaml", format!("{CLASS}  role: '{{{{ ds.a }}}}'\n a: [\n")),
        ["syntax-error"]
    );
    let redefined =
        "[settings]\nmotd = \"$HOME\"\nntp.options = []\n[settings.ntp]\ntime-servers = []\n";
    assert!(codes("a.toml", redefined).contains(&"syntax-error".to_owned()));
}

#[test]
fn a_found_file_is_not_passed_over_for_being_broken() {
    let group = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a}\nnodeGroups:\n  - name: a\n";
    let family = CLASS.replace(
        "amiSelectorTerms: [{alias: bottlerocket@latest}]",
        "amiFamily: Botlerocket\n  amiSelectorTerms: [{id: ami-0123}]",
    );
    for (name, text, code) in [
        ("a.toml", "[setings.kubernetes]\nmax-pods = 1\n", "no-settings-table"),
        ("a.toml", "[settings.npt]\ntime-servers = []\n", "unknown-setting"),
        ("user-data.toml", "[kubernetes]\nmax-pods = 1\n", "no-settings-table"),
        ("a.yaml", &format!("{group}    amiFamily: Botlerocket\n"), "invalid-field"),
        ("a.yaml", &CLASS.replace("bottlerocket", "botlerocket"), "karpenter-refuses"),
        ("a.yaml", &family, "karpenter-refuses"),
        ("a.yaml", &CLASS.replace("EC2NodeClass", "Ec2NodeClass"), "invalid-field"),
        ("a.yaml", &CLASS.replace("  amiSel", "amiSel"), "unknown-field"),
        ("a.yaml", &format!("{CLASS}  maxPods: 58\n"), "unknown-field"),
        ("a.yaml", &format!("{CLASS}---\n{POOL}    taints: []\n"), "unknown-field"),
    ] {
        assert_eq!(codes(name, text), [code], "{text}");
    }
}

#[test]
fn other_programs_files_are_passed_over() {
    let quoted = format!("a = [{{ b = '''\nb\n''' }}, {{ c = '''\n{TYPO}''' }}]\n");
    for (name, text) in [
        ("a.toml", "[settings.root]\npath = 1\n"),
        ("bottlerocket.toml", &quoted),
        ("defaults.toml", &format!("{TYPO}[metadata.settings.kubernetes]\na = 1\n")),
        ("bottlerocket.md", TYPO),
        ("user-data.sh", &format!("#!/bin/sh\ncat <<E\n{TYPO}E\n")),
        ("user_data.golden", "[settings.kubernetes.node-labels]\n\"%s\" = \"%s\"\n"),
    ] {
        assert_eq!(codes(name, text), [""; 0], "{name}");
    }
}

#[test]
fn text_that_is_not_utf_8_is_an_error_only_with_signs() {
    assert_eq!(codes("a.toml", [b"# \xe9\n", TYPO.as_bytes()].concat()), ["not-text"]);
    assert_eq!(codes("bottlerocket.png", b"\x89PNG"), [""; 0]);
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.yaml", b"a: 1\nb: \xe9\n");
    sandbox.run("check --deny-unchecked").ends(1, "Checked 0 files: 0 errors, 0 warnings.");
    sandbox.write("a.yaml", b"kind: EC2NodeClass\nb: \xe9\n");
    sandbox.run("check --show-unchecked").ends(0, "not checked: a.yaml:2:");
}

#[test]
fn a_blank_that_terraform_sends_as_it_is_gets_named() {
    let applied = "resource \"kubectl_manifest\" \"a\" {\n  yaml_body = file(\"class.yaml\")\n}\n";
    let class = format!("{CLASS}  userData: settings.kubernetes.max-pods = ${{pods}}\n");
    let sandbox = Sandbox::with(&[("main.tf", applied), ("class.yaml", &class)]);
    sandbox.run("check").ends(1, "`${pods}`").ends(1, "templatefile");
}

#[test]
fn a_second_gzip_member_is_reported() {
    let member = touchpaper::Encoding::Gzip.apply("[settings]\nmotd = \"a\"\n");
    assert_eq!(codes("user-data.gz", &member), [""; 0]);
    assert_eq!(codes("user-data.gz", member.repeat(2)), ["gzip-member-dropped"]);
}
