//! The instance types of a node group, as far as the table knows them.

use touchpaper_core::InstanceType;
use touchpaper_fleet::JudgedGroup;

/// Each type that `group` names, once and in order of name. There are none if any is not known.
pub(crate) fn of(group: &JudgedGroup) -> Vec<InstanceType> {
    let known = group.instance_types.iter().map(|name| InstanceType::named(name.known()?));
    let mut types = known.collect::<Option<Vec<_>>>().unwrap_or_default();
    types.sort_by_key(|one| one.name());
    types.dedup();
    types
}

/// The one of `types`, if there is just one.
pub(crate) fn only(types: &[InstanceType]) -> Option<InstanceType> {
    types.first().copied().filter(|_| types.len() == 1)
}
