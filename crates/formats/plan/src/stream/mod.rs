//! Reads a plan as a stream, and keeps only what bears on nodes.

mod configuration;
mod sieve;
mod state;

use std::io::{BufRead, BufReader, Read};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{error::Category, value::RawValue};
use touchpaper_core::limits;
use touchpaper_fleet::signs;

use crate::{
    model::{Change, Plan, Planned, Role},
    recognise::BYTE_ORDER_MARK,
    unreadable::Unreadable,
};
use configuration::Configuration;
use sieve::{Kept, Sift};
use state::State;

pub(crate) fn read(reader: &mut dyn Read) -> Result<Plan, Unreadable> {
    let mut limited = reader.take(limits::PLAN_BYTES + 1);
    let mut buffered = BufReader::with_capacity(1 << 16, &mut limited);
    if buffered.fill_buf().is_ok_and(|start| start.starts_with(BYTE_ORDER_MARK)) {
        buffered.consume(BYTE_ORDER_MARK.len());
    }
    let parsed = serde_json::from_reader::<_, Document>(buffered);
    if limited.limit() == 0 {
        return Err(Unreadable::TooLarge);
    }
    let document = parsed.map_err(|error| match error.classify() {
        Category::Io | Category::Eof => Unreadable::CutShort,
        _ => Unreadable::Malformed { line: error.line(), column: error.column() },
    })?;
    let plan = document.into_plan();
    if plan.kept_bytes > limits::PLAN_KEPT_BYTES { Err(Unreadable::TooManyNodes) } else { Ok(plan) }
}

#[derive(Deserialize)]
struct Document {
    planned_values: Option<IgnoredAny>,
    resource_changes: Option<Kept<ResourceChange>>,
    deferred_changes: Option<Kept<DeferredChange>>,
    prior_state: Option<State>,
    configuration: Option<Configuration>,
    errored: Option<bool>,
}

impl Document {
    fn into_plan(self) -> Plan {
        let is_errored = self.errored == Some(true);
        let has_changes = self.planned_values.is_some() || self.resource_changes.is_some();
        let mut plan =
            Plan { is_state: !has_changes && !is_errored, is_errored, ..Plan::default() };
        if let Some(Kept { items, bytes }) = self.resource_changes {
            (plan.resources, plan.kept_bytes) = (items, bytes);
        }
        if let Some(Kept { items, bytes }) = self.deferred_changes {
            plan.deferred = items;
            plan.kept_bytes += bytes;
        }
        if let Some(state) = self.prior_state {
            state.list_images(&mut plan.images);
        }
        if let Some(configuration) = self.configuration {
            configuration.root_module.list("", &mut plan.configured);
        }
        plan
    }
}

#[derive(Deserialize)]
struct ResourceChange {
    address: String,
    module_address: Option<String>,
    mode: Option<String>,
    #[serde(rename = "type")]
    type_name: String,
    /// The key of an object that has been replaced, and only awaits its end.
    deposed: Option<String>,
    change: Box<RawValue>,
}

impl Sift for ResourceChange {
    type Wanted = Planned;

    fn sift(self) -> serde_json::Result<Option<(Planned, usize)>> {
        let text = self.change.get();
        let is_wanted = |role: &Role| match role {
            _ if self.mode.as_deref() == Some("data") => false,
            Role::Aws(kind) => self.deposed.is_none() || !kind.is_template(),
            _ if self.deposed.is_some() => false,
            Role::Manifest => signs::contains(text, "karpenter."),
            Role::Chart => signs::mentions_bottlerocket(text) || signs::contains(text, "[settings"),
        };
        let Some(role) = Role::of(&self.type_name).filter(is_wanted) else { return Ok(None) };
        // What is too large to be kept is not parsed either.
        let (mut change, mut size) = (Change::default(), text.len());
        if size <= limits::PLAN_KEPT_BYTES {
            change = serde_json::from_str(text)?;
            size = change.abridge(role);
        }
        let address = match self.deposed {
            Some(key) => format!("{} (deposed object {key})", self.address),
            None => self.address,
        };
        let module = self.module_address.unwrap_or_default();
        size += address.len() + module.len();
        let planned = Planned { address, module, role, change };
        Ok((!planned.is_forgotten()).then_some((planned, size)))
    }
}

#[derive(Deserialize)]
struct DeferredChange {
    resource_change: ResourceChange,
}

impl Sift for DeferredChange {
    type Wanted = String;

    fn sift(self) -> serde_json::Result<Option<(String, usize)>> {
        Ok(self.resource_change.sift()?.map(|(planned, size)| (planned.address, size)))
    }
}
