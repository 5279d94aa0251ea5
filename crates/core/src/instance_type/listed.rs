//! Which instance types the table inside an image has. It lags behind EC2.

use crate::Release;

/// Types that joined the table together.
struct Arrival {
    /// Whole names and families.
    types: &'static [&'static str],
    /// The first release that is not known to lack them.
    absent_before: Release,
    /// The first release that is known to have them.
    present_from: Option<Release>,
}

const fn arrived_in(minor: u16, types: &'static [&'static str]) -> Arrival {
    let release = Release::new(1, minor, 0);
    Arrival { types, absent_before: release, present_from: Some(release) }
}

/// The oldest release whose table was read. It has every type that is not named below.
const FIRST_READ: Release = Release::new(1, 26, 1);

#[rustfmt::skip]
const ARRIVALS: &[Arrival] = &[
    arrived_in(27, &["c8g", "m8g", "p5e", "x8g"]),
    arrived_in(41, &[
        "c8gd", "f2", "i7i", "i7ie", "i8g", "m8gd", "p5en", "p6-b200", "r8gd", "trn2", "u7i-6tb",
        "u7i-8tb", "c7i-flex.12xlarge", "c7i-flex.16xlarge", "m7i-flex.12xlarge",
        "m7i-flex.16xlarge",
    ]),
    arrived_in(43, &["c8gn"]),
    // The sources of February 2026 have these. The first release after that month is 1.57.0.
    Arrival {
        types: &[
            "c8a", "c8gb", "c8i", "c8i-flex", "c8id", "g6f", "g7e", "gr6f", "i8ge", "m8a", "m8gb",
            "m8gn", "m8i", "m8i-flex", "m8id", "p5.4xlarge", "p6-b300", "r8a", "r8gb", "r8gn",
            "r8i", "r8i-flex", "r8id", "x8aedz", "x8i",
        ],
        absent_before: Release::new(1, 51, 0),
        present_from: Some(Release::new(1, 57, 0)),
    },
    // Those sources lack these. The first release of that month is 1.55.0.
    Arrival {
        types: &[
            "c8ib", "c8in", "c8ine", "c9g", "c9gd", "g7", "hpc8a", "m8azn", "m8ib", "m8idb",
            "m8idn", "m8in", "m8ine", "m9g", "m9gd", "r8ib", "r8idb", "r8idn", "r8in", "r9g",
            "r9gd", "t8i", "i8g.metal-48xl", "m8gb.metal-24xl", "m8gb.metal-48xl",
            "m8gn.metal-24xl", "m8gn.metal-48xl",
        ],
        absent_before: Release::new(1, 55, 0),
        present_from: None,
    },
    // No table was compared for these.
    Arrival { types: &["trn2u"], absent_before: Release::FIRST, present_from: None },
];

pub(super) fn is_listed(name: &str, release: Release) -> Option<bool> {
    let family = name.split_once('.').map_or(name, |(family, _)| family);
    let naming = |wanted: &str| ARRIVALS.iter().find(|arrival| arrival.types.contains(&wanted));
    let Some(arrival) = naming(name).or_else(|| naming(family)) else {
        return (release >= FIRST_READ).then_some(true);
    };
    if release < arrival.absent_before {
        return Some(false);
    }
    arrival.present_from.filter(|first| release >= *first).map(|_| true)
}
