//! What the text of local modules shows of them, before or without any evaluation.

use std::collections::HashSet;

use touchpaper_core::Source;
use touchpaper_files::path::folder_of;
use touchpaper_fleet::signs::mentions_settings;
use touchpaper_format::{Context, Entry};
use touchpaper_lang_terraform::{is_code, paths};

use super::{scan, signs};

fn code_in<'s>(cx: Context<'s>, folder: &str) -> impl Iterator<Item = Source<'s>> + use<'s> {
    let names = cx.files.files_in(folder).into_iter().filter(|name| is_code(name));
    names.filter_map(move |name| cx.files.text(&name).ok())
}

/// Whether the local module in `folder` can bear on a node group of `entry`.
pub(crate) fn enters(cx: Context<'_>, entry: &Entry, folder: &str) -> bool {
    !entry.calls_without_signs.contains(folder)
        || code_in(cx, folder).any(|file| signs::may_launch(file.text()))
}

/// Whether `file` calls a module or reads a file that has to do with Bottlerocket, however indirectly.
pub(crate) fn leads_to_ours(cx: Context<'_>, file: Source<'_>) -> bool {
    let (mut pending, mut seen) = (vec![file], HashSet::new());
    while let Some(caller) = pending.pop() {
        let folder = folder_of(caller.name());
        let read = scan::paths(caller.text()).filter_map(|path| paths::beside(folder, path));
        let mut texts = read.filter_map(|name| cx.files.text(&name).ok());
        if texts.any(|read| mentions_settings(cx.registry, read.text())) {
            return true;
        }
        let callees =
            scan::sources(caller.text()).filter_map(|own| paths::local_module(folder, own));
        for code in callees.filter(|own| seen.insert(own.clone())).flat_map(|own| code_in(cx, &own))
        {
            if signs::is_plainly_ours(cx.registry, code.text()) {
                return true;
            }
            pending.push(code);
        }
    }
    false
}

/// Whether the module `source` in the folder `caller` leads nowhere, and may be a slip for one that has to do with Bottlerocket.
pub(crate) fn is_slip_for_ours(cx: Context<'_>, caller: &str, source: &str) -> bool {
    let is_ours = |code: Source<'_>| {
        signs::is_plainly_ours(cx.registry, code.text()) || leads_to_ours(cx, code)
    };
    let meant = paths::local_module(caller, source).and_then(|own| cx.files.meant_by(&own, caller));
    meant.is_some_and(|folder| code_in(cx, &folder).any(is_ours))
}
