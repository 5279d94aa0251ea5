//! Terraform plans, as the node groups before and after.
//!
//! A plan holds every secret of its stack, so its text never becomes a source. Each piece of user
//! data is one instead, named by the plan and by the address of its resource.

mod attribute;
mod groups;
mod manifests;
mod model;
mod pin;
mod recognise;
mod resource;
mod side;
mod stream;
mod templates;
mod unreadable;

use touchpaper_core::{Fault, Span, Unknown, limits};
use touchpaper_fleet::{Diagnostics, rules::NOT_RENDERABLE};
use touchpaper_format::{ByContent, Context, Description, Format, recognise::Syntax};

use model::{Plan, When};
use side::Side;
use unreadable::Unreadable;

/// The format.
pub static FORMAT: Format = Format {
    rules: &[&pin::PIN_DROPPED, &touchpaper_format_aws::TERRAFORM_ENCODING],
    by_content: Some(ByContent { owns, describe }),
    ..Format::new("terraform")
};

fn owns(name: &str, bytes: &[u8]) -> bool {
    Syntax::of_name(name) != Some(Syntax::Toml) && recognise::is_plan(bytes)
}

fn describe<'s>(cx: Context<'s>, file: &str, bytes: Vec<u8>) -> Description<'s> {
    let (start, is_named) = (cx.sources.add(file, "").span(0..0), cx.is_named(file));
    let plan = match read(cx, file, &bytes) {
        Ok(plan) => plan,
        Err(why) if is_named => return why.fault(start).into(),
        Err(Unreadable::Log) => return Description::default(),
        Err(_) => {
            let reason = "this plan cannot be read; name it to learn why";
            return Diagnostics::from(Unknown::new(start, reason)).into();
        }
    };
    if plan.is_state {
        let reason = "this is a state and not a plan";
        let doubt = unsound(start, reason, "give `terraform show -json` the plan's file");
        return if is_named { doubt.into() } else { Description::default() };
    }
    cx.budget.allow(plan.kept_bytes / 8);

    let side = |when| Side { cx, plan: &plan, file, when, has_several_clusters: false };
    let has_several_clusters =
        [When::Before, When::After].into_iter().any(|when| manifests::repeats_names(side(when)));
    let describe_side = |when| {
        let side = Side { has_several_clusters, ..side(when) };
        let mut description = groups::describe(side);
        description.absorb(manifests::describe(side));
        description
    };
    let mut description = describe_side(When::After);
    for address in &plan.deferred {
        let place = cx.sources.add_part(file, address, "").whole();
        description.diagnostics.unknown(place, "this change is deferred to a later plan");
    }
    if plan.is_errored {
        let reason = "planning failed, so the plan may lack some resources";
        description.diagnostics.absorb(unsound(start, reason, "mend its errors, and plan again"));
    } else {
        description.before = Some(describe_side(When::Before).into());
    }
    description
}

/// What there is can be checked, but nothing can be compared or rendered.
fn unsound(start: Span, reason: &'static str, help: &str) -> Diagnostics {
    let mut diagnostics = Diagnostics::from(Unknown::new(start, reason));
    diagnostics.faults_when_rendered.push(Fault::new(&NOT_RENDERABLE, start, reason).help(help));
    diagnostics
}

/// `bytes` are only the start of a file that is past the limit for other inputs.
fn read(cx: Context<'_>, file: &str, mut bytes: &[u8]) -> Result<Plan, Unreadable> {
    if let Some(why) = recognise::obstacle(bytes) {
        return Err(why);
    }
    if bytes.len() <= limits::YAML_BYTES {
        return stream::read(&mut bytes);
    }
    stream::read(&mut cx.files.stream(file).map_err(|_| Unreadable::CutShort)?)
}
