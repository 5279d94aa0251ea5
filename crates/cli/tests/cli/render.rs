use crate::sandbox::{CA, CLASS, POOL, SPEC, Sandbox};

fn pools() -> Sandbox {
    Sandbox::with(&[(
        "pools.yaml",
        &format!(
            "{SPEC}settings: {{motd: hello}}\npools: {{a: {{}}, b: {{settings: {{motd: howdy}}}}}}\n"
        ),
    )])
}

#[test]
fn several_nodes_need_a_choice_or_a_folder() {
    let sandbox = pools();
    assert_eq!(sandbox.run("render pools.yaml").ends(2, "(a, b)").stdout, "");
    sandbox.run("render pools.yaml --node c").ends(2, "a, b");
    assert_eq!(sandbox.run("render pools.yaml --node b").stdout, "[settings]\nmotd = \"howdy\"\n");
    sandbox.run("render pools.yaml --out-dir out").ends(0, "");
    assert_eq!(
        (sandbox.list("out"), sandbox.read("out/a.toml")),
        (vec!["a.toml".into(), "b.toml".into()], "[settings]\nmotd = \"hello\"\n".into())
    );
    #[cfg(unix)]
    sandbox.shell("ls -l out/a.toml").ends(0, "-rw-------");
}

#[test]
fn many_pools_give_the_same_files_with_any_number_of_jobs() {
    let pools: String =
        (0..40).map(|index| format!("  p{index}: {{labels: {{n: {index}}}}}\n")).collect();
    let sandbox = Sandbox::with(&[("pools.yaml", &format!("{SPEC}pools:\n{pools}"))]);
    for jobs in [1, 4] {
        sandbox.run(&format!("render pools.yaml --jobs {jobs} --out-dir {jobs}")).ends(0, "");
        for index in 0..40 {
            assert_eq!(
                sandbox.read(&format!("{jobs}/p{index}.toml")),
                format!("[settings.kubernetes.node-labels]\nn = \"{index}\"\n")
            );
        }
    }
}

#[test]
fn the_encodings_are_frozen() {
    let sandbox = pools();
    assert_eq!(
        sandbox.run("render pools.yaml --node a --encode base64").stdout,
        "W3NldHRpbmdzXQptb3RkID0gImhlbGxvIgo="
    );
    sandbox.write(
        "big.toml",
        include_str!("../../../../conformance/cases/kubeadm/worker-everything/golden.toml"),
    );
    let gzip = sandbox.run("render big.toml --encode gzip").bytes;
    assert_eq!(
        touchpaper_core::base64(&gzip),
        include_str!("../../../../conformance/cases/kubeadm/worker-everything/golden.toml.gz.b64")
    );
    assert_eq!(
        sandbox.run("render big.toml --encode gzip-base64").stdout,
        touchpaper_core::base64(&gzip)
    );
}

