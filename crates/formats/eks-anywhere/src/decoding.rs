//! An object as upstream decodes it. It matches the names of fields in any case, refuses unknown ones
//! in a Cluster, and drops them from a machine config.

use touchpaper_core::{Data, Entry, Fault, Severity, Table, Value, rules};
use touchpaper_fleet::Diagnostics;
use touchpaper_format::{
    Context,
    manifest::{Field, Fields, Map, Object, Typing, belongs_under},
};

use crate::{provider::Provider, schema};

/// A reader of fields that types them as upstream does.
pub(crate) fn reader(cx: Context<'_>) -> Fields<'_> {
    Fields::with_typing(cx.sources, Typing::Reprinted)
}

/// An object as upstream has it after decoding.
pub(crate) struct Respelled<'d> {
    /// Each known field has its proper capitals. A machine config has lost the others.
    pub(crate) value: Value<'d>,
    /// The unknown fields, to be reported if the object is for Bottlerocket.
    pub(crate) diagnostics: Diagnostics,
}

pub(crate) fn respell<'d>(cx: Context<'_>, object: Object<'d>) -> Respelled<'d> {
    let (mut value, mut fields) = (object.value.borrowed(), Fields::new(cx.sources));
    let drops_unknown = Provider::of_machine(object.kind).is_some();
    let strangers = match object.kind {
        "Cluster" => Strangers::Refused,
        _ if drops_unknown => Strangers::Dropped,
        _ => Strangers::Kept,
    };
    decode(&mut fields, &mut value, schema::of(object.kind), strangers);
    fields.check_placement(&value, schema::of(object.kind));
    let mut diagnostics = fields.finish("", object.value);
    if drops_unknown {
        let faults = diagnostics.faults.into_iter();
        diagnostics.faults = faults.map(|fault| fault.severity(Severity::Warning)).collect();
    }
    Respelled { value, diagnostics }
}

/// What becomes of the fields that a schema does not name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strangers {
    Refused,
    Dropped,
    Kept,
}

fn decode(fields: &mut Fields<'_>, value: &mut Value<'_>, schema: &Field, strangers: Strangers) {
    let names: Vec<_> = schema.inner().map(|(name, _)| name).collect();
    match value.data_mut() {
        Data::Table(table) => correct_capitals(fields, table, &names),
        Data::List(items) => {
            return items.iter_mut().for_each(|item| decode(fields, item, schema, strangers));
        }
        _ => return,
    }
    if strangers != Strangers::Kept {
        let home_of = |name: &str| {
            let mut homes = schema.inner().filter(|(_, inner)| inner.get(name).is_some());
            Some(belongs_under(homes.next().filter(|_| homes.next().is_none())?.0))
        };
        fields.unknown_with_advice(
            Map(Some(&*value)),
            &[&names],
            Some(&rules::UNKNOWN_FIELD),
            home_of,
        );
    }
    let Some(table) = value.as_table_mut() else { return };
    if strangers == Strangers::Dropped {
        table.retain(|entry| entry.name().is_none_or(|name| names.contains(&name)));
    }
    for (name, inner) in schema.inner().filter(|(_, inner)| inner.has_inner()) {
        // Which fields kubelet's may have depends on the provider and the operating system.
        let is_open = [schema::KUBELET_FIELD, "metadata"].contains(&name);
        if let Some(value) = table.get_mut(name) {
            decode(fields, value, inner, if is_open { Strangers::Kept } else { strangers });
        }
    }
}

fn correct_capitals<'d>(fields: &mut Fields<'_>, table: &mut Table<'d>, names: &[&'static str]) {
    let correct = |entry: Entry<'d>| {
        let (key, value) = entry.into_parts();
        match names.iter().find(|name| name.eq_ignore_ascii_case(key.as_str())) {
            Some(name) => Entry::new(key.derive(*name), value),
            None => Entry::new(key, value),
        }
    };
    let entries = std::mem::take(table).into_entries().into_iter().map(correct).collect();
    *table = Table::from_entries(entries, |kept, dropped| {
        let message = format!(
            "`{}` is given twice, since EKS Anywhere ignores capitals",
            kept.key().as_str()
        );
        fields.report(
            Fault::at_key(&rules::SET_TWICE, dropped, message)
                .related(kept.key().span(), "it is also given")
                .help("keep one of the two"),
        );
    });
}
