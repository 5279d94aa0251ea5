//! Each path as a multiple of its baseline. The two take turns, so that a busy machine slows both.

use std::{hint::black_box, time::Instant};

use touchpaper_benches::{MANIFESTS, Manifest, SixtyKeys, compare, report};

const BATCHES: usize = 400;
const BATCH: u32 = 20;

/// The best time of each, in microseconds.
fn race(contestants: [&dyn Fn(); 2]) -> [f64; 2] {
    let time = |work: &dyn Fn()| {
        let start = Instant::now();
        (0..BATCH).for_each(|_| work());
        start.elapsed().as_secs_f64() * 1e6 / f64::from(BATCH)
    };
    (0..BATCHES)
        .map(|_| contestants.map(time))
        .fold([f64::MAX; 2], |best, next| [best[0].min(next[0]), best[1].min(next[1])])
}

fn main() {
    for (name, _) in MANIFESTS.iter().filter(|(name, _)| name.ends_with("-full")) {
        let manifest = Manifest::new(name);
        let [render, floor] = race([&|| manifest.render(), &|| manifest.parse()]);
        compare(name, "µs", render, floor);
    }
    let keys = SixtyKeys::default();
    let [render, unchecked] =
        race([&|| drop(black_box(keys.render())), &|| drop(black_box(keys.print_unchecked()))]);
    report("sixty typed keys", "µs", render, unchecked, 0.5);
}