#[test]
fn nothing_is_written_unless_everything_can_be() {
    let sandbox = pools();
    sandbox.write("out/a.toml", "old");
    for (pools, status, cause) in [
        ("{a: {}, b: {labels: {a/b/c: d}}}", 1, "invalid-key"),
        ("{a: {}, ../b: {}}", 2, "cannot name a file"),
        ("{a: {}, /b: {}}", 2, "cannot name a file"),
        ("{a: {}, A: {}}", 2, "overwrite"),
    ] {
        sandbox.pipe(format!("{SPEC}pools: {pools}"), "render - --out-dir out").ends(status, cause);
    }
    sandbox.write("copy.yaml", sandbox.read("pools.yaml"));
    sandbox.run("render pools.yaml copy.yaml --out-dir out").ends(2, "overwrite");
    sandbox.run("render pools.yaml --out-dir out/a.toml/below").ends(2, "cannot create");
    sandbox.write("out/b.toml/in-the-way", "");
    sandbox.run("render pools.yaml --out-dir out").ends(2, "cannot write out/b.toml");
    assert_eq!((sandbox.read("out/a.toml").as_str(), sandbox.list("out").len()), ("old", 2));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_a_kill_or_a_closed_pipe_leaves_no_half() {
    let sandbox = Sandbox::with(&[
        ("a.toml", &format!("settings.motd = \"{}\"\n", "a".repeat(200_000))),
        ("out/a.toml", "old"),
    ]);
    let render = "\"$0\" render a.toml --variant metal-dev";
    // Past the limit on a file's size, a write fails; or, by default, the process is killed in it.
    sandbox
        .shell(&format!("trap '' XFSZ; ulimit -f 8; {render} --out-dir out"))
        .ends(2, "cannot write out/a.toml");
    assert_eq!(sandbox.list("out"), ["a.toml"]);
    assert_eq!(
        sandbox.shell(&format!("ulimit -c 0; ulimit -f 8; exec {render} --out-dir out")).status,
        None
    );
    assert_eq!(sandbox.read("out/a.toml"), "old");

    sandbox.shell(&format!("{render} > /dev/full")).ends(2, "cannot write to standard output");
    assert_eq!(sandbox.shell(&format!("({render}; echo $? >&2) | true")).stderr, "0\n");
}

#[test]
fn references_stay_in_their_folder_and_check_needs_no_variable() {
    let spec = |file: &str| {
        format!(
            "{SPEC}certificates: {{corp: {{file: {file}}}}}\nsettings: {{motd: {{env: MOTD}}}}\n"
        )
    };
    let sandbox = Sandbox::with(&[
        ("spec/a.yaml", &spec("ca.pem")),
        ("spec/ca.pem", CA),
        ("spec/b.yaml", &spec("../ca.pem")),
        ("ca.pem", CA),
    ]);
    sandbox.run("check spec/a.yaml").ends(0, "1 place not checked");
    sandbox.run("render spec/a.yaml").ends(1, "export MOTD");
    let output = sandbox.command("render spec/a.yaml").env("MOTD", "007").output().unwrap();
    crate::sandbox::Ran::from(output)
        .ends(0, "motd = \"007\"")
        .ends(0, &touchpaper_core::base64(CA.as_bytes()));
    sandbox.run("check spec/b.yaml").ends(1, "outside the folder");
    sandbox.run("check spec/a.yaml --files-dir .").ends(0, "0 errors");
}

#[test]
fn a_lacking_fact_is_named_by_its_flag() {
    let sandbox = Sandbox::with(&[("class.yaml", CLASS), ("pool.yaml", POOL), ("ca.pem", CA)]);
    sandbox
        .run("render class.yaml pool.yaml --cluster-name demo")
        .ends(2, "--api-server URL --cluster-ca PEM_FILE");
    let ran = sandbox.run("render class.yaml pool.yaml --cluster-name demo --api-server https://a.example.com --cluster-ca ca.pem");
    ran.ends(0, "\"karpenter.sh/nodepool\" = \"general\"")
        .ends(0, "settings.kubernetes.max-pods is decided at launch");
    sandbox
        .run("render class.yaml --registry-username puller")
        .ends(2, "TOUCHPAPER_REGISTRY_PASSWORD");
}

#[test]
fn too_much_for_ec2_names_the_largest_value_and_gzip() {
    let sandbox =
        Sandbox::with(&[("a.toml", &format!("settings.motd = \"{}\"\n", "a".repeat(17_000)))]);
    sandbox
        .run("render a.toml --variant aws-k8s-1.33")
        .ends(1, "settings.motd (17002 bytes)")
        .ends(1, "gzip would fit");
    sandbox.run("render a.toml --variant aws-k8s-1.33 --encode gzip-base64").ends(0, "H4sI");
    sandbox.run("render a.toml --variant vmware-k8s-1.33").ends(0, "aaa");
}

#[test]
fn merge_joins_by_structure_and_names_both_places() {
    let sandbox = Sandbox::with(&[
        ("a.toml", "[settings.kubernetes]\nmax-pods = 58\nlog-level = 2\n"),
        ("b.toml", "\n\n[settings.kubernetes]\nmax-pods = 110\n"),
    ]);
    let ran = sandbox.run("merge a.toml b.toml").ends(0, "a.toml:2").ends(0, "b.toml:4:1");
    assert_eq!(ran.stdout, "[settings.kubernetes]\nlog-level = 2\nmax-pods = 110\n");
}

#[test]
fn the_advice_on_size_fits_what_delivers_the_user_data() {
    let toml = format!("settings.motd = \"{}\"", "a".repeat(17_000));
    let template = format!(
        "resource \"aws_launch_template\" \"a\" {{\n  user_data = base64encode(<<EOT\n{toml}\nEOT\n)\n}}\n"
    );
    let sandbox = Sandbox::with(&[
        ("class.yaml", &format!("{CLASS}  userData: '{toml}'\n")),
        ("a/main.tf", &template),
        ("b/main.tf", &template.replace("base64encode", "base64gzip")),
    ]);
    sandbox.run("check class.yaml").ends(1, "but Karpenter does not compress");
    sandbox.run("check a --variant aws-ecs-2").ends(1, "encode it with `base64gzip()`");
    sandbox.run("check b --variant aws-ecs-2 --strict").ends(0, "Checked 1 file");
}
