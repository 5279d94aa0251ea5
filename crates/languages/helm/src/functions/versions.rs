//! `semverCompare`, for the constraints that charts write.

use std::cmp::Ordering;

use semver::Prerelease;

use super::call::{Call, Function, NoValue, Outcome};

pub(super) const ALL: &[Function] = &[("semverCompare", 2..=2, compare)];

struct Version {
    numbers: [u64; 3],
    /// How many of the numbers are written.
    written: usize,
    prerelease: Prerelease,
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, build) = text.split_once('+').unwrap_or((text, "0"));
        semver::BuildMetadata::new(build).ok().filter(|build| !build.is_empty())?;
        let (text, prerelease) = match text.split_once('-') {
            Some((text, rest)) => {
                (text, Prerelease::new(rest).ok().filter(|rest| !rest.is_empty())?)
            }
            None => (text, Prerelease::EMPTY),
        };
        let (mut numbers, mut written) = ([0; 3], 0);
        for part in text.split('.') {
            *numbers.get_mut(written)? =
                part.parse().ok().filter(|number: &u64| number.to_string() == part)?;
            written += 1;
        }
        Some(Self { numbers, written, prerelease })
    }

    fn order(&self, other: &Self) -> Ordering {
        (self.numbers, &self.prerelease).cmp(&(other.numbers, &other.prerelease))
    }
}

fn compare(call: &Call<'_>) -> Outcome {
    let version = Version::parse(call.string(1)?).ok_or(NoValue::NotKnown)?;
    let mut holds = false;
    for alternative in call.string(0)?.split("||") {
        holds |= meets_all(&version, alternative).ok_or(NoValue::NotKnown)?;
    }
    Ok(holds.into())
}

fn meets_all(version: &Version, constraints: &str) -> Option<bool> {
    let (mut rest, mut holds, mut prereleases) = (constraints.trim(), true, Vec::new());
    loop {
        let after_operator = rest.trim_start_matches(['<', '>', '=', '!', '~', '^']);
        let operator = &rest[..rest.len() - after_operator.len()];
        let after_operator = after_operator.trim_start();
        let (bound, next) = after_operator.split_once([',', ' ']).unwrap_or((after_operator, ""));
        let bound = Version::parse(bound)?;
        holds &= meets(version, operator, &bound)?;
        prereleases.push(!bound.prerelease.is_empty());
        rest = next.trim_start();
        if rest.is_empty() {
            break;
        }
    }
    // A prerelease meets only constraints that name one. Helm's releases differ on a mixture.
    match (version.prerelease.is_empty(), prereleases.contains(&true), prereleases.contains(&false))
    {
        (true, ..) | (_, _, false) => Some(holds),
        (_, false, _) => Some(false),
        _ => None,
    }
}

fn meets(version: &Version, operator: &str, bound: &Version) -> Option<bool> {
    let order = version.order(bound);
    let shares = |count: usize| version.numbers[..count] == bound.numbers[..count];
    // `1.2` stands for every `1.2.x`.
    let is_within = if bound.written == 3 { order.is_eq() } else { shares(bound.written) };
    Some(match operator {
        ">=" => order.is_ge(),
        "<" => order.is_lt(),
        _ if bound.numbers[0] == 0 && bound.written < 3 => return None,
        ">" => order.is_gt() && !is_within,
        "<=" => order.is_le() || is_within,
        "" | "=" => order.is_ge() && is_within,
        "!=" if bound.written == 3 && version.prerelease.is_empty() => order.is_ne(),
        "~" if bound.numbers != [0; 3] => order.is_ge() && shares(bound.written.min(2)),
        "^" if bound.numbers[0] > 0 => order.is_ge() && shares(1),
        "^" if bound.numbers[1] > 0 => order.is_ge() && shares(2),
        _ => return None,
    })
}
