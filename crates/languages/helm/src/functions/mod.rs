//! The functions of Go's templates, of Sprig and of Helm that need nothing but their arguments.

mod call;
mod conversions;
mod lists;
mod logic;
mod maps;
mod numbers;
mod patterns;
mod strings;
mod versions;

use std::{collections::HashMap, sync::LazyLock};

use call::Function;
pub(crate) use call::{Call, NoValue, Outcome};
use touchpaper_core::Unknown;

use crate::{failure::WRONG_COUNT, value::Value};

const GROUPS: [&[Function]; 8] = [
    conversions::ALL,
    lists::ALL,
    logic::ALL,
    maps::ALL,
    numbers::ALL,
    patterns::ALL,
    strings::ALL,
    versions::ALL,
];

/// The functions that change a map in place.
pub(crate) const CHANGING: [&str; 6] =
    ["set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"];

/// The starts of the names of the functions whose value differs from one run to the next.
const VOLATILE: [&str; 11] = [
    "ago",
    "bcrypt",
    "date",
    "encryptAES",
    "gen",
    "getHostByName",
    "htpasswd",
    "now",
    "rand",
    "shuffle",
    "uuid",
];

pub(crate) fn call(name: &str, call: &Call<'_>) -> Outcome {
    static BY_NAME: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
        GROUPS.into_iter().flatten().map(|function| (function.0, function)).collect()
    });

    if let Some((_, count, run)) = BY_NAME.get(&*without_must(name)) {
        return if count.contains(&call.arguments.len()) {
            run(call)
        } else {
            Err(NoValue::Fails(WRONG_COUNT))
        };
    }
    let unknown = if name == "lookup" {
        Unknown::new(call.at, "`lookup` asks the cluster, so its value is not known")
    } else if VOLATILE.iter().any(|start| name.starts_with(start)) {
        Unknown::new(call.at, "this function gives another value each time")
    } else {
        let reason = "this function is not evaluated; check what `helm template` prints";
        call.work.unknown_from(name, call.arguments, call.at, reason)?
    };
    Ok(Value::from(unknown))
}

/// `mustMerge` differs from `merge` only in how it fails.
fn without_must(name: &str) -> std::borrow::Cow<'_, str> {
    match name.strip_prefix("must").and_then(|rest| rest.split_at_checked(1)) {
        Some((first, rest)) => (first.to_ascii_lowercase() + rest).into(),
        None => name.into(),
    }
}
