//! User data in YAML that is no object of ours: a chart's values, a kustomization, a CloudFormation
//! template.

use touchpaper_core::{Data, Text, Value};
use touchpaper_syntax::{template, yaml};

use crate::{
    raw::{self, Carrier},
    recognise,
    run::Run,
};

/// What the keys above a value say that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    UserData,
    /// YAML written as a string, which is laid over something else.
    Overlay,
    Other,
}

impl Role {
    fn of(key: &str, parent: &Value<'_>, outer: Self) -> Self {
        // A JSON patch names the field in `path`.
        let patched = (key == "value").then(|| parent.get("path")?.as_str()?.rsplit('/').next());
        let key = recognise::folded(patched.flatten().unwrap_or(key));
        match key.as_str() {
            "patch" | "patchesstrategicmerge" | "values" => Self::Overlay,
            "bootstrapextraargs" => Self::UserData,
            _ if key.contains("userdata") || outer == Self::UserData => Self::UserData,
            _ => Self::Other,
        }
    }
}

impl Run<'_> {
    /// Checks the user data in `document`, and adds the YAML that its strings hold to `overlays`.
    pub(super) fn strays(&mut self, document: &Value<'_>, overlays: &mut Vec<Text<'static>>) {
        self.note_patch_files(document);
        self.visit(document, Role::Other, overlays);
    }

    fn note_patch_files(&mut self, kustomization: &Value<'_>) {
        let list = |key| kustomization.get(key).map(Value::items).unwrap_or_default();
        let paths = list("patches").iter().chain(list("patchesStrategicMerge"));
        let paths = paths.filter_map(|patch| patch.get("path").unwrap_or(patch).as_str());
        self.results.links.patches.extend(paths.map(str::to_owned));
    }

    fn visit(&mut self, value: &Value<'_>, role: Role, overlays: &mut Vec<Text<'static>>) {
        match (value.data(), value.as_text()) {
            (Data::Table(table), _) => table.iter().for_each(|entry| {
                self.visit(entry.value(), Role::of(entry.key().as_str(), value, role), overlays)
            }),
            // The items under `UserData` are pieces to be joined, and none is valid alone.
            (Data::List(items), _) => {
                let role = if role == Role::UserData { Role::Other } else { role };
                items.iter().for_each(|item| self.visit(item, role, overlays));
            }
            (_, Some(text)) if self.text_has_signs(text.as_str()) => match role {
                Role::UserData if self.looks_like_settings(text.as_str(), false) => {
                    self.stray_user_data(&text)
                }
                Role::Overlay => overlays.push(text.into_owned()),
                _ => self.count_unchecked(usize::from(self.is_settings_document(text.as_str()))),
            },
            _ => {}
        }
    }

    fn stray_user_data(&mut self, text: &Text<'_>) {
        let (source, has) =
            (yaml::embed(self.sources, text), |marker| text.as_str().contains(marker));
        if !["{{", "{%", "%{"].into_iter().any(has) {
            let draft = raw::lower(self.cx, source, Carrier::unknown());
            return self.finish(vec![draft]);
        }
        let is_go = !(has("{%") || has("%{") || source.is_template());
        match template::go_template(source).filter(|_| is_go) {
            Some(parts) => self.toml_template(&parts, Carrier::unknown()),
            None => self.count_unchecked(1),
        }
    }
}
