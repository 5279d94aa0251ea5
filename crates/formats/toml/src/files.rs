//! A file of TOML, or a template of one.

use touchpaper_fleet::{Diagnostics, Image, NodeGroup, System, signs, user_data::Written};
use touchpaper_format::{
    Context, Description, File,
    recognise::{Syntax, name_shows_signs, stem},
};
use touchpaper_syntax::template;

use crate::{LAUNCHER, network};

pub(crate) fn describe<'s>(cx: Context<'s>, file: File<'s>) -> Description<'s> {
    if network::is_network_configuration(file.source) {
        return network::check(file.source).map(Description::from).unwrap_or_default();
    }
    let is_ours = |text: &str| {
        let is_toml = Syntax::of_name(file.name()) == Some(Syntax::Toml);
        cx.is_named(file.name())
            || signs::is_user_data_file(cx.registry, text, is_toml, name_shows_signs(file.name()))
    };
    let (parts, may_be_reshaped) = match file.as_template(cx) {
        Ok(Some(found)) if is_ours(&template::outline(&found.parts)) => {
            (found.parts, found.may_be_reshaped)
        }
        Ok(None) if is_ours(file.source.text()) => (Written::verbatim(file.source).parts, false),
        Err(diagnostics) if is_ours(file.source.text()) => return diagnostics.into(),
        _ => return passed_over(cx, file).into(),
    };
    let mut written = if may_be_reshaped || file.is_known_template() && !cx.options.literal {
        Written::on_unknown_way(parts)
    } else {
        Written { gzip: cx.gzip(file.was_gzipped), ..Written::new(parts) }
    };
    written.added = cx.options.facts.settings().finish().0;
    NodeGroup {
        image: Image { system: System::Bottlerocket, ..Image::default() },
        user_data: written.into(),
        ..NodeGroup::new(stem(file.name()), LAUNCHER, file.source.span(0..0))
    }
    .into()
}

/// A script or a named template may have settings inside it, and is not TOML for all that.
fn passed_over(cx: Context<'_>, file: File<'_>) -> Diagnostics {
    let (text, mut diagnostics) = (file.source.text(), Diagnostics::default());
    let is_toml = Syntax::of_name(file.name()) == Some(Syntax::Toml);
    if let Some(at) =
        text.find("[settings").filter(|_| !is_toml && signs::holds_settings(cx.registry, text))
    {
        diagnostics.unknown(
            file.source.span(at..at),
            "these settings stand inside a kind of file that is not read",
        );
    }
    diagnostics
}
