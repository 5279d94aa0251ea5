//! The public modules that make node groups. Their code is never at hand, so each is described here.

mod autoscaling;
mod cloudposse;
pub(crate) mod eks;
pub(crate) mod source;
mod translation;
mod worker_groups;

use std::rc::Rc;

use touchpaper_lang_terraform::Instance;

use crate::{launch::Templates, search::Search};
use source::{Call, Known};

/// Adds the node groups of `instance`, and returns whether all of its arguments are accounted for.
pub(crate) fn add(
    search: &mut Search<'_, '_>,
    instance: &Rc<Instance>,
    templates: &mut Templates,
) -> bool {
    let (known, version) = source::identify(instance);
    if known.is_none() && !worker_groups::are_in(search, instance) {
        return false;
    }
    let Some(given) = search.arguments(instance) else { return false };
    let call = Call { instance, version, given };
    match known {
        Some(Known::Eks(part))
            if version.is_none_or(|[major, ..]| major >= 18)
                && !worker_groups::are_in(search, instance) =>
        {
            eks::add(search, &call, part, templates);
        }
        Some(Known::CloudPosse) => cloudposse::add(search, &call, templates),
        Some(Known::Autoscaling) => autoscaling::add(search, &call, templates),
        Some(Known::Eks(_)) | None => {
            worker_groups::add(search, &call);
            return false;
        }
    }
    search.evaluator.arguments(instance).claim();
    true
}
