use crate::sandbox::{CLASS, Sandbox};

#[track_caller]
fn assert_fixed(name: &str, before: &str, after: &str) {
    let sandbox = Sandbox::with(&[(name, before)]);
    for _ in 0..2 {
        sandbox.run(&format!("check --fix {name}")).ends(0, "0 errors");
        assert_eq!(sandbox.read(name), after);
    }
}

#[test]
fn toml_changes_in_no_other_byte() {
    let toml = |pods: &str, key: &str, count: &str, effect: &str| {
        format!(
            "\u{feff}# é\r\n[settings.kubernetes]\r\nmax-pods  = {pods}  # why\r\nnode-taints.a = 'b:{effect}'\r\n[settings.kernel.sysctl]\r\n{key} = {count}"
        )
    };
    assert_fixed(
        "a.toml",
        &toml("\"58\"", "vm.max_map_count", "262144", "NO_EXECUTE"),
        &toml("58", "\"vm.max_map_count\"", "\"262144\"", "NoExecute"),
    );
}

#[test]
fn a_fix_is_escaped_for_its_container() {
    let label = "settings.kubernetes.node-labels";
    for (name, around, quote) in [
        ("a.yaml", format!("{CLASS}  userData: | # why\n    @\n"), "\""),
        ("a.yaml", format!("{CLASS}  userData: \"@\\n\"\n"), "\\\""),
        ("a.tf", "locals {\n  a = <<-EOT\n    @\n  EOT\n}\n".into(), "\""),
        ("a.tf", "locals {\n  a = \"@\\n\" # why\n}\n".into(), "\\\""),
    ] {
        let with =
            |line: String| around.replace("t@", "t\0").replace('@', &line).replace('\0', "@");
        assert_fixed(
            name,
            &with(format!("{label}.a.io/b = 1")),
            &with(format!("{label}.{quote}a.io/b{quote} = {quote}1{quote}")),
        );
    }
}

#[test]
fn yaml_scalars_are_quoted() {
    let group = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a}\nnodeGroups:\n- name: a\n  amiFamily: Bottlerocket\n";
    let with = |version: &str, mode: &str| {
        format!(
            "{group}  labels: {{v: {version}}}\n  bottlerocket: {{settings: {{bootstrap-containers: {{a: {{mode: {mode}}}}}}}}}\n"
        )
    };
    assert_fixed("a.yaml", &with("1.10", "off"), &with("\"1.10\"", "\"off\""));
}

#[test]
fn a_number_of_a_manifest_loses_its_quotes() {
    let with = |pods: &str| format!("{CLASS}  kubelet: {{maxPods: {pods}}} # why\n");
    assert_fixed("a.yaml", &with("'58'"), &with("58"));
}

#[test]
fn a_guess_is_not_applied() {
    let toml = "[settings]\nmtod = \"a\"\nnetwork.no-proxy = \"a, b\"\nkernel.sysctl.a = true\n";
    let sandbox = Sandbox::with(&[("a.toml", toml)]);
    sandbox.run("check --fix a.toml").ends(1, "3 errors");
    assert_eq!(sandbox.read("a.toml"), toml);
    sandbox.pipe(toml, "check --fix -").ends(2, "standard input");
}

#[cfg(unix)]
#[test]
fn the_mode_and_a_link_are_kept() {
    let sandbox = Sandbox::with(&[("a.toml", "settings.kubernetes.max-pods = \"58\"\n")]);
    sandbox.shell("chmod 664 a.toml && ln -s a.toml link.toml && \"$0\" check --fix && test -L link.toml && ls -l a.toml").ends(0, "-rw-rw-r--");
    assert_eq!(sandbox.read("a.toml"), "settings.kubernetes.max-pods = 58\n");
}
