//! Containers that halt the boot or cannot be pulled.

use touchpaper_core::{
    Effective, Entry, Fault, Release, Review, Rule, Severity, Shown, Stage, Value,
    defaults::Outcome,
};
use touchpaper_strings::rendering::{INCOMPLETE, check_complete};

use crate::{
    boot::{is_essential, runs_at_boot},
    image, storage,
};

pub(crate) static RULES: &[&Rule] = &[
    &INVALID_IMAGE,
    &SHORT_IMAGE_NAME,
    &storage::BOUND_TWICE,
    &storage::NOT_BINDABLE,
    &INCOMPLETE,
];

static INVALID_IMAGE: Rule = Rule::warning(
    "invalid-image-reference",
    Stage::Node,
    "A container's `source` is not an image reference. The OS checks it only as a URL, and the pull then fails. \
     For an essential bootstrap container that stops the boot, and this is an error.",
)
.examples(
    "[settings.host-containers.admin]\nsource = \"https://registry.example.com/admin:v1\"\n",
    "[settings.host-containers.admin]\nsource = \"registry.example.com/admin:v1\"\n",
);

static SHORT_IMAGE_NAME: Rule = Rule::warning(
    "short-image-name",
    Stage::Node,
    "A container's `source` lacks its registry or its tag. Unlike Docker, the node adds neither `docker.io` \
     nor `latest`, so the pull fails. If an essential bootstrap container has no tag, this is an error.",
)
.examples(
    "[settings.bootstrap-containers.tune]\nmode = \"once\"\nsource = \"example/tuner\"\n",
    "[settings.bootstrap-containers.tune]\nmode = \"once\"\nsource = \"docker.io/example/tuner:2.4\"\n",
);

/// What it means to the node if a container cannot be pulled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// It is off, or that is not known.
    MayNotRun,
    Runs,
    StopsTheBoot,
}

/// The release that gave bootstrap containers a default image and mode.
const BOOTSTRAP_DEFAULTS: Release = Release::new(1, 33, 0);
const SOURCE: &str = "source = \"REGISTRY/IMAGE:TAG\"";

pub(crate) fn check(review: &mut Review<'_>) {
    let stored = |container: &&Entry<'_>| !container.value().is_hollow();
    for container in review.entries(crate::HOST).filter(stored) {
        if container.name().is_some_and(|name| !["admin", "control"].contains(&name)) {
            review.report_all(check_complete(
                container.value(),
                SOURCE,
                "the boot halts, even if the container is disabled",
            ));
        }
        review.report_all(check_image(container, need_of_host(review, container)));
    }
    for container in review.entries(crate::BOOTSTRAP).filter(stored) {
        if review.release() < BOOTSTRAP_DEFAULTS {
            for line in [SOURCE, "mode = \"once\""] {
                review.report_all(check_complete(
                    container.value(),
                    line,
                    "the boot halts on releases before 1.33.0",
                ));
            }
        }
        review.report_all(check_image(container, need_of_bootstrap(container.value())));
    }
}

fn need_of_host(review: &Review<'_>, container: &Entry<'_>) -> Need {
    let is_on_by_default = || {
        let keys = [crate::HOST, container.key().as_str(), "enabled"];
        let is_on = |node: Effective<'_>| node.get(&keys).outcome == Outcome::Known(true.into());
        container.name() == Some("control") && {
            let node = review.effective();
            node.images().iter().any(|image| is_on(node.on_image(*image)))
        }
    };
    let enabled = container.value().get("enabled").and_then(Value::as_bool);
    if enabled.unwrap_or_else(is_on_by_default) { Need::Runs } else { Need::MayNotRun }
}

fn need_of_bootstrap(container: &Value<'_>) -> Need {
    if !runs_at_boot(container) {
        Need::MayNotRun
    } else if is_essential(container) {
        Need::StopsTheBoot
    } else {
        Need::Runs
    }
}

fn check_image(container: &Entry<'_>, need: Need) -> Option<Fault> {
    let source = container.value().get("source")?;
    let text = source.as_str()?;
    let unpullable = |rule, what: &str| {
        let message = format!("{} {what}, so the container cannot be pulled", Shown(text));
        if need == Need::StopsTheBoot {
            Fault::at(rule, source, format!("{message} and the boot stops"))
                .severity(Severity::Error)
        } else {
            Fault::at(rule, source, message)
        }
    };
    let in_full = "write `REGISTRY/IMAGE:TAG` in full; the registry of Docker Hub is `docker.io`";
    if !image::is_reference(text) {
        let help =
            "write `REGISTRY/IMAGE:TAG`, with no scheme or spaces, and the image in lower case";
        Some(unpullable(&INVALID_IMAGE, "is not an image reference").help(help))
    } else if need == Need::MayNotRun {
        None
    } else if !image::has_version(text) {
        Some(unpullable(&SHORT_IMAGE_NAME, "has no tag, and the node adds none").help(in_full))
    } else if !image::has_registry(text) {
        // A registry may have a host name of one word, so this is never an error.
        let message = format!(
            "{} names no registry, and the node does not assume Docker Hub, so the pull is likely to fail",
            Shown(text)
        );
        Some(Fault::at(&SHORT_IMAGE_NAME, source, message).help(in_full))
    } else {
        None
    }
}
