//! Generates nodes on both sides of each rule that kubelet applies while it validates.
//!
//! Values that it refuses only later in start-up are not generated, since it is stopped before then.

use crate::{
    node::{Names, Node, Value},
    random::Random,
};

pub(crate) type Topic = (&'static str, fn(&mut Random, &mut Node));

pub(crate) const TOPICS: [Topic; 14] = [
    ("labels", labels),
    ("taints", taints),
    ("image GC thresholds", image_gc_thresholds),
    ("image GC ages", image_gc_ages),
    ("shutdown periods", shutdown_periods),
    ("counts", counts),
    ("log rotation", log_rotation),
    ("reserved CPUs", reserved_cpus),
    ("reserved memory", reserved_memory),
    ("provider ID", provider_id),
    ("cluster domain", cluster_domain),
    ("cluster DNS", cluster_dns),
    ("unsafe sysctls", unsafe_sysctls),
    ("managers", managers),
];

const DURATIONS: &str = "0s 0ms 0h0m 1ms 999ms 0.5s 1s 1000ms 2999ms 3s 007s 30s 0.5m 1m59s 2m 120s \
                         2m1ms 1.5h 1h30m 2562047h 2562048h";

pub(crate) fn key(random: &mut Random) -> String {
    let name = random.word("team a A_b.c-9 os arch hostname instance-type zone region worker OS");
    let subdomain = random.word("'' '' '' '' '' '' a. a.b. not x- A. -a. a-. a..");
    let domain = random.word(
        "example.com x 1.2 kubernetes.io k8s.io beta.kubernetes.io topology.kubernetes.io \
         failure-domain.beta.kubernetes.io node.kubernetes.io kubelet.kubernetes.io node.k8s.io \
         node-role.kubernetes.io node-restriction.kubernetes.io kubernetes.io.example.com",
    );
    match random.below(12) {
        0 => name,
        1 => domain,
        2 => format!("{}.com/{name}", "a".repeat(random.pick(&[63, 64, 200]))),
        _ => format!("{subdomain}{domain}/{name}"),
    }
}

pub(crate) fn value(random: &mut Random) -> String {
    random.word(&format!("'' ml true 1.10 A_b.c-9 {}", "v".repeat(63)))
}

fn labels(random: &mut Random, node: &mut Node) {
    for _ in 0..=random.pick(&[0, 0, 1]) {
        node.labels.insert(key(random), value(random));
    }
}

fn taints(random: &mut Random, node: &mut Node) {
    let effect = |random: &mut Random| match random.one_in(6) {
        true => random.word("noschedule NOEXECUTE Evict NoScheduleNoAdmit"),
        false => random.word("NoSchedule PreferNoSchedule NoExecute"),
    };
    for _ in 0..=random.pick(&[0, 0, 1]) {
        let list = (0..=random.below(2)).map(|_| format!("{}:{}", value(random), effect(random)));
        let list = list.collect();
        node.taints.insert(key(random), list);
    }
}

fn image_gc_thresholds(random: &mut Random, node: &mut Node) {
    let high = ("image-gc-high-threshold-percent", "imageGCHighThresholdPercent");
    let low = ("image-gc-low-threshold-percent", "imageGCLowThresholdPercent");
    for names in one_or_both(random, high, low) {
        let percent = random.pick(&[0, 1, 50, 79, 80, 81, 84, 85, 86, 100]);
        let value = match random.one_in(3) {
            true => Value::Spelled(percent, format!("{}{percent}", random.word("'' '' + 0"))),
            false => Value::Integer(percent),
        };
        node.settings.insert(names, value);
    }
}

fn image_gc_ages(random: &mut Random, node: &mut Node) {
    let minimum = ("image-minimum-gc-age", "imageMinimumGCAge");
    for names in one_or_both(random, minimum, ("image-maximum-gc-age", "imageMaximumGCAge")) {
        set_text(node, names, random.word(DURATIONS));
    }
}

fn shutdown_periods(random: &mut Random, node: &mut Node) {
    let critical = ("shutdown-grace-period-for-critical-pods", "shutdownGracePeriodCriticalPods");
    for names in one_or_both(random, ("shutdown-grace-period", "shutdownGracePeriod"), critical) {
        set_text(node, names, random.word(DURATIONS));
    }
}

fn counts(random: &mut Random, node: &mut Node) {
    let names = random.pick(&[
        ("registry-qps", "registryPullQPS"),
        ("registry-burst", "registryBurst"),
        ("event-qps", "eventRecordQPS"),
        ("event-burst", "eventBurst"),
        ("kube-api-qps", "kubeAPIQPS"),
        ("kube-api-burst", "kubeAPIBurst"),
        ("max-pods", "maxPods"),
        ("max-parallel-image-pulls", "maxParallelImagePulls"),
        ("pod-pids-limit", "podPidsLimit"),
        ("eviction-max-pod-grace-period", "evictionMaxPodGracePeriod"),
    ]);
    let count = random.pick(&[-(1 << 31), -1, -1, 0, 0, 1, 110, (1 << 31) - 1, 1 << 31]);
    node.settings.insert(names, Value::Integer(count));
}

fn log_rotation(random: &mut Random, node: &mut Node) {
    let count = Value::Integer(random.pick(&[-1, 0, 1, 2, 5]));
    let interval = Value::Text(random.word(DURATIONS));
    let size = Value::Text(random.word("10Mi 50M 1Gi 500k -1Mi 1024 0 -1 1e6"));
    let (names, value) = match random.below(4) {
        0 => (("container-log-max-files", "containerLogMaxFiles"), count),
        1 => (("container-log-max-workers", "containerLogMaxWorkers"), count),
        2 => (("container-log-monitor-interval", "containerLogMonitorInterval"), interval),
        _ => (("container-log-max-size", "containerLogMaxSize"), size),
    };
    node.settings.insert(names, value);
}

fn reserved_cpus(random: &mut Random, node: &mut Node) {
    let ranges = random.words(2, "0 1 08 0-0 0-1 2-3 9-10 01-02 3-1 10-9 1-23-4");
    set_text(node, ("reserved-cpus", "reservedSystemCPUs"), ranges.join(","));
}

fn reserved_memory(random: &mut Random, node: &mut Node) {
    for name in random.words(2, "0 0 0 1 1 1 7 00 first node0 2147483648") {
        let memory = random.word("1Gi 1Gi 100Mi 1124Mi 500M 1k 1024 1.5Gi 1e3 0 0Gi 0.0 1K 1.2.3");
        node.reserved_memory.insert(name, (!random.one_in(5), memory));
    }
}

fn provider_id(random: &mut Random, node: &mut Node) {
    let id = random.word(
        "aws:///us-west-2a/i-0abc vsphere://4210-ab i-0abc host:80 a://b?c=d&e 10.0.0.1 2024-01-02 \
         12345 1.5 0x1f 1e3 1_000 yes Off true null aws:",
    );
    set_text(node, ("provider-id", "providerID"), id);
}

fn cluster_domain(random: &mut Random, node: &mut Node) {
    let domain = random.word(
        "cluster.local cluster.local. local a_b.c nO null 1e no No y on OFF true 1e3 1_0 *.local {a}",
    );
    set_text(node, ("cluster-domain", "clusterDomain"), domain);
}

fn cluster_dns(random: &mut Random, node: &mut Node) {
    let addresses =
        random.words(2, "10.96.0.10 fd00::a ::1 1:2:3:4:5:6:7:8 ::ffff:10.0.0.1 fd00:: ::");
    node.settings.insert(("cluster-dns-ip", "clusterDNS"), Value::List(addresses));
}

fn unsafe_sysctls(random: &mut Random, node: &mut Node) {
    let names =
        random.words(2, "net.* net.core.somaxconn kernel.msg* kernel.sem fs.mqueue.* * *.a");
    node.settings.insert(("allowed-unsafe-sysctls", "allowedUnsafeSysctls"), Value::List(names));
}

fn managers(random: &mut Random, node: &mut Node) {
    let policies = "none best-effort restricted single-numa-node";
    set_text(node, ("topology-manager-policy", "topologyManagerPolicy"), random.word(policies));
    set_text(
        node,
        ("topology-manager-scope", "topologyManagerScope"),
        random.word("pod container"),
    );
    set_text(node, ("cpu-manager-policy", "cpuManagerPolicy"), random.word("none static"));
    let period = random.word("0s 10s 500ms 2562048h");
    set_text(node, ("cpu-manager-reconcile-period", "cpuManagerReconcilePeriod"), period);
}

fn one_or_both(random: &mut Random, first: Names, second: Names) -> Vec<Names> {
    random.pick::<&[Names]>(&[&[first], &[second], &[first, second], &[first, second]]).to_vec()
}

fn set_text(node: &mut Node, names: Names, text: String) {
    node.settings.insert(names, Value::Text(text));
}
