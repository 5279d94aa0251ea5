//! The one function that says what a file is.

use std::borrow::Cow;

use touchpaper_core::Registry;
use touchpaper_fleet::signs;

use super::{
    aws, kinds,
    names::{self, Syntax},
    source_code,
};
use crate::{ByContent, Formats, Naming, options::Options};

/// What a file is, and why.
#[derive(Clone, Copy)]
pub enum FileKind {
    /// The format at this position of the list knows it by its name.
    OwnedByName(usize),
    /// A format knows it by how it starts.
    OwnedByContent(ByContent),
    /// The format that this feature brings would know it by its name.
    NotBuiltIn(&'static str),
    /// Its name or its looks say YAML or JSON, and it was named or shows signs of Bottlerocket.
    Yaml,
    /// It was named or shows signs, and is nothing else.
    UserData,
    /// It holds settings, but in a language that no format reads.
    Unread {
        /// The byte at which they start.
        at: usize,
        /// Why it is not checked, and what to check instead.
        reason: &'static str,
    },
    /// It shows no signs of Bottlerocket.
    Foreign,
}

/// Whether a file of this name is worth reading when a folder is searched.
pub fn is_candidate(formats: Formats, name: &str) -> bool {
    names::may_hold_user_data(name)
        || source_code::reason_for(name).is_some()
        || formats.owner_of(name).is_some()
        || formats.absent_owner(name).is_some()
}

/// Whether `bytes` start as UTF-16 does.
pub fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// As much of `bytes` as is needed to see signs in them. It is for recognising, and never for judging.
pub fn readable(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) if is_utf16(bytes) => String::from_utf8_lossy(&bytes[2..]).replace('\0', "").into(),
        Err(_) => String::from_utf8_lossy(bytes),
    }
}

/// What the file `name`, which has these `bytes`, is.
pub fn classify(
    formats: Formats,
    registry: &Registry,
    options: &Options,
    name: &str,
    bytes: &[u8],
    naming: Naming,
) -> FileKind {
    let is_named = naming != Naming::Found;
    // Of what is merely found, most is what its ending says.
    let may_be_anything = is_named || name.ends_with(".json") || names::name_shows_signs(name);
    let mut by_content = formats.iter().filter_map(|format| format.by_content);
    if let Some(format) = by_content.find(|format| may_be_anything && (format.owns)(name, bytes)) {
        return FileKind::OwnedByContent(format);
    }
    if options.all_user_data {
        return FileKind::UserData;
    }
    if let Some(owner) = formats.owner_of(name) {
        return FileKind::OwnedByName(owner);
    }
    let text = readable(bytes);
    if let Some(feature) = formats.absent_owner(name) {
        let matters = is_named
            || signs::mentions_bottlerocket(&text)
            || signs::mentions_settings(registry, &text);
        return if matters { FileKind::NotBuiltIn(feature) } else { FileKind::Foreign };
    }
    if let Some(reason) = source_code::reason_for(name) {
        // A script that is named, or that is called user data, may be just what a node is given.
        let may_be_given =
            source_code::is_script(name) && (is_named || names::name_shows_signs(name));
        // Terraform's JSON describes a node group even with no settings.
        let image = || text.find("\"BOTTLEROCKET_").filter(|_| name.ends_with(".json"));
        match source_code::find_settings(registry, &text).or_else(image) {
            _ if may_be_given => {}
            Some(at) => return FileKind::Unread { at, reason },
            None => return FileKind::Foreign,
        }
    }

    let in_yaml = || {
        kinds::may_hold_our_objects(formats.kinds(), &text)
            || signs::mentions_settings(registry, &text)
            || signs::may_choose_bottlerocket(&text)
            || aws::has_encoded_settings(registry, &text)
    };
    let is_gzip = bytes.starts_with(&[0x1f, 0x8b]);
    // A name such as `user_data.sh` would give signs to all the code that reads the file.
    let is_only_called_so = || {
        (signs::is_for_another_os(&text) || source_code::is_script(name))
            && !signs::mentions_bottlerocket(name)
            && !signs::mentions_bottlerocket(&text)
            && !signs::mentions_settings(registry, &text)
    };
    let in_toml = || {
        names::name_shows_signs(name) && !is_only_called_so()
            || is_gzip
            || signs::holds_settings(registry, &text)
    };
    let looks_like_yaml =
        || kinds::is_manifest(formats.kinds(), &text) || aws::is_aws_document(&text);
    match Syntax::of_name(name) {
        Some(Syntax::Yaml) if is_named || in_yaml() => FileKind::Yaml,
        Some(Syntax::Toml) if is_named || in_toml() => FileKind::UserData,
        None if is_named || in_toml() || in_yaml() => {
            if looks_like_yaml() {
                FileKind::Yaml
            } else {
                FileKind::UserData
            }
        }
        _ => FileKind::Foreign,
    }
}
