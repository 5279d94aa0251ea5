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

use touchpaper_core::{Unknown, limits};
use touchpaper_fleet::Diagnostics;
use touchpaper_format::{ByContent, Context, Description, Format};

use model::{Plan, When};
use side::Side;
use unreadable::Unreadable;

/// The format.
pub static FORMAT: Format = Format {
    rules: &[&pin::PIN_DROPPED, &touchpaper_format_aws::TERRAFORM_ENCODING],
    by_content: Some(ByContent { owns: recognise::is_plan, describe }),
    ..Format::new("terraform")
};

fn describe<'s>(cx: Context<'s>, file: &str, bytes: Vec<u8>) -> Description<'s> {
    let (start, is_named) = (cx.sources.add(file, "").span(0..0), cx.is_named(file));
    let not_checked = |reason| Diagnostics::from(Unknown::new(start, reason));
    let plan = match read(cx, file, &bytes) {
        Ok(plan) => plan,
        Err(why) if is_named => return why.fault(start).into(),
        Err(Unreadable::Log) => return Description::default(),
        Err(_) => return not_checked("this plan cannot be read; name it to learn why").into(),
    };
    match (plan.is_state, is_named) {
        (true, true) => {
            let reason =
                "this is a state and not a plan; give `terraform show -json` the plan's file";
            return not_checked(reason).into();
        }
        (true, false) => return Description::default(),
        (false, _) => cx.budget.allow(plan.kept_bytes / 8),
    }

    let describe_side = |when| {
        let side = Side { cx, plan: &plan, file, when };
        let mut description = groups::describe(side);
        description.absorb(manifests::describe(side));
        description
    };
    let mut description = describe_side(When::After);
    if plan.is_errored {
        let doubt = not_checked("planning failed, so the plan may lack some resources");
        description.diagnostics.absorb(doubt);
    } else {
        description.before = Some(describe_side(When::Before).into());
    }
    description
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
