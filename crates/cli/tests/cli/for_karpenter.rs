//! `render --for karpenter`

use touchpaper::{Compiler, Error, Input};
use touchpaper_conformance::{
    cases::demo_facts,
    generate::{self, Assignments, Dice},
    meaning::meaning,
    properties::lenient,
};

use crate::sandbox::{Ran, SPEC, Sandbox};

fn run(blocks: &str) -> Ran {
    Sandbox::with(&[("gpu.yaml", &format!("{SPEC}{blocks}"))])
        .run("render gpu.yaml --for karpenter")
}

#[test]
fn each_value_goes_where_karpenter_honours_it() {
    let manifests = run(
        "target: {variant: aws-k8s-1.33-nvidia, osVersion: 1.50.0}\ncluster: {name: demo, dnsIp: 10.0.0.2}\n\
         labels: {team: ml, node.kubernetes.io/pool: a}\ntaints: [{key: nvidia.com/gpu, effect: NoSchedule}]\n\
         settings: {kubernetes: {max-pods: 58, image-gc-high-threshold-percent: 88}}\n",
    )
    .ends(0, "add to each class: `role`")
    .ends(0, "Karpenter writes its own")
    .stdout;
    for text in [
        "alias: bottlerocket@v1.50.0",
        "    maxPods: 58\n",
        "    clusterDNS: [\"10.0.0.2\"]\n",
        "    imageGCHighThresholdPercent: 88\n",
        "        \"team\": \"ml\"\n",
        "    \"node.kubernetes.io/pool\" = \"a\"\n",
        "- {key: \"nvidia.com/gpu\", effect: \"NoSchedule\"}",
        "values: [nvidia]",
    ] {
        assert!(manifests.contains(text), "{text} is not in\n{manifests}");
    }
    assert_eq!(Sandbox::with(&[("a.yaml", &manifests)]).findings(""), [""; 0]);
    run("target: {variant: aws-k8s-1.33-fips}\n")
        .ends(0, "aws-k8s-1.33-fips/arm64/latest/image_id");
}

#[test]
fn what_karpenter_would_not_deliver_is_refused_where_it_is_written() {
    for (blocks, place, cause) in [
        ("settings:\n  kubernetes:\n    reserved-cpus: 0-1\n", "gpu.yaml:5:5", "Karpenter drops"),
        (
            "settings:\n  kubernetes:\n    cluster-dns-ip: [10.0.0.2, 10.0.0.3]\n",
            "gpu.yaml:5:5",
            "only as a string",
        ),
        ("labels:\n  karpenter.sh/team: a\n", "gpu.yaml:4:3", "would not deliver"),
        ("target: {variant: aws-ecs-2}\n", "gpu.yaml:2", "does not launch aws-ecs-2"),
        ("metadata: {name: GPU_pool}\n", "gpu.yaml:2", "cannot name a class"),
    ] {
        run(blocks).ends(1, place).stops(1, cause);
    }
}

/// The same value, in the spellings that Karpenter changes.
fn spelling(value: &toml::Value) -> String {
    match value {
        toml::Value::Array(items) => items.iter().map(spelling).collect::<Vec<_>>().join("\0"),
        toml::Value::String(text) => {
            touchpaper_strings::duration::go_duration(text).unwrap_or(text.clone())
        }
        other => generate::inline(other),
    }
}

/// Takes out what is refused until the rest is written, and gives that rest with the manifests.
fn accepted(
    compiler: &Compiler,
    mut settings: Assignments,
    dice: &mut Dice<'_>,
) -> Option<(Assignments, String)> {
    loop {
        let input = Input::new("node.toml", generate::write(&settings, dice));
        let report = match compiler.render_for_karpenter([input]) {
            Ok(manifests) => return Some((settings, manifests.as_yaml().to_owned())),
            Err(Error::Invalid(report)) => report,
            Err(other) => panic!("{other}"),
        };
        let keys: Vec<_> = report
            .findings()
            .iter()
            .filter(|one| one.is_error())
            .filter_map(|one| one.key())
            .collect();
        let before = settings.len();
        settings.retain(|path, _| {
            let own = touchpaper_core::dotted(path.iter().map(String::as_str));
            !keys.iter().any(|key| own.starts_with(key))
        });
        if settings.len() == before || settings.is_empty() {
            return None;
        }
    }
}

#[test]
fn generated_settings_come_back_through_karpenter() {
    let compiler = lenient().facts(demo_facts());
    let (mut state, mut compared) = (1_u64, 0);
    for _ in 0..60 {
        let mut next = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            state.to_be_bytes()[0]
        };
        let choices: Vec<u8> = (0..400).map(|_| next()).collect();
        let dice = &mut Dice(&choices);
        let generated = generate::document(&compiler, dice);
        let Some((settings, manifests)) = accepted(&lenient(), generated, dice) else { continue };

        let rendered = compiler.render([Input::new("karpenter.yaml", manifests.clone())]);
        let delivered =
            generate::flatten(&meaning(rendered.unwrap().nodes()[0].as_toml()).unwrap());
        let written = generate::flatten(&meaning(&generate::write(&settings, dice)).unwrap());
        let is_karpenters = |key: &String| {
            ["cluster-name", "api-server", "cluster-certificate"].contains(&key.as_str())
        };
        for (path, value) in
            written.iter().filter(|(path, _)| !path.last().is_some_and(is_karpenters))
        {
            assert_eq!(
                delivered.get(path).map(spelling),
                Some(spelling(value)),
                "{path:?} in\n{manifests}"
            );
            compared += 1;
        }
    }
    assert!(compared > 300, "only {compared} settings were compared");
}
