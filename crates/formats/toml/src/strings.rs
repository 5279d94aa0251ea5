//! User data in YAML that is no object of any format's: a ConfigMap, values for a remote chart, a patch.

use touchpaper_core::{Data, Entry, Fingerprint, Span, Text, Unknown, Value};
use touchpaper_files::path::base_name;
use touchpaper_fleet::{Digest, Image, NodeGroup, System, signs, user_data::Written};
use touchpaper_format::{
    Context, Description,
    manifest::{Document, Manifest},
    recognise::{Template, folded, has_terraform_directive, names_a_kind, stem},
};
use touchpaper_syntax::yaml;

use crate::LAUNCHER;

/// What the keys above a string say that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    UserData,
    /// One of several pieces of user data, none of which need be valid alone.
    Piece,
    /// YAML written as a string, which is laid over something else.
    Overlay,
    /// A value for a chart, which is there to be used.
    ChartValue,
    /// Anything else, which may be only an example.
    Other,
}

impl Role {
    fn below(self, key: &str, parent: &Value<'_>, value: &Value<'_>) -> Self {
        // A JSON patch names the field in `path`.
        let patched = (key == "value").then(|| parent.get("path")?.as_str()?.rsplit('/').next());
        let key = folded(patched.flatten().unwrap_or(key));
        match key.as_str() {
            "values" | "valuesobject" | "valuesinline" if value.as_table().is_some() => {
                Self::ChartValue
            }
            "patch" | "patchesstrategicmerge" | "values" | "values.yaml" => Self::Overlay,
            "fn::join" => Self::Piece,
            "bootstrapextraargs" => Self::UserData,
            _ if key.contains("userdata") || key.ends_with(".toml") => Self::UserData,
            _ if self == Self::Overlay => Self::Other,
            _ => self,
        }
    }
}

struct Search<'d> {
    cx: Context<'d>,
    document: Document<'d>,
    found: Description<'d>,
    /// The keys that lead to the current value.
    path: Vec<&'d str>,
    /// Where the document first chooses Bottlerocket, or has its settings as a mapping.
    unread: Option<Span>,
}

/// The user data in the strings of `document`, and what else in it has to do with Bottlerocket.
pub fn describe_strings<'d>(cx: Context<'d>, document: Document<'d>) -> Description<'d> {
    let mut search =
        Search { cx, document, found: Description::default(), path: Vec::new(), unread: None };
    let is_values = document.is_quoted || base_name(document.file_name).contains("values");
    search.visit(document.value, if is_values { Role::ChartValue } else { Role::Other });

    let Search { mut found, unread, .. } = search;
    let has_found = !found.groups.is_empty()
        || !found.manifests.is_empty()
        || !found.diagnostics.unknowns.is_empty();
    if let Some(span) = unread.filter(|_| !has_found) {
        let reason = "this chooses Bottlerocket in a kind of document that is not read; check the manifests that are made from it";
        found
            .diagnostics
            .unknowns
            .push(Unknown::new(span, reason).computed_from(fingerprint(cx, document.value)));
    }
    found
}

/// Any part of a document that is not read may bear on its nodes.
fn fingerprint(cx: Context<'_>, document: &Value<'_>) -> Fingerprint {
    Digest::of_value(cx.sources, document).map_or(Fingerprint::UNTRACKED, Digest::fingerprint)
}

impl<'d> Search<'d> {
    fn visit(&mut self, value: &'d Value<'d>, role: Role) {
        match (value.data(), value.as_text()) {
            (Data::Table(table), _) => {
                for entry in table {
                    let (key, inner) = (entry.key().as_str(), entry.value());
                    if selects_bottlerocket(key, inner) || self.is_settings_mapping(key, inner) {
                        self.unread = self.unread.or(Some(inner.span()));
                    }
                    self.path.push(key);
                    self.visit(inner, role.below(key, value, inner));
                    self.path.pop();
                }
            }
            (Data::List(items), _) => {
                let role = if role == Role::UserData { Role::Piece } else { role };
                items.iter().for_each(|item| self.visit(item, role));
            }
            (_, Some(text)) => self.string(&text, role),
            _ => {}
        }
    }

    /// Such as Pulumi's `bottlerocketSettings`, which a program turns into TOML.
    fn is_settings_mapping(&self, key: &str, value: &Value<'_>) -> bool {
        let is_ours = |entry: &Entry<'_>| {
            entry.name().is_some_and(|name| name == "settings" || self.cx.registry.knows(&[name]))
        };
        signs::mentions_bottlerocket(key) && value.entries().any(is_ours)
    }

    fn not_checked(&mut self, span: Span, reason: &'static str) {
        let unknown =
            Unknown::new(span, reason).computed_from(fingerprint(self.cx, self.document.value));
        self.found.diagnostics.unknowns.push(unknown);
    }

    fn string(&mut self, text: &Text<'_>, role: Role) {
        let (cx, words) = (self.cx, text.as_str());
        let has_settings = signs::mentions_settings(cx.registry, words);
        if role == Role::Overlay && (has_settings || names_a_kind(cx.formats.kinds(), words)) {
            if self.document.is_quoted || !cx.budget.spend(words.len() / 8, text.span()) {
                return self.not_checked(
                    text.span(),
                    "this YAML in a string is too deep or too large to be read",
                );
            }
            let manifest = Manifest::quoted(yaml::embed(cx.sources, text));
            return self.found.manifests.push(manifest.in_environment(self.document.environment));
        }
        let is_whole = has_settings
            && role != Role::Piece
            && signs::looks_like_settings(cx.registry, words, false);
        if is_whole && (role == Role::UserData || signs::is_settings_document(cx.registry, words)) {
            self.user_data(text, role);
        } else if has_settings && signs::is_settings_document(cx.registry, words) {
            self.not_checked(
                text.span(),
                "these settings are only a part of this text, or one piece of the user data",
            );
        }
    }

    fn user_data(&mut self, text: &Text<'_>, role: Role) {
        let (cx, source) = (self.cx, yaml::embed(self.cx.sources, text));
        if has_terraform_directive(source.text()) {
            return self.not_checked(
                text.span(),
                "this has Terraform's directives, and no Terraform is known to read it",
            );
        }
        let template = if cx.options.literal { None } else { Template::of(cx.sources, source) };
        let parts =
            template.map_or_else(|| Written::verbatim(source).parts, |template| template.parts);
        let owner = self.document.value.find("metadata.name").and_then(Value::as_str);
        let name =
            format!("{}: {}", owner.unwrap_or(stem(self.document.file_name)), self.path.join("."));
        self.found.groups.push(NodeGroup {
            environment: self.document.environment.cloned(),
            is_stray: true,
            image: Image { system: System::Bottlerocket, ..Image::default() },
            user_data: Written {
                is_guessed: role == Role::Other,
                ..Written::on_unknown_way(parts)
            }
            .into(),
            ..NodeGroup::new(name, LAUNCHER, text.span())
        });
    }
}

/// Such as `amiFamily: Bottlerocket`, `alias: bottlerocket@latest` or `amiType: BOTTLEROCKET_x86_64`.
fn selects_bottlerocket(key: &str, value: &Value<'_>) -> bool {
    value.as_str().is_some_and(signs::is_bottlerocket_choice)
        && ["family", "alias", "amitype"].iter().any(|ending| folded(key).ends_with(ending))
}
