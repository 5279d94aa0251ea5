//! Reading Shoots.

use sha2::{Digest, Sha256};
use touchpaper_kubelet_flags::{WorkerPool, WorkerPools};

const SHOOT: &str = "\
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata: {name: demo}
spec:
  secretBindingName: demo
  kubernetes:
    version: 1.33.4
  provider:
    workers:
    - name: a
      machine: {type: m5, image: {name: linux, version: 1.2.3}}
";

const MACHINE: [&str; 3] = ["m5", "linux1.2.3", "containerd"];
const RESERVED: &str = "80m-1Gi-20k-<nil>";

fn read(text: &str) -> WorkerPools {
    WorkerPools::read("shoot.yaml", text, None).expect("a Shoot")
}

fn flags(text: &str) -> Vec<String> {
    let read = read(text);
    read.pools().first().unwrap_or_else(|| panic!("{:?}", read.findings())).kubelet().flags()
}

fn findings(text: &str) -> Vec<(&'static str, usize)> {
    let line = |finding: &touchpaper_core::Finding| finding.location().map_or(0, |at| at.line());
    read(text).findings().iter().map(|finding| (finding.code(), line(finding))).collect()
}

/// Checks the hash of the first pool against the items that should be in it.
#[track_caller]
fn assert_hashed(text: &str, minor: &str, after_machine: &[&str]) {
    let hex = |text: &str| -> String {
        Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
    };
    let items = [&[minor], &MACHINE[..], after_machine].concat();
    let hash = hex(&items.into_iter().map(hex).collect::<String>());
    let ending = format!("=gardener-node-agent-a-{}", &hash[..16]);
    assert!(flags(text).iter().any(|flag| flag.ends_with(&ending)), "{text}");
}

fn with_kubernetes(fields: &str) -> String {
    SHOOT.replace("    version: 1.33.4\n", &format!("    version: 1.33.4\n    {fields}\n"))
}

#[test]
fn json_lists_and_windows_files_read_the_same() {
    let json = r#"{"kind": "List", "items": [{"kind": "Secret"}, {"kind": "Shoot", "spec": {
        "secretBindingName": "demo", "kubernetes": {"version": "v1.33.4"}, "networking": null,
        "provider": {"workers": [{"name": "a", "machine":
            {"type": "m5", "image": {"name": "linux", "version": "1.2.3"}}}]}}}]}"#;
    assert_eq!(flags(json), flags(SHOOT));
    assert_eq!(flags(&format!("\u{feff}{}", SHOOT.replace('\n', "\r\n"))), flags(SHOOT));
}

#[test]
fn other_text_is_no_shoot() {
    for text in ["", "[settings]\nmotd = 'a'", "kind: NodeSpec", "kind: Shoot\napiVersion: a/v1"] {
        assert!(WorkerPools::read("file", text, None).is_none(), "{text}");
    }
}

#[test]
fn only_the_clusters_reservations_are_defaulted() {
    assert_hashed(SHOOT, "1.33", &[RESERVED]);
    let cluster = with_kubernetes(
        "kubelet: {kubeReserved: {cpu: 0.5, ephemeralStorage: 2048Mi}, cpuManagerPolicy: static, \
         evictionHard: {memoryAvailable: 100Mi, nodeFSInodesFree: 5%}}",
    );
    assert_hashed(&cluster, "1.33", &["500m-1Gi-20k-2Gi", "--100Mi--5%", "static"]);
    let own = |kubelet| format!("{cluster}      kubernetes: {{kubelet: {kubelet}}}\n");
    assert_hashed(&own("{kubeReserved: {pid: 3000}}"), "1.33", &["<nil>-<nil>-3k-<nil>"]);
    assert_hashed(&own("{}"), "1.33", &[]);
}

#[test]
fn node_local_dns_is_hashed_below_1_34_or_with_ipvs() {
    let shoot = |proxy, version| {
        with_kubernetes(&format!("kubeProxy: {proxy}")).replace("1.33.4", version)
            + "  systemComponents: {nodeLocalDNS: {enabled: true}}\n"
    };
    assert_hashed(&shoot("{}", "1.33.4"), "1.33", &["node-local-dns", RESERVED]);
    assert_hashed(&shoot("{}", "1.34.0"), "1.34", &[RESERVED]);
    assert_hashed(&shoot("{mode: IPVS}", "1.34.0"), "1.34", &["node-local-dns", RESERVED]);
    assert_hashed(&shoot("{mode: IPVS, enabled: false}", "1.34.0"), "1.34", &[RESERVED]);
}

