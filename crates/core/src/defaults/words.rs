//! The defaults of a setting in words, for `explain` and the reference.

use super::{Gives, ImageDefault, Provenance, THE_IMAGE};
use crate::{Inline, Release, Setting, Value, Variants};

/// One sentence for the defaults of `setting`, or one for each name that has its own. With
/// `last_key`, only that name's is given where the user chooses the last key.
pub(crate) fn describe(setting: &Setting, last_key: Option<&str>) -> Vec<String> {
    let sentence = |name: Option<&str>| {
        let own = setting.defaults.iter().filter(|default| default.covers(name));
        let clauses: Vec<_> = own.map(|default| clause(default, setting.variants)).collect();
        (!clauses.is_empty()).then(|| clauses.join("; otherwise "))
    };
    let mut names = setting.names_with_defaults();
    if names.is_empty() {
        return Vec::from_iter(sentence(setting.member_name()));
    }
    if let Some(key) = last_key.filter(|_| setting.path.ends_with("<name>")) {
        let meaning = setting.key_formats().last().and_then(|format| format.meaning);
        let spelled = |key: &str| meaning.and_then(|of| of(key)).unwrap_or_else(|| key.to_owned());
        names.retain(|name| spelled(name) == spelled(key));
    }
    let named = |name| Some(format!("for `{name}`, {}", sentence(Some(name))?));
    names.into_iter().filter_map(named).collect()
}

fn clause(default: &ImageDefault, has_setting: Variants) -> String {
    let value = match (default.gives, default.provenance) {
        (Gives::Described(words), _) | (_, Provenance::Computed(words)) => words.to_owned(),
        (Gives::Literal(literal), Provenance::Default(owner))
            if default.provenance != THE_IMAGE =>
        {
            format!("{owner}'s own `{}`", Inline(&Value::from(literal)))
        }
        (Gives::Literal(literal), _) => format!("`{}`", Inline(&Value::from(literal))),
        (Gives::Formula(_), _) => "a formula".to_owned(),
    };
    let mut conditions = Vec::new();
    if !has_setting.within(default.variants) {
        conditions.push(format!("on {}", default.variants & has_setting));
    }
    conditions.extend(default.kubernetes.map(|minor| format!("from Kubernetes 1.{minor}")));
    let (first, end) = default.releases;
    conditions.extend((first > Release::FIRST).then(|| format!("from Bottlerocket {first}")));
    conditions.extend(end.map(|end| format!("before Bottlerocket {end}")));
    conditions.extend(default.condition.map(|(words, _)| words.to_owned()));
    if conditions.is_empty() { value } else { format!("{value} ({})", conditions.join(" ")) }
}
