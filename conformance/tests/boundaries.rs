//! The edges of the rules that depend on the image, or on what a placeholder may supply.

use touchpaper::{Compiler, Input};
use touchpaper_conformance::cases::{self, check_all};

/// Checks the lines `toml` under `[settings]`, as a template, for each target. A target is a variant
/// and a release, either of which may be `-`, and it comes with its findings as `severity code`.
#[track_caller]
fn expect(toml: &str, targets: &[(&str, &str, &str)]) {
    check_all(targets, |&(variant, release, expected)| {
        let given = |text| Some(text).filter(|text| *text != "-");
        let report = Compiler::new()
            .target(cases::target(given(release), given(variant)))
            .check([Input::new("user-data.toml.tftpl", format!("[settings]\n{toml}\n"))]);
        let findings = report.findings().iter();
        let found: Vec<_> =
            findings.map(|one| format!("{} {}", one.severity(), one.code())).collect();
        if found.join(", ") == expected {
            Ok(())
        } else {
            Err(format!("{toml}\non {variant} {release}: {:?}", report.findings()))
        }
    });
}

#[track_caller]
fn expect_anywhere(toml: &str, expected: &str) {
    expect(toml, &[("-", "-", expected)]);
}

#[test]
fn a_dropped_key_does_not_stand_in_for_a_required_one() {
    let provider = |key: &str| {
        format!(
            "kubernetes.credential-providers.ecr-credential-provider = {{ enabled = false, {key} = [] }}"
        )
    };
    expect_anywhere(&provider("image_patterns"), "error missing-setting, warning ignored-key");
    expect_anywhere(&provider("\"${key}\""), "");
    expect(
        "oci-defaults.resource-limits.max-open-files = { soft-limit = 1, ceiling = 2 }",
        &[
            ("-", "-", "error unknown-setting"),
            ("-", "latest", "error unknown-setting"),
            ("-", "1.999.0", "error missing-setting, warning unknown-setting"),
        ],
    );
}

#[test]
fn formats_and_spellings_change_with_the_release() {
    expect(
        "aws.profile = \"a\\tb\"",
        &[("-", "1.65.0", ""), ("-", "1.66.0", "error invalid-value")],
    );
    expect(
        "image-verifier-plugins.notation.trustpolicy = \"\"",
        &[("aws-ecs-3", "1.55.0", ""), ("aws-ecs-3", "1.56.0", "error invalid-value")],
    );
    expect(
        "image-verifier-plugins.notation.trust-policy = \"e30=\"",
        &[("aws-ecs-3", "1.55.0", "error unknown-setting"), ("aws-ecs-3", "1.56.0", "")],
    );
    expect(
        "kubelet-device-plugins.nvidia = { device-partitioning-strategy = \"mig\", mig.profile.\"gb200.186gb\" = \"2\" }",
        &[("-", "1.53.0", "error invalid-key"), ("-", "1.54.0", "")],
    );
    expect(
        &format!("kernel.sysctl.\"a{}\" = \"1\"", "/".repeat(82)),
        &[("-", "1.32.0", ""), ("-", "1.33.0", "error key-too-long")],
    );
}

#[test]
fn a_setting_is_called_ineffective_only_where_that_is_certain() {
    let ineffective = "warning ineffective-setting";
    expect(
        "container-runtime.enable-unprivileged-ports = false",
        &[
            ("aws-k8s-1.32-nvidia", "-", ""),
            ("aws-k8s-1.32-nvidia-fips", "-", ineffective),
            ("aws-k8s-1.33", "-", ineffective),
            ("aws-k8s", "-", ""),
        ],
    );
    expect(
        "container-runtime.concurrent-download-chunk-size = \"8Mi\"",
        &[("aws-k8s-1.33", "1.50.0", ineffective), ("aws-k8s-1.33", "1.51.0", "")],
    );
    expect(
        "ecs.allow-privileged-containers = false",
        &[("-", "1.44.0", ineffective), ("-", "1.45.0", ""), ("aws-ecs-1", "-", ineffective)],
    );
}

#[test]
fn shutdown_periods_are_compared_with_the_defaults_of_the_image() {
    let [error, warning] = ["error shutdown-grace-periods", "warning shutdown-grace-periods"];
    expect(
        "kubernetes.shutdown-grace-period = \"0s\"",
        &[
            ("aws-k8s-1.34", "-", error),
            ("vmware-k8s-1.34", "-", ""),
            ("-", "1.46.0", ""),
            ("-", "-", warning),
        ],
    );
    expect(
        "kubernetes.shutdown-grace-period-for-critical-pods = \"150s\"",
        &[("aws-k8s-1.34", "-", ""), ("aws-k8s-1.33", "-", error), ("-", "-", warning)],
    );
    expect_anywhere("kubernetes.shutdown-grace-period-for-critical-pods = \"151s\"", error);
}

