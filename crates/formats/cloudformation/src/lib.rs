//! CloudFormation templates and the AWS CLI's JSON, as node groups.

mod alternatives;
mod defaults;
mod groups;
mod loose;
mod parameter_files;
mod resource;
mod template;

use touchpaper_core::rules::DUPLICATE_KEY;
use touchpaper_fleet::{Diagnostics, signs, user_data::Written};
use touchpaper_format::{
    Context, Description, File, Format, manifest::Document, recognise::Template,
};
use touchpaper_syntax::{template::all_blanks, yaml};

/// The format.
pub static FORMAT: Format = Format {
    rules: &[&touchpaper_format_aws::CLOUDFORMATION_ENCODING],
    documents: Some(describe),
    template: Some(as_it_stands),
    ..Format::new("cloudformation")
};

/// Takes each template out of `documents`, and leaves those of its resources that launch nothing.
/// Other documents stay, since settings may stand in their plain strings too.
fn describe<'d>(cx: Context<'d>, documents: &mut Vec<Document<'d>>) -> Description<'d> {
    let mut description = Description::default();
    for document in std::mem::take(documents) {
        if template::is_template(document.value) {
            description.absorb(template::describe(cx, document, documents));
        } else {
            description.groups.extend(loose::in_document(cx, document));
            description.diagnostics.unknowns.extend(parameter_files::unknowns(cx, document.value));
            documents.push(document);
        }
    }
    description
}

/// `${…}` and `{{resolve:…}}` are CloudFormation's own, so a template that is valid YAML with them
/// in it is read as it stands.
fn as_it_stands<'s>(cx: Context<'s>, file: File<'s>) -> Option<Result<Template<'s>, Diagnostics>> {
    let text = file.source.text();
    let may_be_one = signs::contains(text, "Resources") && signs::contains(text, "::");
    if !may_be_one || signs::contains(text, "{%") || all_blanks(file.source).is_empty() {
        return None;
    }
    let stream = yaml::parse(cx.sources, file.source);
    let is_one = stream.faults.iter().all(|fault| fault.is(&DUPLICATE_KEY))
        && stream.documents.first().is_some_and(template::is_template);
    let parts = Written::verbatim(file.source).parts;
    is_one.then_some(Ok(Template { parts, may_be_reshaped: false }))
}
