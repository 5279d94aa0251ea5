use std::fs;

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

#[test]
fn a_fix_that_brings_a_fault_is_left_out_and_the_rest_are_made() {
    let toml = |pods: &str| {
        format!(
            "settings.kubernetes.max-pods = {pods}\n[settings.kernel.sysctl]\nvm.a = [\"1\", \"2\"]\n"
        )
    };
    let sandbox = Sandbox::with(&[("a.toml", &toml("\"58\""))]);
    let ran = sandbox.run("check --fix").ends(1, "unquoted-key").ends(1, "1 fixed");
    assert!(!ran.stdout.contains("fixable"));
    assert_eq!(sandbox.read("a.toml"), toml("58"));
}

#[test]
fn text_with_several_users_is_not_edited() {
    let template = |name: &str, text: &str| {
        format!(
            "resource \"aws_launch_template\" \"{name}\" {{\n  user_data = base64encode({text})\n}}\n"
        )
    };
    let (toml, read) = ("settings.kubernetes.max-pods = \"58\"\n", "file(\"../a.toml\")");
    let shared_local = fs::read_to_string(
        touchpaper_conformance::cases::root().join("safety/fix-shared-local.tf"),
    )
    .unwrap();
    for files in [
        vec![("a/main.tf", shared_local)],
        vec![("a/main.tf", template("a", read) + &template("b", read)), ("a.toml", toml.into())],
        vec![
            ("a/main.tf", template("a", read)),
            ("b/main.tf", template("a", read)),
            ("a.toml", toml.into()),
        ],
    ] {
        let sandbox = Sandbox::with(&[]);
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        assert!(!sandbox.run("check --fix").ends(1, "error[").stdout.contains("fix"));
        files.iter().for_each(|(name, text)| assert_eq!(sandbox.read(name), *text));
    }
    let sandbox = Sandbox::with(&[("a/main.tf", &template("a", read)), ("a.toml", toml)]);
    sandbox.run("check --fix").ends(0, "1 fixed");
}

#[cfg(unix)]
#[test]
fn the_owner_is_kept_and_a_split_hard_link_is_noted() {
    use std::os::unix::fs::{MetadataExt, chown};

    let sandbox = Sandbox::with(&[("a.toml", "settings.kubernetes.max-pods = \"58\"\n")]);
    // Only root can give a file away. For anyone else, the owner to keep is their own.
    let _ = chown(sandbox.path("a.toml"), Some(4321), Some(4321));
    let owner = || sandbox.path("a.toml").metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    fs::hard_link(sandbox.path("a.toml"), sandbox.path("copy")).unwrap();
    sandbox.run("check --fix").ends(0, "hard link");
    assert_eq!(owner(), before);
}

#[test]
fn each_changed_file_is_named() {
    let toml = "settings.kubernetes.max-pods = \"58\"\n";
    let sandbox =
        Sandbox::with(&[("a.toml", toml), ("b/c.toml", toml), ("d.toml", "settings.motd = 'a'")]);
    assert_eq!(sandbox.run("check --fix").stderr, "fixed: a.toml\nfixed: b/c.toml\n");
}

#[test]
fn only_what_will_be_fixed_is_called_fixable() {
    let toml = "[settings.kubernetes]\nmax-pods = \"58\"\nreserved-cpus = 0\n";
    let sandbox = Sandbox::with(&[("a.toml", toml)]);
    sandbox.run("check").ends(1, "2 errors, 0 warnings; 1 fixable");
    sandbox.run("check --fix").ends(1, "1 error, 0 warnings; 1 fixed.");
    sandbox.pipe(toml, "check -").ends(1, "2 errors, 0 warnings.");
}

#[test]
fn what_something_else_uses_too_is_left_alone() {
    let toml = "settings.kernel.sysctl.a = 1\n";
    let class = format!("{CLASS}  userData: |\n    {{{{- .Values.text | nindent 4 }}}}\n");
    let values = format!("text: |\n  {toml}");
    let map = |action: &str| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  a: {{{{ {action} | quote }}}}\n"
        )
    };
    let chart = [
        ("Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 1.0.0\n"),
        ("values.yaml", &values),
        ("templates/class.yaml", &class),
    ];
    let root = [
        (
            "a/main.tf",
            "resource \"aws_launch_template\" \"a\" {\n  user_data = filebase64(\"../a.toml\")\n}\n",
        ),
        ("a.toml", toml),
    ];
    let object = |path: &str| {
        format!("resource \"aws_s3_object\" \"a\" {{\n  content = file(\"{path}\")\n}}\n")
    };
    let generator = "configMapGenerator: [{name: a, files: [a.toml]}]\n".to_owned();
    let cases: [(&[(&str, &str)], _); 6] = [
        (&chart, ("templates/map.yaml", map(".Values.text"))),
        (&chart, ("templates/map.yaml", map("toYaml .Values"))),
        (&root, ("b/main.tf", object("../a.toml"))),
        (&root, ("b/main.tf", object("${path.module}/../a.toml"))),
        (&root, ("a/other.tf", object("../a.toml"))),
        (&root, ("kustomization.yaml", generator)),
    ];
    touchpaper_conformance::cases::check_all(cases, |(files, (name, text))| {
        let sandbox = Sandbox::with(files);
        sandbox.run("check").ends(1, "1 fixable");
        sandbox.write(name, &text);
        let said = sandbox.run("check").stdout + &sandbox.run("check --fix").stdout;
        let is_untouched = files.iter().all(|(name, text)| sandbox.read(name) == *text);
        if is_untouched && !said.contains("fix") { Ok(()) } else { Err(format!("{name}: {text}")) }
    });
}
