//! Translates the evaluated properties of a resource.

use touchpaper_core::{Fingerprint, HOLE, Sources, Span, Text, Unknown};
use touchpaper_fleet::{Digest, Image, user_data::Written};
use touchpaper_format_aws::{Kind, Resource, Tool};
use touchpaper_lang_cloudformation::{Shape, Term};
use touchpaper_syntax::template::{Part, outline};

const UNKNOWN: &str = "this user data is known only when the stack is deployed";

/// The resource `name`, which has these `properties`.
pub(crate) fn translate<'s>(
    sources: &'s Sources,
    kind: Kind,
    name: &Text<'_>,
    properties: &Term<'s>,
) -> Resource<'s> {
    let mut resource = Resource::new(Tool::CloudFormation, kind, name.as_str(), name.span());
    add_all(sources, &mut resource, &Text::new("Properties", name.span()), properties);
    resource
}

/// Adds the fields of `mapping`, which stands under `key`.
fn add_all<'s>(
    sources: &'s Sources,
    resource: &mut Resource<'s>,
    key: &Text<'s>,
    mapping: &Term<'s>,
) {
    let entries = match &mapping.shape {
        Shape::Map(entries) => entries,
        Shape::Absent => return,
        _ => {
            let unknown = Unknown::new(mapping.span, UNKNOWN);
            resource.set_unknown_user_data(unknown.computed_from(mapping.fingerprint(sources)));
            return add(sources, resource, key, mapping);
        }
    };
    let has_data = mapping.get("LaunchTemplateData").is_some();
    for (key, value) in entries {
        match key.as_str() {
            "LaunchTemplateData" => add_all(sources, resource, key, value),
            // These are the template's own tags, and the field of the same name in its data is not.
            "TagSpecifications" if has_data => {
                add(sources, resource, &key.derive("Properties.TagSpecifications"), value);
            }
            _ => add(sources, resource, key, value),
        }
    }
}

pub(crate) fn add<'s>(
    sources: &'s Sources,
    resource: &mut Resource<'s>,
    key: &Text<'s>,
    term: &Term<'s>,
) {
    let value = term.to_value(sources);
    if let Some(digest) = public_image(term).or_else(|| Digest::of_value(sources, &value)) {
        resource.set(key.clone(), value, digest);
    }
    match key.as_str() {
        "ImageId" => resource.image = Some(image(term)),
        "UserData" => add_user_data(sources, resource, key.span(), term),
        _ => {}
    }
}

/// A lookup of one of Bottlerocket's own images. Two such paths give two images, unless one says
/// `latest` and the other names that very release.
fn public_image(term: &Term<'_>) -> Option<Digest> {
    let text = term.outline();
    let path = text.strip_prefix("{{resolve:ssm:/aws/service/bottlerocket/")?.strip_suffix("}}")?;
    if path.contains([HOLE, '\n', '{']) {
        return None;
    }
    let floats = path.contains("/latest/");
    Some(if floats { Digest::around(path, Fingerprint::of("latest")) } else { Digest::of(path) })
}

/// What holds of the image in every branch.
fn image(id: &Term<'_>) -> Image {
    match &id.shape {
        Shape::If(_, sides) => image(&sides[0]).common(image(&sides[1])),
        Shape::Text(parts) if parts.iter().any(|part| matches!(part, Part::If(..))) => {
            let named = Image::named(&id.outline(), id.span);
            let always = parts.iter().filter(|part| !matches!(part, Part::If(..)));
            named.common(Image::named(&outline(&always.cloned().collect::<Vec<_>>()), id.span))
        }
        _ => Image::named(&id.outline(), id.span),
    }
}

pub(crate) fn add_user_data<'s>(
    sources: &'s Sources,
    resource: &mut Resource<'s>,
    key: Span,
    mut term: &Term<'s>,
) {
    let mut base64_layers = 0;
    while let Shape::Base64(plain) = &term.shape {
        (term, base64_layers) = (plain, base64_layers + 1);
    }
    let parts = term.to_parts(sources);
    let text = outline(&parts);
    if text.contains(HOLE) && text.chars().all(|letter| letter == HOLE || letter.is_whitespace()) {
        let inputs = Fingerprint::of(base64_layers).and(term.fingerprint(sources));
        resource.set_unknown_user_data(Unknown::new(term.span, UNKNOWN).computed_from(inputs));
    } else if !term.is_absent() {
        resource.set_user_data("UserData", key, Written { base64_layers, ..Written::new(parts) });
    }
}
