//! Translates an AWS resource of a plan.

use touchpaper_core::{Fingerprint, Span, Text, Unknown};
use touchpaper_fleet::{Digest, Image, decode, user_data::Written};
use touchpaper_format_aws::{Kind, Resource, Tool};

use crate::{attribute::Attribute, model::Planned, side::Side};

/// What an instance takes from its template. They are unknown in the plan that creates it.
const INHERITED: [&str; 5] =
    ["ami", "ebs_block_device", "instance_type", "root_block_device", "user_data_base64"];
const USER_DATA: [&str; 2] = ["user_data", "user_data_base64"];

/// The provider acts on a value that is not yet known as on one that changes.
pub(crate) fn not_yet_known() -> Digest {
    Digest::of("known after apply")
}

pub(crate) fn translate<'s>(side: Side<'_, 's>, planned: &Planned, kind: Kind) -> Resource<'s> {
    let (place, all) = (side.place_of(planned), planned.on(side.when));
    let mut resource = Resource::new(Tool::Plan, kind, &planned.address, place);
    resource.is_recreated = planned.is_recreated();
    let inherits = kind == Kind::Instance
        && planned.has_action("create")
        && all.get("launch_template").is_set();
    let is_given = |name: &&str| {
        all.get(*name).is_set()
            && !(inherits && INHERITED.contains(name) && all.get(*name).is_unknown())
    };
    for name in all.names().into_iter().filter(is_given) {
        let value = side.value(all.get(name), place);
        let digest = Digest::of_value(side.cx.sources, &value).filter(|digest| digest.is_known());
        resource.set(
            Text::new(name.to_owned(), place),
            value,
            digest.unwrap_or_else(not_yet_known),
        );
    }

    let id = all.get("ami").text().or(all.get("image_id").text());
    resource.image = id.and_then(|id| side.plan.images.get(id)).map(|name| {
        // The plan has looked the image up already, so it floats no more.
        Image { floats: false, ..Image::named(name, place) }
    });

    // The provider may leave unknown the one of the two that is not used.
    let given = USER_DATA.into_iter().filter(is_given);
    if let Some(name) = given.min_by_key(|name| all.get(*name).is_unknown()) {
        match user_data(side, planned, all.get(name), place) {
            Ok(written) => resource.set_user_data(name, place, written),
            Err(unknown) => resource.set_unknown_user_data(unknown),
        }
    }
    resource
}

/// Whether the plan marks any of what becomes a setting.
pub(crate) fn has_sensitive_settings(all: Attribute<'_>) -> bool {
    let mut names = USER_DATA.into_iter().chain(["labels", "taint"]);
    names.any(|name| all.get(name).is_set() && all.get(name).is_partly_sensitive())
}

/// It is decoded here, so that findings can quote its lines: the plan's own are never quoted.
fn user_data<'s>(
    side: Side<'_, 's>,
    planned: &Planned,
    attribute: Attribute<'_>,
    place: Span,
) -> Result<Written<'s>, Unknown> {
    let given = attribute
        .text()
        .ok_or(Unknown::new(place, "this user data is not known until the plan is applied"))?;
    let unseen = |reason| Unknown::new(place, reason).computed_from(Fingerprint::of(given));
    if given.len() == 40 && given.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(unseen(
            "before version 6, the AWS provider plans only a hash of this user data",
        ));
    }
    let (mut text, mut written) = (given.to_owned(), Written::default());
    while written.base64_layers < 2 {
        let decoded = decode(text.clone().into_bytes(), true, side.cx.budget, place).ok();
        if decoded.as_ref().is_some_and(|decoded| !decoded.was_base64) {
            break;
        }
        let was_gzipped = decoded.as_ref().is_some_and(|decoded| decoded.was_gzipped);
        text = match decoded.and_then(|decoded| String::from_utf8(decoded.bytes).ok()) {
            Some(plain) => plain,
            None if written.base64_layers > 0 => break,
            None => return Err(unseen("this base64 does not hold text, or holds too much of it")),
        };
        written.base64_layers += 1;
        if was_gzipped {
            written.gzip = touchpaper_core::Gzip::Applied;
        }
    }
    let source = side.add_text(planned, &text, attribute.is_partly_sensitive());
    Ok(Written { parts: Written::verbatim(source).parts, ..written })
}
