//! Each path beside its baseline, with criterion's statistics.

use criterion::Criterion;
use touchpaper_benches::{MANIFESTS, Manifest, SixtyKeys};

fn main() {
    let second = std::time::Duration::from_secs(1);
    let mut criterion = Criterion::default()
        .warm_up_time(second / 2)
        .measurement_time(2 * second)
        .configure_from_args();
    for (name, _) in MANIFESTS {
        let manifest = Manifest::new(name);
        let mut group = criterion.benchmark_group(name);
        group.bench_function("render", |bencher| bencher.iter(|| manifest.render()));
        group.bench_function("parse only", |bencher| bencher.iter(|| manifest.parse()));
    }
    let keys = SixtyKeys::default();
    let mut group = criterion.benchmark_group("sixty-keys");
    group.bench_function("render", |bencher| bencher.iter(|| keys.render()));
    group.bench_function("toml_edit", |bencher| bencher.iter(|| keys.print_unchecked()));
    group.finish();
    criterion.final_summary();
}