#[test]
fn a_pool_that_awaits_its_rollout_keeps_the_earlier_rotation_time() {
    let status = "\
status:
  credentials:
    rotation:
      serviceAccountKey:
        lastInitiationTime: 2026-08-02T10:00:00Z
        pendingWorkersRollouts: [{name: a, lastInitiationTime: '2025-01-01T00:00:00Z'}]
      certificateAuthorities: {lastInitiationTime: '2026-08-01T09:30:00Z'}
";
    let items = ["2026-08-01 09:30:00 +0000 UTC", "2025-01-01 00:00:00 +0000 UTC", RESERVED];
    assert_hashed(&format!("{SHOOT}{status}"), "1.33", &items);
}

#[test]
fn a_lost_label_is_a_warning_at_its_line() {
    let text = format!(
        "{SHOOT}      labels:\n        k8s.io/a: b\n        kubernetes.io/arch: arm64\n        \
         node.kubernetes.io/role: node\n        bare:\n"
    );
    assert_eq!(findings(&text), [("reserved-label", 13), ("overridden", 14)]);
    assert!(read(&text).pools()[0].kubelet().left_out().eq(["k8s.io/a"]));
    assert!(flags(&text).contains(&"--node-labels=bare=".to_owned()));
}

#[test]
fn an_image_that_gardener_would_pick_is_a_warning() {
    let text = SHOOT.replace(", version: 1.2.3", "");
    assert_eq!(findings(&text), [("missing-value", 10)]);
    assert_eq!(read(&text).pools().len(), 1);
}

#[test]
fn a_value_that_could_add_a_flag_or_label_is_refused_at_its_line() {
    let in_pool = [
        "labels: {a: 'b,c=d'}",
        "labels: {'a=b,c': d}",
        "labels: {a: \"b\\n--v=9\"}",
        "labels: {Example.com/a: b}",
        "labels: {a: 1}",
        "labels: [a]",
        "kubernetes: {version: '1.33.4,a=b'}",
        "kubernetes: {version: 1.30}",
        "kubernetes: {kubelet: {kubeReserved: {cpu: lots}}}",
        "cri: {name: 'containerd --v=9'}",
        "cri: {containerRuntimes: [{type: 'a=b,c'}]}",
        "systemComponents: {allow: 'true'}",
    ];
    let elsewhere = [
        (SHOOT.replace("name: a", "name: a,b=c"), 10),
        (SHOOT.replace("name: a", &format!("name: {}", "a".repeat(27))), 10),
        (SHOOT.replace("type: m5", "type: m5, architecture: a b"), 11),
        (SHOOT.replace("secretBindingName: demo", "region: a,b=c"), 5),
        (SHOOT.replace("1.33.4", "1.33.4 --v=9"), 7),
        (format!("{SHOOT}    - name: a\n"), 12),
    ];
    let in_pool = in_pool.map(|field| (format!("{SHOOT}      {field}\n"), 12));
    for (text, line) in in_pool.into_iter().chain(elsewhere) {
        assert_eq!(findings(&text), [("invalid-field", line)], "{text}");
        assert!(read(&text).pools().is_empty());
    }
}

#[test]
fn a_pool_can_be_picked_whatever_is_wrong_with_the_others() {
    let text = format!("{SHOOT}    - {{name: b, labels: {{a: 'b c'}}}}\n");
    let picked = WorkerPools::read("shoot.yaml", &text, Some("a")).unwrap();
    assert!(picked.findings().is_empty());
    assert_eq!((picked.pools().len(), picked.other_pools()), (1, &["b".to_owned()][..]));
}

#[test]
fn pools_of_several_shoots_are_told_apart() {
    let text = format!("{SHOOT}---\n{}", SHOOT.replace("name: demo", "name: other"));
    assert!(read(&text).pools().iter().map(WorkerPool::name).eq(["demo/a", "other/a"]));
    let picked = WorkerPools::read("shoot.yaml", &text, Some("other/a")).unwrap();
    assert!(picked.pools().iter().map(WorkerPool::name).eq(["other/a"]));
}
