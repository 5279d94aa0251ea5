//! Allocations from a manifest's text to checked bytes, against upstream's count.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use touchpaper_benches::{MANIFESTS, Manifest, report};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() {
    for (name, upstream) in MANIFESTS {
        let manifest = Manifest::new(name);
        let region = Region::new(ALLOCATOR);
        manifest.render();
        let change = region.change();
        report(
            &format!("{name}, allocations"),
            "",
            (change.allocations + change.reallocations) as f64,
            upstream as f64,
            0.2,
        );
    }
}
