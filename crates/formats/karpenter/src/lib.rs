//! Karpenter: an EC2NodeClass with its NodePools, as the node will really get them.

mod auto_mode;
mod caveats;
mod class;
mod custom;
mod delivery;
mod image;
mod instances;
mod kubelet;
mod pairing;
mod pool;
mod reading;
mod release;
mod rules;
mod schema;
mod selector;
mod storage;
mod types;
mod user_data;
mod writing;

use touchpaper_format::{Context, Description, Format, manifest::Object, recognise::Kind};

use class::Class;
use pairing::{CLASS, POOL};
pub use release::NEWEST_KNOWN;
pub use rules::{DROPS, REFUSES};
pub use writing::{LEFT_TO_USER, write};

/// The format.
pub static FORMAT: Format = Format {
    rules: &[
        &rules::AMBIGUOUS_CLASS,
        &rules::DROPS,
        &rules::NO_UNREGISTERED_TAINT,
        &rules::REFUSES,
        &rules::SOCI_ON_EBS,
        &rules::UNPLANNED_RESERVATION,
        &rules::WRONG_ROOT_VOLUME,
    ],
    kinds: &[
        Kind::new("karpenter.k8s.aws", CLASS).admitted().never_reads(schema::UNREAD_IN_CLASS),
        Kind::new("karpenter.sh", POOL).never_reads(schema::UNREAD_IN_POOL),
        Kind::new("eks.amazonaws.com", auto_mode::KIND).common_name(),
    ],
    objects: Some(describe),
    caveat: Some(caveats::of_setting),
    ..Format::new("karpenter")
};

fn describe<'d>(cx: Context<'d>, objects: &[Object<'d>]) -> Description<'d> {
    let of_kind = |kind| objects.iter().copied().filter(move |object| object.kind == kind);
    let within_budget = of_kind(CLASS).take_while(|_| !cx.budget.is_overrun());
    let classes = within_budget.map(|object| Class::read(cx, object));
    let classes: Vec<_> = classes.filter(|class| class.fits(cx, 1)).collect();
    let (pools_of_each, diagnostics) = pairing::pair(cx, &classes, of_kind(POOL));

    let mut description = Description::from(diagnostics);
    for (class, mut pools) in classes.into_iter().zip(pools_of_each) {
        let last = pools.pop();
        if class.fits(cx, pools.len()) {
            let groups = pools.into_iter().map(|pool| class.clone().into_group(cx, Some(pool)));
            description.groups.extend(groups);
            description.groups.push(class.into_group(cx, last));
        }
    }
    of_kind(auto_mode::KIND)
        .for_each(|class| description.diagnostics.absorb(auto_mode::check(cx, class)));
    description
}
