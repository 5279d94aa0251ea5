//! What a path that leads nowhere was meant to lead to.

use touchpaper_core::{closest, limits};

use crate::{
    Reader,
    path::{base_name, folder_of, join, name_of, relative},
};

impl Reader<'_> {
    /// The file or folder that `missing`, which is written in the folder `start`, may be a slip for: one of
    /// nearly that name. A folder's path may also have a slip further up, or one `../` too many or too few.
    /// A file's may not, since a module often names files from a folder that is not its own.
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
            && self.is_folder(&name)
        {
            return Some(name);
        }
        let way = name_of(&relative(missing.as_ref(), start.as_ref()));
        let (longer, shorter) = (format!("../{way}"), way.strip_prefix("../"));
        let others = [Some(longer.as_str()), shorter].into_iter().flatten();
        others.map(|way| join(start, way)).find(|name| name != start && self.is_folder(name))
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, path::PathBuf};

    use touchpaper_core::Sources;

    use crate::Reader;

    #[test]
    fn only_a_folder_is_looked_for_further_away() {
        let files = BTreeMap::from([(PathBuf::from("infra/modules/nodes/a.tpl"), Vec::new())]);
        let sources = Sources::default();
        let reader = Reader::new(&files, &sources);
        for (missing, meant) in [
            ("infra/modules/node", Some("infra/modules/nodes")),
            ("infra/module/nodes", Some("infra/modules/nodes")),
            ("infra/prod/modules/nodes", Some("infra/modules/nodes")),
            ("modules/nodes", Some("infra/modules/nodes")),
            ("infra/modules/nodes/b.tpl", Some("infra/modules/nodes/a.tpl")),
            ("modules/nodes/a.tpl", None),
            ("infra/modules/nodes", None),
        ] {
            assert_eq!(reader.meant_by(missing, "infra/prod").as_deref(), meant, "{missing}");
        }
    }
}
