//! Values that a node gets only at launch, which neither side can show.

use touchpaper_core::{Data, Entry, Span, Table, Value};
use touchpaper_fleet::{Fact, JudgedGroup, LaunchValue};

/// Much of a kubeadm manifest reaches the node only through this, which a controller writes.
pub(super) fn payload(node: &JudgedGroup) -> Option<LaunchValue> {
    node.missing_facts.contains(&Fact::BootstrapPayload).then(|| Fact::BootstrapPayload.into())
}

/// The settings of `own`, with a stand-in for each value that comes later and that `other` can be held against.
pub(super) fn with_launch_values<'n>(
    own: &'n JudgedGroup,
    other: Option<&JudgedGroup>,
) -> Table<'n> {
    let is_set_by_other = |late: &LaunchValue| {
        let mut keys = late.keys();
        let first = other.zip(keys.next()).and_then(|(other, key)| other.settings.get(key));
        keys.fold(first, |value, key| value?.get(key)).is_some()
    };
    // Beside a format that decides nothing at launch, an absent key is no evidence of a change.
    let both_are_late = other.is_some_and(|other| !other.launch_values.is_empty());
    let late =
        own.launch_values.iter().filter(|late| both_are_late || is_set_by_other(late)).cloned();
    let lacking =
        own.missing_facts.iter().map(|fact| LaunchValue::from(*fact)).filter(is_set_by_other);

    let mut settings = own.settings.borrowed();
    // EKS gives a managed group its labels and taints. Bare user data says nothing of those.
    let registers = |other: &JudgedGroup| {
        other.registered.is_some()
            || ["kubernetes.node-labels", "kubernetes.node-taints"]
                .iter()
                .any(|path| other.settings.find(path).is_some())
    };
    if let Some(outside) = own.registered.as_ref().filter(|_| other.is_none_or(registers)) {
        settings.merge(outside.borrowed(), &mut |_, _, _| ());
    }
    for late in late.chain(lacking) {
        let stand_in = Value::new(Data::Partial(late.reason.clone()), Span::NONE);
        let nested = late.keys().map(str::to_owned).rfold(stand_in, |value, key| {
            Table::from_entries(vec![Entry::new(key, value)], |_, _| ()).into()
        });
        if let Data::Table(nested) = nested.into_data() {
            settings.merge(nested, &mut |_, _, _| ());
        }
    }
    settings
}
