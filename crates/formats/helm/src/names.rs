//! Tells a chart and its files by their names.

use touchpaper_files::path;
use touchpaper_format::Context;

const DESCRIPTION: &str = "Chart.yaml";

/// Whether a chart lies in `folder`.
pub fn is_chart(cx: Context<'_>, folder: &str) -> bool {
    cx.files.is_file(&path::join(folder, DESCRIPTION))
}

pub(crate) fn owns(name: &str) -> bool {
    path::base_name(name) == DESCRIPTION
}
