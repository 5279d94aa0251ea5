//! What Helm itself refuses.

use touchpaper_core::{Rule, Stage};

pub(crate) static CHART_FAILS: Rule = Rule::error(
    "chart-fails",
    Stage::Delivery,
    "Helm stops at an action of a chart, so nothing of the release is installed. The usual causes \
     are a `required` value that is not set, a field of a value that is not set, and a number from \
     a values file, which is a float, where an integer is needed.",
);
