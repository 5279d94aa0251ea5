//! A file in Terraform's template language that nothing is known to read.

use touchpaper_core::{Budget, Unknown};
use touchpaper_files::path::folder_of;
use touchpaper_fleet::{Diagnostics, signs::contains};
use touchpaper_format::{
    Context, File,
    recognise::{Template, has_terraform_directive},
};
use touchpaper_lang_terraform::{Evaluator, Inputs, Modules, NoHooks};

use crate::environments::shows_signs;

/// Its text with every variable unknown, unless it is in another language.
pub(crate) fn read<'s>(
    cx: Context<'s>,
    file: File<'s>,
) -> Option<Result<Template<'s>, Diagnostics>> {
    let text = file.source.text();
    let is_certain = file.name().ends_with(".tftpl") || has_terraform_directive(text);
    // `${…}` is envsubst's too, and then only a name is worth no more than a blank.
    let is_likely = file.is_known_template() && contains(text, "${") && !contains(text, "{{");
    if !is_certain && !is_likely {
        return None;
    }
    let (modules, budget) = (Modules::new(cx.files), Budget::default());
    let module = modules.empty(folder_of(file.name()));
    let mut evaluator = Evaluator::new(&modules, module, &Inputs::default(), &budget, &NoHooks);
    let opened = evaluator.open_template(file.source);
    let gave_up = evaluator.finish().gave_up;
    match opened {
        Ok(term) => Some(match term.as_parts().filter(|_| !gave_up) {
            Some(parts) => Ok(Template::with_placeholders(cx.sources, parts.to_vec(), true)),
            None => {
                let reason = "this template is too large or too deeply nested to follow";
                Err(Unknown::new(file.source.span(0..0), reason).into())
            }
        }),
        Err(fault) => {
            let matters = cx.is_named(file.name()) || shows_signs(cx.registry, text);
            (file.is_known_template() && is_certain && matters).then(|| Err((*fault).into()))
        }
    }
}
