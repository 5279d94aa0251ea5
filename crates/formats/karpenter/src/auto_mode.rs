//! EKS Auto Mode's NodeClass, which looks like an EC2NodeClass but takes no user data.

use touchpaper_fleet::Diagnostics;
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, Object},
};

pub(crate) const KIND: &str = "NodeClass";

pub(crate) fn check(cx: Context<'_>, class: Object<'_>) -> Diagnostics {
    let mut fields = Fields::new(cx.sources);
    let user_data = Map(class.value.get("spec")).entry("userData");
    if let Some(entry) = user_data.filter(|entry| entry.value().as_str() != Some("")) {
        cx.sources.conceal(entry.value().span());
        fields.no_effect(
            entry,
            "in EKS Auto Mode, whose NodeClass has no such field",
            "remove it; settings of your own need an EC2NodeClass, or a node group",
        );
    }
    fields.finish("", class.value).in_environment(class.environment)
}
