//! The defaults of a setting in words, for `explain` and the reference.

use super::{Gives, ImageDefault, Provenance, THE_IMAGE};
use crate::{Inline, Release, Setting, Value, Variants};

/// One sentence for the defaults of `setting`, or one for each name that has its own.
pub(crate) fn describe(setting: &Setting) -> Vec<String> {
    let sentence = |name: Option<&str>| {
        let own = setting.defaults.iter().filter(|default| default.covers(name));
        let clauses: Vec<_> = own.map(|default| clause(default, setting.variants)).collect();
        (!clauses.is_empty()).then(|| clauses.join("; otherwise "))
    };
    let names = setting.names_with_defaults();
    if names.is_empty() {
        return Vec::from_iter(sentence(setting.member_name()));
    }
    let named = |name| Some(format!("for `{name}`, {}", sentence(Some(name))?));
    names.into_iter().filter_map(named).collect()
}

fn clause(default: &ImageDefault, has_setting: Variants) -> String {
    let mut words = vec![match (default.gives, default.provenance) {
        (Gives::Literal(literal), _) => format!("`{}`", Inline(&Value::from(literal))),
        (Gives::Described(words), _) | (_, Provenance::Computed(words)) => words.to_owned(),
        (Gives::Formula(_), _) => "a formula".to_owned(),
    }];
    if let Provenance::Default(owner) = default.provenance
        && default.provenance != THE_IMAGE
    {
        words.push(format!("({owner}'s own)"));
    }
    if !has_setting.within(default.variants) {
        words.push(format!("on {}", default.variants & has_setting));
    }
    words.extend(default.kubernetes.map(|minor| format!("from Kubernetes 1.{minor}")));
    let (first, end) = default.releases;
    words.extend((first > Release::FIRST).then(|| format!("from Bottlerocket {first}")));
    words.extend(end.map(|end| format!("before Bottlerocket {end}")));
    words.extend(default.condition.map(|(condition, _)| condition.to_owned()));
    words.join(" ")
}
