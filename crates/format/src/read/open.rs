//! Makes text of a file, and says whether something fills it in.

use touchpaper_core::{Fault, Severity, limits};
use touchpaper_fleet::{
    Diagnostics, Undecodable, decode,
    rules::{EMPTY_INPUT, GZIP_MEMBER_DROPPED, NOT_TEXT},
    signs,
};
use touchpaper_syntax::too_large;

use crate::{
    Context, File, Naming,
    recognise::{self, Syntax, Template},
};

impl<'s> File<'s> {
    /// Makes text of the `bytes` of the file `name`, if that can be done.
    pub fn open(
        cx: Context<'s>,
        name: &str,
        bytes: Vec<u8>,
        is_filled_in: bool,
    ) -> (Option<Self>, Diagnostics) {
        let (start, naming) = (cx.sources.add(name, "").span(0..0), cx.scope.naming(name));
        let mut diagnostics = Diagnostics::default();
        if naming != Naming::Found && bytes.trim_ascii().is_empty() {
            let fault =
                Fault::new(&EMPTY_INPUT, start, "this input is empty, so it holds no user data")
                    .help("see whether the command that writes it failed");
            if naming == Naming::Piped && !cx.options.literal {
                return (None, fault.into());
            }
            // One fragment of several may well be empty.
            let severity =
                if cx.options.all_user_data { Severity::Warning } else { Severity::Error };
            diagnostics.faults_when_rendered.push(fault.severity(severity));
        }
        if bytes.len() > limits::YAML_BYTES {
            let (syntax, limit) = limit_for(name);
            return (None, too_large(start, syntax, limit).into());
        }
        let decoded = match decode(bytes, cx.options.decode, cx.budget, start) {
            Ok(decoded) => decoded,
            Err(_) if naming == Naming::Found => return (None, diagnostics),
            Err(Undecodable::OverBudget) => return (None, diagnostics),
            Err(Undecodable::TooLarge) => {
                return (None, too_large(start, "TOML after gzip", limits::TOML_BYTES).into());
            }
            Err(Undecodable::Broken(error)) => {
                let message = format!("this starts as gzip, but cannot be unpacked: {error}");
                return (
                    None,
                    Fault::new(&NOT_TEXT, start, message).help("compress it again").into(),
                );
            }
        };
        let source = match String::from_utf8(decoded.bytes) {
            Ok(text) => cx.sources.add(name, text),
            Err(error) => {
                return (
                    None,
                    not_utf8(cx, name, error.as_bytes(), error.utf8_error().valid_up_to()),
                );
            }
        };
        let was_encoded = decoded.was_base64 || decoded.was_gzipped;
        let file = Self { source, was_gzipped: decoded.was_gzipped, was_encoded, is_filled_in };
        if was_encoded {
            // Places in the decoded text are not places in the file.
            cx.sources.pin(source.whole());
        }
        if decoded.has_second_member {
            let message = "more gzip follows this text, and a node unpacks only the first member";
            let end = source.span(source.text().len()..source.text().len());
            let help = "join the texts first, and compress them once";
            diagnostics.report(Fault::new(&GZIP_MEMBER_DROPPED, end, message).help(help));
        }
        if file.is_literal(cx) {
            diagnostics.unfilled.push((source.whole(), file.advice_on_filling_in(cx)));
        }
        (Some(file), diagnostics)
    }

    /// Whether its name, its place or another file says that something fills it in.
    pub fn is_known_template(&self) -> bool {
        self.is_filled_in
            || recognise::has_template_ending(self.name())
            || recognise::is_in_templates_folder(self.name()) && self.source.text().contains("{{")
    }

    fn is_named_toml(&self, cx: Context<'_>) -> bool {
        cx.is_named(self.name()) && Syntax::of_name(self.name()) == Some(Syntax::Toml)
    }

    /// Whether something shows that it reaches a node as it is, placeholders and all.
    fn is_literal(&self, cx: Context<'_>) -> bool {
        cx.options.literal
            || self.was_encoded
            || self.is_named_toml(cx) && !self.is_known_template()
    }

    fn advice_on_filling_in(&self, cx: Context<'_>) -> &'static str {
        if !cx.options.literal && self.is_named_toml(cx) {
            "a `.toml` that you name is taken as finished; if this is a template, check its folder instead"
        } else {
            "fill it in first, since this text is used as it is"
        }
    }

    /// Its placeholders and branches, in whichever language, unless it is to be read as it is.
    ///
    /// # Errors
    ///
    /// If it is plainly in a format's own language, and cannot be read as that.
    pub fn as_template(self, cx: Context<'s>) -> Result<Option<Template<'s>>, Diagnostics> {
        if self.is_literal(cx) {
            return Ok(None);
        }
        let in_own_language = cx.formats.iter().find_map(|format| format.template?(cx, self));
        Ok(in_own_language.transpose()?.or_else(|| Template::of(cx.sources, self.source)))
    }
}

fn limit_for(name: &str) -> (&'static str, usize) {
    match Syntax::of_name(name) {
        Some(Syntax::Toml) => ("TOML", limits::TOML_BYTES),
        Some(Syntax::Yaml) => ("YAML", limits::YAML_BYTES),
        None => ("any input (for TOML and HCL it is 2 MiB)", limits::YAML_BYTES),
    }
}

/// Only the first `valid` of the `bytes` are UTF-8.
fn not_utf8(cx: Context<'_>, name: &str, bytes: &[u8], valid: usize) -> Diagnostics {
    let readable = recognise::readable(bytes);
    let start = cx.sources.add(name, String::from_utf8_lossy(&bytes[..valid]));
    let is_ours = cx.is_named(name)
        || signs::mentions_bottlerocket(&readable)
        || signs::mentions_settings(cx.registry, &readable)
        || recognise::name_shows_signs(name) && !signs::is_for_another_os(&readable);
    let mut diagnostics = Diagnostics::default();
    if is_ours {
        cx.sources.conceal(start.whole());
        let message = if recognise::is_utf16(bytes) {
            "this is UTF-16, as Windows PowerShell's `>` writes, and not UTF-8 text".to_owned()
        } else {
            format!("this is not UTF-8 text: byte {valid} is not valid")
        };
        let help = "save the file as UTF-8, not UTF-16 or a legacy encoding";
        diagnostics.report(Fault::new(&NOT_TEXT, start.span(valid..valid), message).help(help));
    } else if recognise::may_hold_our_objects(cx.formats.kinds(), &readable) {
        diagnostics
            .unknown(start.span(valid..valid), "this is not UTF-8 text, so it cannot be read");
    }
    diagnostics
}
