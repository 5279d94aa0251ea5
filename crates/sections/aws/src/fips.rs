//! FIPS images in regions that have no FIPS endpoints.

use touchpaper_core::{Fault, Review, Rule, Shown, Stage, Value, Variants, base64};

use crate::region::of_api_server;

pub(crate) static NO_ENDPOINTS: Rule = Rule::error(
    "no-fips-endpoints",
    Stage::Node,
    "A FIPS variant runs in a region without FIPS endpoints. It uses them unless `settings.aws.config` or \
     another profile is set, so its calls to AWS time out and it never joins. Only the regions of the \
     United States and Canada were known to have them in 2024.",
)
.examples(
    "[settings.aws]\nregion = \"eu-north-1\"\n",
    "[settings.aws]\nregion = \"eu-north-1\"\nconfig = \"W2RlZmF1bHRdCnVzZV9maXBzX2VuZHBvaW50PWZhbHNlCg==\"\n",
)
.with_flags("--variant aws-k8s-1.33-fips");

/// How the names of commercial regions outside the United States and Canada start.
const AREAS_WITHOUT_ENDPOINTS: [&str; 7] = ["af-", "ap-", "eu-", "il-", "me-", "mx-", "sa-"];

pub(crate) fn check(review: &Review<'_>) -> Option<Fault> {
    let region = match review.get("aws.region") {
        Some(own) => own.as_text()?,
        None => review
            .launch_region()
            .filter(|own| own.known().is_some())
            .cloned()
            .or_else(|| of_api_server(review))?,
    };
    let name = region.known()?;
    let has_default_profile = review.lacks("aws.profile")
        || review.get("aws.profile").and_then(Value::as_str) == Some("default");
    let fails = AREAS_WITHOUT_ENDPOINTS.iter().any(|area| name.starts_with(area))
        && has_default_profile
        && review.lacks("aws.config")
        && review.on_every_image(|image| image.is_fips() && image.is(Variants::AWS));
    fails.then(|| {
        let message = format!(
            "a FIPS image calls FIPS endpoints, and {} has none, so the node never joins",
            Shown(name)
        );
        let help = format!(
            "set `settings.aws.config` to \"{}\", the base64 of a file whose `[default]` has `use_fips_endpoint=false`",
            base64(b"[default]\nuse_fips_endpoint=false\n")
        );
        Fault::new(&NO_ENDPOINTS, region.span(), message).key("settings.aws.config").help(help).if_complete()
    })
}
