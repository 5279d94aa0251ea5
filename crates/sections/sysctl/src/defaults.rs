//! The sysctls that an image sets. The kernel's own values for the others are not recorded.

use touchpaper_core::{
    ImageDefault, Variants,
    defaults::{Str, found_at_boot, preset},
};

const fn sets(names: &'static [&'static str], value: &'static str) -> ImageDefault {
    preset(Str(value)).named(names)
}

pub(crate) const ALL: &[ImageDefault] = &[
    sets(&["fs.inotify.max_user_instances"], "8192"),
    sets(&["fs.inotify.max_user_watches"], "524288"),
    sets(&["kernel.dmesg_restrict", "kernel.kptr_restrict", "kernel.yama.ptrace_scope"], "1"),
    sets(&["kernel.panic"], "10"),
    sets(&["kernel.panic_on_oops"], "1"),
    sets(&["kernel.unprivileged_bpf_disabled"], "1"),
    sets(&["net.core.bpf_jit_harden"], "1")
        .only("on NVIDIA variants", |node| Some(node.image().is_nvidia())),
    sets(&["net.core.bpf_jit_harden"], "2"),
    sets(&["net.ipv4.conf.all.forwarding", "net.ipv6.conf.all.forwarding"], "1"),
    sets(&["net.ipv4.conf.all.route_localnet"], "1").on(Variants::ECS),
    sets(&["net.ipv4.conf.lo.rp_filter"], "2"),
    sets(&["net.ipv4.ip_default_ttl"], "255"),
    sets(&["net.ipv4.ip_local_port_range"], "32768 60999"),
    sets(&["net.ipv4.ip_local_reserved_ports"], "2703,9808,9809,10249,10250,10256,61678,61679")
        .on(Variants::KUBERNETES)
        .since(1, 57, 0),
    sets(&["net.ipv4.neigh.default.gc_thresh1", "net.ipv6.neigh.default.gc_thresh1"], "0"),
    sets(&["net.ipv4.neigh.default.gc_thresh2", "net.ipv6.neigh.default.gc_thresh2"], "15360"),
    sets(&["net.ipv4.neigh.default.gc_thresh3", "net.ipv6.neigh.default.gc_thresh3"], "16384"),
    sets(&["net.ipv4.tcp_wmem"], "4096 20480 4194304"),
    sets(&["net.netfilter.nf_conntrack_generic_timeout"], "120"),
    sets(&["net.netfilter.nf_conntrack_max"], "1048576"),
    sets(&["user.max_user_namespaces"], "0"),
    sets(&["vm.max_map_count"], "524288"),
    found_at_boot("110 for each core on a host with EFA")
        .named(&["vm.nr_hugepages"])
        .since(1, 28, 0)
        .before(1, 41, 0),
    sets(&["vm.overcommit_memory"], "1").on(Variants::KUBERNETES),
    // The images with these two swap to compressed memory.
    sets(&["vm.page-cluster"], "0").kubernetes(35),
    sets(&["vm.swappiness"], "200").kubernetes(35),
];