#[test]
fn the_memory_sum_is_judged_only_when_every_figure_is_known() {
    let with = |lines: &str| {
        format!(
            "[settings.kubernetes]\nmemory-manager-policy = \"Static\"\n\
             memory-manager-reserved-memory.0 = {{ enabled = true, memory = \"1Gi\" }}\n\
             memory-manager-reserved-memory.1 = {{ enabled = true, memory = \"101Mi\" }}\n{lines}"
        )
    };
    let whole = |lines: &str| with(&format!("api-server = \"https://api.example.com\"\n{lines}"));
    let mismatch = "error reserved-memory-mismatch";
    expect_anywhere(&whole("max-pods = 70"), "");
    expect_anywhere(&whole("max-pods = 71"), mismatch);
    expect_anywhere(&whole("max-pods = ${pods}"), "");
    expect_anywhere(&whole(""), "");
    expect_anywhere(&whole("max-pods = 71\n${more}"), "");
    expect_anywhere(&whole("max-pods = 71\neviction-hard.\"memory.available\" = \"5%\""), "");
    expect_anywhere(&whole("max-pods = 70\neviction-hard.\"pid.available\" = \"5%\""), mismatch);
    expect_anywhere(&with("kube-reserved.memory = \"1Gi\""), "");
    expect_anywhere(
        &with(
            "kube-reserved.memory = \"1Gi\"\nsystem-reserved.memory = \"1Mi\"\neviction-hard.\"memory.available\" = \"1Mi\"",
        ),
        mismatch,
    );
    expect(
        &with("memory-manager-reserved-memory.2 = { enabled = true, hugepages-1Gi = \"1Gi\" }"),
        &[("-", "1.54.0", mismatch), ("-", "1.55.0", "warning retired-setting")],
    );
}

#[test]
fn faults_of_some_variants_are_silent_on_the_others() {
    expect(
        "kernel.lockdown = \"integrity\"",
        &[
            ("aws-ecs-2-nvidia", "1.51.0", "error lockdown-blocks-nvidia"),
            ("aws-ecs-2-nvidia", "1.52.0", ""),
            ("aws-ecs-2", "1.51.0", ""),
            ("-", "1.51.0", ""),
        ],
    );
    expect(
        "boot.reboot-to-reconcile = true",
        &[
            ("aws-ecs-2-fips", "-", "warning boot-settings-drop-fips"),
            ("aws-ecs-2", "-", ""),
            ("-", "-", ""),
        ],
    );
    expect("boot = {}", &[("aws-ecs-2-fips", "-", "")]);
    expect("aws.region = \"ca-central-1\"", &[("aws-k8s-1.33-fips", "-", "")]);
    expect(
        "aws = { region = \"eu-west-1\", profile = \"${name}\" }",
        &[("aws-k8s-1.33-fips", "-", "")],
    );
    expect(
        "container-registry.credentials = [{ registry = \"a.example.com\" }, { registry = \"a.example.com\" }]",
        &[
            ("aws-k8s-1.33", "1.55.0", "error repeated-registry"),
            ("aws-k8s-1.33", "1.56.0", "warning repeated-registry"),
            ("aws-k8s-1.32", "1.56.0", "error repeated-registry"),
        ],
    );
}

#[test]
fn a_short_image_name_is_as_grave_as_its_container_is_needed() {
    let bootstrap = |source: &str, mode: &str, essential: bool| {
        format!(
            "bootstrap-containers.a = {{ source = \"{source}\", mode = \"{mode}\", essential = {essential} }}"
        )
    };
    expect_anywhere(&bootstrap("r.example.com:5000/a", "once", true), "error short-image-name");
    expect_anywhere(&bootstrap("r.example.com:5000/a", "once", false), "warning short-image-name");
    expect_anywhere(&bootstrap("team/a:v1", "once", true), "warning short-image-name");
    expect_anywhere(&bootstrap("localhost/a:v1", "once", true), "");
    expect_anywhere(&bootstrap("team/a", "off", true), "");
    expect_anywhere(&bootstrap("${registry}/a", "once", true), "");
    expect_anywhere("host-containers.control.source = \"a\"", "warning short-image-name");
    expect_anywhere("host-containers.admin.source = \"a\"", "");
}

