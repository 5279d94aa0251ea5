//! From named bytes to text of a known format.

use std::{fmt, io::Read};

use flate2::read::GzDecoder;
use touchpaper_core::decode_base64;
use touchpaper_core::{Fault, Source, limits};
use touchpaper_syntax::too_large;

use crate::{recognise, rules::NOT_TEXT, run::Run};

/// The name and content of a file. The name is what findings show, and its ending gives the format.
#[derive(Clone)]
pub struct Input {
    name: String,
    bytes: Vec<u8>,
    discovered: bool,
    template: bool,
    patch: bool,
}

impl Input {
    /// The most bytes that any input may have. A reader need take only one more than this.
    pub const MAX_BYTES: usize = limits::YAML_BYTES;

    /// A file that the user named. Unless it is a manifest or Terraform, it is judged as user data.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
            discovered: false,
            template: false,
            patch: false,
        }
    }

    /// Marks a file that was merely found in a folder. It is passed over unless it shows signs of
    /// Bottlerocket.
    pub fn discovered(self) -> Self {
        Self { discovered: true, ..self }
    }

    /// Marks a file that something fills in, although its name does not say so.
    pub fn template(self) -> Self {
        Self { template: true, ..self }
    }

    /// Marks a manifest that is laid over another, so that a check calls nothing missing from it.
    pub fn patch(self) -> Self {
        Self { patch: true, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether a file of this name is worth reading when a folder is searched.
    pub fn is_candidate(name: &str) -> bool {
        let stem = name.rsplit(['/', '\\']).next().unwrap_or(name);
        Format::of_name(name).is_some()
            || template_stem(name).is_some()
            || ["user-data", "userdata", "user_data"].contains(&stem)
    }

    /// Whether a file of this name is Terraform, which is read with the rest of its folder.
    pub fn is_terraform(name: &str) -> bool {
        Format::of_name(name) == Some(Format::Terraform)
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Toml,
    Yaml,
    Terraform,
}

impl Format {
    pub(crate) fn of_name(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        let is = |known: &str| extension.eq_ignore_ascii_case(known);
        match () {
            () if is("toml") => Some(Self::Toml),
            () if is("yaml") || is("yml") || is("json") => Some(Self::Yaml),
            () if is("tf") || is("tofu") || is("tfvars") || name.ends_with("terragrunt.hcl") => {
                Some(Self::Terraform)
            }
            () => None,
        }
    }
}

/// The name without the ending that marks a template.
fn template_stem(name: &str) -> Option<&str> {
    [".tpl", ".tftpl", ".tmpl"].iter().find_map(|ending| name.strip_suffix(ending))
}

/// An input that is text.
#[derive(Clone, Copy)]
pub(crate) struct File<'s> {
    pub(crate) source: Source<'s>,
    pub(crate) format: Format,
    pub(crate) discovered: bool,
    pub(crate) gzipped: bool,
    pub(crate) is_patch: bool,
    marked_as_template: bool,
}

impl File<'_> {
    /// Whether its name or place says that something fills it in.
    pub(crate) fn is_template(&self) -> bool {
        self.marked_as_template || template_stem(self.source.name()).is_some() || self.is_in_chart()
    }

    pub(crate) fn is_in_chart(&self) -> bool {
        self.source.name().split(['/', '\\']).any(|folder| folder == "templates")
            && self.source.text().contains("{{")
    }

    /// The name for a node that has no other: the file's, without folder or endings.
    pub(crate) fn stem(source: Source<'_>) -> &str {
        let name = source.name().rsplit(['/', '\\']).next().unwrap_or_default();
        let name = [".b64", ".gz"]
            .iter()
            .fold(name, |name, ending| name.strip_suffix(ending).unwrap_or(name));
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
}

impl<'s> Run<'s> {
    /// Makes text of `input`. `None` if it is passed over, or reported as unreadable.
    pub(crate) fn open(&mut self, input: Input) -> Option<File<'s>> {
        let Input { name, mut bytes, discovered, template, patch } = input;
        if discovered
            && !Input::is_terraform(&name)
            && !self.has_signs(&name, &String::from_utf8_lossy(&bytes))
        {
            return None;
        }
        let named = Format::of_name(template_stem(&name).unwrap_or(&name));
        if bytes.len() > Input::MAX_BYTES {
            let (format, limit) = match named {
                Some(Format::Toml) => ("TOML", limits::TOML_BYTES),
                Some(Format::Terraform) if discovered => return None,
                Some(Format::Terraform) => ("HCL", limits::TOML_BYTES),
                Some(Format::Yaml) => ("YAML", limits::YAML_BYTES),
                None => ("any input (for TOML it is 2 MiB)", Input::MAX_BYTES),
            };
            return self.refuse(name, |source| too_large(source.span(0..0), format, limit));
        }

        let decoded = self.options.decode.then(|| unwrap_base64(&bytes)).flatten();
        let was_base64 = decoded.is_some();
        bytes = decoded.unwrap_or(bytes);
        // A node recognises gzip by these bytes too.
        let gzipped = bytes.starts_with(&[0x1f, 0x8b]);
        if gzipped {
            let mut plain = Vec::new();
            match GzDecoder::new(bytes.as_slice())
                .take(limits::TOML_BYTES as u64 + 1)
                .read_to_end(&mut plain)
            {
                Ok(size) if size <= limits::TOML_BYTES => bytes = plain,
                Ok(_) => {
                    return self.refuse(name, |source| {
                        too_large(source.span(0..0), "TOML after gzip", limits::TOML_BYTES)
                    });
                }
                Err(error) => {
                    let message = format!("this starts as gzip, but cannot be unpacked: {error}");
                    return self.refuse(name, |source| {
                        Fault::new(&NOT_TEXT, source.span(0..0), message).help("compress it again")
                    });
                }
            }
        }

        let text = match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(_) if discovered && named == Some(Format::Terraform) => return None,
            Err(error) => {
                let valid = error.utf8_error().valid_up_to();
                let source =
                    self.sources.add(name, String::from_utf8_lossy(&error.as_bytes()[..valid]));
                self.sources.conceal(source.span(0..valid));
                let message = format!("this is not UTF-8 text: byte {valid} is not valid");
                self.report(
                    Fault::new(&NOT_TEXT, source.span(valid..valid), message)
                        .help("save the file as UTF-8, not UTF-16 or a legacy encoding"),
                );
                return None;
            }
        };
        let encoded = was_base64 || gzipped;
        let format = named.filter(|_| !encoded).unwrap_or_else(|| {
            if !encoded && recognise::is_manifest(&text) { Format::Yaml } else { Format::Toml }
        });
        let source = self.sources.add(name, text);
        if encoded {
            // Places in the decoded text are not places in the file.
            self.sources.pin(source.span(0..source.text().len()));
        }
        Some(File {
            source,
            format,
            discovered,
            gzipped,
            is_patch: patch,
            marked_as_template: template,
        })
    }

    fn refuse<T>(&mut self, name: String, fault: impl FnOnce(Source<'_>) -> Fault) -> Option<T> {
        self.report(fault(self.sources.add(name, "")));
        None
    }

    /// Reports a file whose format this build cannot read.
    #[cfg(not(all(feature = "manifests", feature = "terraform")))]
    pub(crate) fn not_built_in(&mut self, file: File<'_>, feature: &str) {
        let fault = Fault::new(
            &touchpaper_core::rules::NOT_BUILT_IN,
            file.source.span(0..0),
            "this file's format is not built in",
        );
        self.report(fault.help(format!("enable the `{feature}` feature of the touchpaper crate")));
    }
}

/// The bytes under one layer of base64, which may be wrapped, or quoted as the AWS CLI prints it.
pub(crate) fn unwrap_base64(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}');
    let unbroken: String = text.trim().trim_matches('"').split_ascii_whitespace().collect();
    decode_base64(&unbroken).filter(|decoded| !decoded.is_empty())
}
