//! Input past a limit is refused by name, within 1 GiB.
#![cfg(target_os = "linux")]

use crate::sandbox::{CLASS, POOL, SPEC, Sandbox};

const TOO_MANY: &str = "expands to more than the limit of 1,000,000";
/// The dearest runs take a minute without optimisation, so only `.ci/release` makes them.
const IS_OPTIMISED: bool = !cfg!(debug_assertions);

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, limit: &str) {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(name, bytes);
    sandbox
        .shell(&format!("ulimit -v 1048576; \"$0\" check --decode {name}"))
        .ends(1, "limit-exceeded")
        .ends(1, limit);
}

/// Every node counts towards the limit, even when only `node` is compiled.
#[track_caller]
fn assert_nodes_refused(sandbox: &Sandbox, node: &str, command_for_all: &str) {
    let mut commands = vec![format!("render --node {node}")];
    if IS_OPTIMISED {
        commands.push(command_for_all.to_owned());
    }
    for command in commands {
        sandbox.shell(&format!("ulimit -v 1048576; \"$0\" {command} a.yaml")).ends(1, TOO_MANY);
    }
}

/// 2,000 copies of `line`, with a number for each `#`.
fn lines(line: &str) -> String {
    (0..2_000).map(|index| line.replace('#', &index.to_string())).collect()
}

#[test]
fn deep_nesting() {
    let deep = |opening: &str| opening.repeat(100_000);
    for toml in [
        format!("a = {}", deep("[")),
        format!("a = {}", deep("{a=")),
        format!("{}a = 1", deep("a.")),
        format!("[{}a]", deep("a.")),
    ] {
        assert_refused("a.toml", &toml, "64");
        assert_refused("a.toml.tpl", format!("b = ${{b}}\n{toml}"), "64");
        assert_refused("a.yaml", format!("{CLASS}  userData: |\n    {toml}\n"), "64");
    }
    for yaml in [deep("["), deep("{a: "), format!("\n{}", deep("- "))] {
        assert_refused("a.yaml", format!("{SPEC}settings: {yaml}"), "64");
    }
    for hcl in [deep("["), deep("("), deep("\"${"), deep("!"), deep("a ? b : ")] {
        assert_refused("a.tf", format!("a = {hcl}c\n"), "64");
    }
}

#[test]
fn alias_expansion() {
    let levels: String = (1..12)
        .map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)))
        .collect();
    assert_refused("a.yaml", format!("{SPEC}a0: &a0 [x]\n{levels}"), "1,000,000");
}

#[test]
fn pools_that_multiply_what_they_share() {
    let spec = format!("{SPEC}labels:\n{}pools:\n{}", lines("  a#: b\n"), lines("  p#: {}\n"));
    assert_nodes_refused(&Sandbox::with(&[("a.yaml", &spec)]), "p0", "check");
    let class =
        format!("{CLASS}  userData: |\n    [settings.kernel.sysctl]\n{}", lines("    a# = 'b'\n"));
    let pools = lines(&format!("---\n{}", POOL.replace("general", "p#")));
    assert_nodes_refused(&Sandbox::with(&[("a.yaml", &(class + &pools))]), "p0", "check");
}

#[test]
fn user_data_that_aliases_multiply() {
    let class = "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c#}, spec: {amiFamily: Bottlerocket, userData: *data}}";
    let data = format!("settings.ntp.options = [{}]", "'a',".repeat(2_000));
    let items = lines(&format!("- {class}\n"));
    let list = format!("apiVersion: v1\nkind: List\ndata: &data {data}\nitems:\n{items}");
    assert_refused("a.yaml", list, TOO_MANY);
}

#[test]
fn a_name_that_every_group_repeats() {
    let groups = lines("- {name: g#, amiFamily: Bottlerocket}\n");
    let config = format!(
        "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {{name: {}}}\nnodeGroups:\n{groups}",
        "a".repeat(1 << 20)
    );
    assert_nodes_refused(&Sandbox::with(&[("a.yaml", &config)]), "g0", "check");
}

#[test]
fn a_file_that_is_referred_to_again_and_again() {
    for spec in [
        format!(
            "metadata: {{name: p0}}\nsettings:\n  kernel:\n    sysctl:\n{}",
            lines("      a#: {file: large}\n")
        ),
        format!("settings: {{motd: {{file: large}}}}\npools:\n{}", lines("  p#: {}\n")),
    ] {
        let sandbox =
            Sandbox::with(&[("large", &"a".repeat(1 << 20)), ("a.yaml", &format!("{SPEC}{spec}"))]);
        assert_nodes_refused(&sandbox, "p0", "render --out-dir out");
    }
}

#[test]
fn each_file_has_a_limit_of_its_own() {
    let spec = |name: &str| {
        let pools: String = (0..80).map(|index| format!("  {name}{index}: {{}}\n")).collect();
        format!("{SPEC}settings: {{motd: {{file: large}}}}\npools:\n{pools}")
    };
    let (a, b, large) = (spec("a"), spec("b"), "a".repeat(1 << 20));
    let both = format!("{a}---\n{b}");
    let sandbox =
        Sandbox::with(&[("a.yaml", &a), ("b.yaml", &b), ("both.yaml", &both), ("large", &large)]);
    sandbox.run("render --node b0 --variant metal-k8s-1.29 a.yaml b.yaml").ends(0, "motd");
    sandbox.run("render --node b0 --variant metal-k8s-1.29 both.yaml").ends(1, TOO_MANY);
}

#[test]
fn a_fault_in_every_other_byte() {
    let faults = "1,".repeat(if IS_OPTIMISED { 900_000 } else { 200_001 });
    let sandbox = Sandbox::with(&[("a.toml", &format!("settings.ntp.options = [{faults}]"))]);
    sandbox
        .shell("ulimit -v 1048576; \"$0\" check --allow wrong-type a.toml")
        .ends(1, "limit of 200,000");
}

#[test]
fn size() {
    assert_refused("a.toml", "#".repeat(3 << 20), "2 MiB");
    assert_refused("a.tf", "#".repeat(3 << 20), "2 MiB");
    assert_refused("a.yaml", "#".repeat(17 << 20), "16 MiB");
    assert_refused("a.b64", touchpaper_core::base64(&vec![b'#'; 3 << 20]), "2 MiB");
    assert_refused(
        "a.b64",
        touchpaper_core::base64(&touchpaper_core::gzip(&vec![b'#'; 8 << 20])),
        "2 MiB",
    );
    Sandbox::with(&[]).shell("ulimit -v 1048576; yes | \"$0\" check -").ends(1, "16 MiB");
    Sandbox::with(&[("large.yaml", &"#".repeat(17 << 20))]).run("check").ends(0, "Checked 0 files");
}

#[test]
fn a_loop_of_links() {
    let sandbox = Sandbox::with(&[]);
    sandbox
        .shell("ln -s . here && ln -s a.toml a.toml && mkfifo b.toml && \"$0\" check")
        .ends(0, "here is not followed");
    sandbox.run("check a.toml").ends(2, "Too many levels of symbolic links");
}
