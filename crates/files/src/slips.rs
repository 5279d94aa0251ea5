//! What a path that leads nowhere was meant to lead to.

use touchpaper_core::{closest, limits};

use crate::{
    Reader,
    path::{base_name, folder_of, join, name_of, relative},
};

impl Reader<'_> {
    /// The file or folder that `missing`, which is written in the folder `start`, may be a slip for: one of
    /// nearly that name, or the folder that one `../` more or less leads to.
    pub fn meant_by(&self, missing: &str, start: &str) -> Option<String> {
        if self.kind(missing).is_some() || missing.matches('/').count() > limits::DEPTH {
            return None;
        }
        let around = folder_of(missing);
        let beside = [self.files_in(around), self.folders_in(around)].concat();
        if let Some(near) = closest(base_name(missing), beside.iter().map(|own| base_name(own))) {
            return Some(join(around, near));
        }
        if beside.is_empty()
            && around != missing
            && let Some(name) =
                self.meant_by(around, start).map(|own| join(&own, base_name(missing)))
            && self.kind(&name).is_some()
        {
            return Some(name);
        }
        let way = name_of(&relative(missing.as_ref(), start.as_ref()));
        let (longer, shorter) = (format!("../{way}"), way.strip_prefix("../"));
        let others = [Some(longer.as_str()), shorter].into_iter().flatten();
        others.map(|way| join(start, way)).find(|name| name != start && self.is_folder(name))
    }
}
