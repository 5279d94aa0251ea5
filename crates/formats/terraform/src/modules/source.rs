//! Which module a `module` block calls, and which version of it.

use touchpaper_lang_terraform::Instance;

use crate::terms::Arguments;

/// Major, minor and patch. A part that a constraint leaves open is as large as can be.
pub(crate) type ModuleVersion = [u32; 3];

/// One call of a module that is not followed.
pub(crate) struct Call<'c, 's> {
    pub(crate) instance: &'c Instance,
    /// The newest that it allows, or `None` where nothing bounds that.
    pub(crate) version: Option<ModuleVersion>,
    pub(crate) given: Arguments<'s>,
}

/// A module whose node groups are described.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Known {
    Eks(EksPart),
    CloudPosse,
    Autoscaling,
}

/// terraform-aws-modules/eks, or one of its submodules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EksPart {
    Cluster,
    Managed,
    SelfManaged,
    UserData,
}

/// The folder that `source` names within the module `name` of `owner`, in the registry or in Git.
pub(crate) fn folder_in<'s>(source: &'s str, owner: &str, name: &str) -> Option<&'s str> {
    let address = source.split('?').next()?;
    let spellings = [format!("{owner}/{name}/aws"), format!("{owner}/terraform-aws-{name}")];
    let (_, rest) = spellings.iter().find_map(|spelling| address.split_once(spelling))?;
    let rest = rest.trim_start_matches(".git");
    (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_matches('/'))
}

/// Whether `source` is this one of terraform-aws-modules, which is given as `name` or `name/folder`.
pub(crate) fn is_public(source: &str, module: &str) -> bool {
    let (name, folder) = module.split_once('/').unwrap_or((module, ""));
    folder_in(source, "terraform-aws-modules", name) == Some(folder)
}

/// Whether `source` is a public module that is known to start no machine.
pub(crate) fn launches_nothing(source: &str) -> bool {
    let has_name = |name: &&str| folder_in(source, "terraform-aws-modules", name).is_some();
    ["iam", "kms", "security-group", "vpc"].iter().any(has_name)
        || is_public(source, "eks/modules/karpenter")
}

pub(crate) fn identify(call: &Instance) -> (Option<Known>, Option<ModuleVersion>) {
    let source = &call.type_name;
    let known = match folder_in(source, "terraform-aws-modules", "eks") {
        Some("") => Some(Known::Eks(EksPart::Cluster)),
        Some("modules/eks-managed-node-group") => Some(Known::Eks(EksPart::Managed)),
        Some("modules/self-managed-node-group") => Some(Known::Eks(EksPart::SelfManaged)),
        Some("modules/_user_data") => Some(Known::Eks(EksPart::UserData)),
        _ if folder_in(source, "cloudposse", "eks-node-group") == Some("") => {
            Some(Known::CloudPosse)
        }
        _ if folder_in(source, "terraform-aws-modules", "autoscaling") == Some("") => {
            Some(Known::Autoscaling)
        }
        _ => None,
    };
    let tag = source.split(['?', '&']).find_map(|pair| pair.strip_prefix("ref="));
    let constraints = call.version.as_deref().or(tag.map(|tag| tag.trim_start_matches("tags/")));
    (known, constraints.and_then(newest_allowed))
}

/// The newest version that `constraints` allow, if they set any upper bound.
fn newest_allowed(constraints: &str) -> Option<ModuleVersion> {
    constraints.split(',').filter_map(upper_bound).min()
}

fn upper_bound(constraint: &str) -> Option<ModuleVersion> {
    let (operator, number) = constraint.split_at(constraint.find(|c: char| c.is_ascii_digit())?);
    let numbers = number.trim().split('-').next()?.split('.').map(|part| part.parse().ok());
    let numbers: Vec<u32> = numbers.collect::<Option<_>>()?;
    let padded =
        |numbers: &[u32], rest| [0, 1, 2].map(|at| numbers.get(at).copied().unwrap_or(rest));
    match operator.trim_end_matches('v').trim() {
        "" | "=" | "<=" => Some(padded(&numbers, 0)),
        "~>" => Some(padded(&numbers[..numbers.len().max(2) - 1], u32::MAX)),
        "<" => {
            let last = numbers.iter().rposition(|number| *number > 0)?;
            Some(padded(&[&numbers[..last], &[numbers[last] - 1]].concat(), u32::MAX))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_means_the_newest_version_that_it_allows() {
        const ANY: u32 = u32::MAX;
        for (constraints, expected) in [
            ("20.8.5", Some([20, 8, 5])),
            ("v19.21.0", Some([19, 21, 0])),
            ("~> 20.0", Some([20, ANY, ANY])),
            ("~> 20.8.1", Some([20, 8, ANY])),
            (">= 19.0, < 21.0", Some([20, ANY, ANY])),
            (">= 19.0", None),
            ("main", None),
        ] {
            assert_eq!(newest_allowed(constraints), expected, "{constraints}");
        }
    }

    #[test]
    fn a_module_with_a_longer_name_is_another() {
        let folder = |source| folder_in(source, "terraform-aws-modules", "eks");
        assert_eq!(
            folder("github.com/terraform-aws-modules/terraform-aws-eks.git//a?ref=v1"),
            Some("a")
        );
        assert_eq!(folder("terraform-aws-modules/eks/aws"), Some(""));
        assert_eq!(folder("github.com/terraform-aws-modules/terraform-aws-eks-pod-identity"), None);
    }
}