#[test]
fn binds_are_counted_and_their_directories_judged_by_the_image() {
    let bind = |name: &str, mode: &str, directory: &str| {
        format!(
            "bootstrap-commands.{name} = {{ mode = \"{mode}\", commands = \
             [[\"apiclient\", \"ephemeral-storage\", \"bind\", \"--dirs\", \"{directory}\"]] }}\n"
        )
    };
    let first = bind("a", "always", "/var/lib/containerd");
    expect(
        &(first.clone() + &bind("b", "once", "/var/log/pods")),
        &[("-", "1.49.0", "warning storage-bound-twice"), ("-", "1.50.0", "")],
    );
    expect(&(first + &bind("b", "off", "/var/log/pods")), &[("-", "1.49.0", "")]);
    let refused = "warning directory-not-bindable";
    expect(&bind("a", "once", "/mnt/cache/"), &[("-", "1.30.0", refused), ("-", "1.31.0", "")]);
    expect(
        &bind("a", "once", "/var/lib/docker"),
        &[("aws-k8s-1.33", "-", refused), ("-", "-", "")],
    );
    expect_anywhere(&bind("a", "once", "/mnt/../etc"), refused);
}

#[test]
fn a_placeholder_may_switch_a_feature_on() {
    let soci = "container-runtime-plugins.soci-snapshotter.pull-mode = \"parallel-pull-unpack\"\n";
    let off = "warning feature-not-enabled";
    expect_anywhere(soci, off);
    expect_anywhere(&format!("{soci}container-runtime.snapshotter = \"overlayfs\""), off);
    expect_anywhere(&format!("{soci}container-runtime.snapshotter = \"${{name}}\""), "");
    expect_anywhere(&format!("{soci}${{more}}"), "");
}

#[test]
fn a_mirror_given_as_a_string_has_one_finding() {
    expect_anywhere(
        "container-registry.mirrors.\"docker.io\" = \"https://m.example.com\"",
        "error wrong-type",
    );
}

#[test]
fn a_region_is_held_to_that_of_the_api_server() {
    let with =
        |host: &str, more: &str| format!("kubernetes.api-server = \"https://{host}\"\n{more}");
    let (eks, other) = ("a.gr7.eu-west-2.eks.amazonaws.com", "aws.region = \"us-east-1\"");
    let mismatch = "warning region-mismatch";
    expect(
        &with(eks, other),
        &[("aws-k8s-1.33", "-", mismatch), ("-", "-", mismatch), ("vmware-k8s-1.33", "-", "")],
    );
    expect_anywhere(&with("${id}.gr7.eks-cluster.eu-west-2.api.aws", other), mismatch);
    expect_anywhere(&with("a.gr7.${region}.eks.amazonaws.com", other), "");
    expect_anywhere(&with("api.eu-west-2.example.com", other), "");
    expect_anywhere(&with(eks, "aws.region = \"eu-west-2\""), "");
    for name in ["hostname-override = \"a\"", "hostname-override-source = \"instance-id\""] {
        expect_anywhere(&with(eks, &format!("{other}\nkubernetes.{name}")), "");
    }
    expect(
        &with(eks, ""),
        &[("aws-k8s-1.33-fips", "-", "error no-fips-endpoints"), ("aws-k8s-1.33", "-", "")],
    );
    expect(&with("a.gr7.us-east-1.eks.amazonaws.com", ""), &[("aws-k8s-1.33-fips", "-", "")]);
}

#[test]
fn swap_in_compressed_memory_has_a_least_size() {
    for size in ["0", "0Mi", "1048576", "1024Ki", "2Gi", "0%", "100%"] {
        expect_anywhere(&format!("kernel.zram.size = \"{size}\""), "");
    }
    for size in ["", "1048575", "1023Ki", "1.5Gi", "1G", "101%", "+1Gi", "99999999999Ti"] {
        expect_anywhere(&format!("kernel.zram.size = \"{size}\""), "error invalid-value");
    }
    expect(
        "kernel.zram.size = \"2Gi\"",
        &[
            ("-", "1.68.1", "error setting-too-new"),
            ("aws-k8s-1.34", "-", "warning ineffective-setting"),
        ],
    );
}

#[test]
fn a_header_that_names_a_setting_is_one_finding() {
    expect_anywhere(
        "[settings.kernel.lockdown]\nlockdown = \"none\"\nother = 1",
        "error wrong-type",
    );
    expect_anywhere("[settings.kubernetes.cluster-name]", "error wrong-type");
}
