//! Which files belong together, and what is said of those that were not checked.

use crate::sandbox::{CLASS, POOL, Sandbox, TYPO};

fn bad_pool() -> String {
    format!("{POOL}      taints: [{{key: a, effect: Never}}]\n")
}

#[test]
fn files_that_come_through_pipes_are_joined() {
    let sandbox = Sandbox::with(&[("class", CLASS), ("pool", &bad_pool())]);
    let script = "mkfifo a b; cat class >a & cat pool >b & \"$0\" check a b";
    sandbox.shell(script).ends(1, "unknown-taint-effect");
}

#[test]
fn a_named_file_has_the_findings_that_it_has_in_its_folder() {
    let patch = CLASS.replace("{alias: bottlerocket@latest}", "{id: ami-1}")
        + "  userData: settings.kernel.lockdwon = 1\n";
    let main = "resource \"aws_launch_template\" \"a\" {\n  user_data = base64encode(templatefile(\"data/a.toml\", { pods = var.pods }))\n}\n";
    let sandbox = Sandbox::with(&[
        ("k/class.yaml", &format!("{CLASS}  userData: settings.mtod = 1\n")),
        ("k/pools/pool.yaml", &bad_pool()),
        ("prod/kustomization.yaml", "patches: [{path: patches/class.yaml}]\n"),
        ("prod/patches/class.yaml", &patch),
        ("tf/main.tf", main),
        ("tf/data/a.toml", "[settings.kubernetes]\nmax-pods = ${pods}\nlog-levl = 1\n"),
    ]);
    let all = sandbox.findings("");
    assert_eq!(all.len(), 4, "{all:?}");
    for finding in all {
        let file = finding.split(':').next().unwrap();
        assert_eq!(sandbox.findings(file), [finding.as_str()]);
    }
}

#[test]
fn joined_files_keep_their_own_configurations() {
    let sandbox = Sandbox::with(&[
        ("shared/class.yaml", CLASS),
        ("lax/touchpaper.toml", "allow = [\"unknown-taint-effect\"]\n"),
        ("lax/pool.yaml", &bad_pool()),
        ("strict/pool.yaml", &bad_pool()),
    ]);
    assert_eq!(sandbox.findings(""), ["strict/pool.yaml:8 unknown-taint-effect"]);
}

#[test]
fn what_is_not_checked_has_a_place_and_a_reason() {
    let sandbox = Sandbox::with(&[
        ("a.toml", "[settings.kubernetes]\nmax-pods = $PODS\n"),
        ("pool.yaml", POOL),
    ]);
    let report = sandbox.run("check --format json").ends(0, "2 places not checked").json();
    let place = |index: usize| {
        let place = &report["not_checked"][index];
        assert_ne!(place["reason"].as_str().unwrap(), "");
        format!("{}:{}", place["file"].as_str().unwrap(), place["line"])
    };
    assert_eq!([place(0), place(1)], ["a.toml:2", "pool.yaml:7"]);
    assert_eq!(report["unchecked"], 2);
    sandbox.run("check --show-unchecked").ends(0, "not checked: a.toml:2:12: ");
    sandbox.run("check --deny-unchecked --format github").ends(1, "::notice file=a.toml,line=2,");
    assert!(!sandbox.run("check pool.yaml").stderr.contains("holds no"));
}

#[test]
fn a_check_of_nothing_can_be_denied() {
    let sandbox = Sandbox::with(&[
        ("other/Cargo.toml", "[package]\n"),
        ("a.toml", "[settings]\nmotd = \"a\"\n"),
    ]);
    sandbox.run("check other").ends(0, "Checked 0 files");
    sandbox.run("check --deny-unchecked other").ends(1, "nothing was checked");
    sandbox.run("check --deny-unchecked").ends(0, "Checked 1 file");
    sandbox.pipe("", "check -").ends(0, "warning[empty-input]");
    sandbox.write("empty.toml", "");
    sandbox.run("render empty.toml").stops(1, "error[empty-input]");
    sandbox.run("merge a.toml empty.toml").ends(0, "warning[empty-input]");
    sandbox.pipe("", "check --deny-unchecked -").ends(1, "nothing was checked");
}

#[test]
fn standard_input_can_stand_for_a_file() {
    let sandbox = Sandbox::with(&[
        ("a/touchpaper.toml", "allow = [\"unknown-setting\"]\n"),
        ("b/class.yaml", CLASS),
        ("b/pool.yaml", POOL),
    ]);
    sandbox.pipe(TYPO, "check --stdin-filename a/new.toml -").ends(0, "0 errors");
    sandbox.pipe(TYPO, "check --stdin-filename b/new.toml -").ends(1, "b/new.toml:2");
    sandbox.pipe(bad_pool(), "check --stdin-filename b/pool.yaml -").ends(1, "b/pool.yaml:8");
    sandbox.run("check --stdin-filename a.toml").ends(2, "give `-`");
}

#[test]
fn files_can_be_named_as_found() {
    let sandbox = Sandbox::with(&[
        ("touchpaper.toml", "exclude = [\"old\"]\n"),
        ("Cargo.toml", "[package]\n"),
        ("README.md", TYPO),
        ("old/a.toml", TYPO),
        ("a.toml", TYPO),
        ("untracked.toml", TYPO),
    ]);
    assert_eq!(
        sandbox.findings("--found Cargo.toml README.md old/a.toml a.toml"),
        ["a.toml:2 unknown-setting"]
    );
}
