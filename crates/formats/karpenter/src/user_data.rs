//! What Karpenter makes of `userData` when it decodes it into its own structures.

use touchpaper_core::{Data, Entry, Fault, Release, Severity, Table, Text, Value, dotted};
use touchpaper_fleet::Diagnostics;
use touchpaper_format::Context;

use crate::{
    release::{Change, Karpenter, is_ever_kept, is_only_in_newest, releases_without, upgrade_for},
    rules::{DROPS, REFUSES},
    types,
};

/// What to do instead of setting a key that Karpenter drops, where that is not [`ELSEWHERE`].
const INSTEAD: [(&str, &str); 4] = [
    ("hostname-override", "use `hostname-override-source`, which Karpenter keeps"),
    ("pod-infra-container-image", "remove it: it has done nothing since Bottlerocket 1.21.0"),
    ("provider-id", "remove it: the node works out its own"),
    (
        "reserved-cpus",
        "reserve CPU with `spec.kubelet.systemReserved`, or set this from a bootstrap command with `apiclient set`",
    ),
];
/// The tables of named entries that Karpenter decodes into fixed fields.
const STRUCTURES: [(&[&str], Change<'static>); 4] = [
    (&["bootstrap-commands"], Change::BootstrapCommands),
    (&["kubernetes", "credential-providers"], Change::Keeps("credential-providers")),
    (
        &["kubernetes", "memory-manager-reserved-memory"],
        Change::Keeps("memory-manager-reserved-memory"),
    ),
    (&["kubernetes", "static-pods"], Change::Keeps("static-pods")),
];
const ELSEWHERE: &str =
    "set it from a bootstrap command with `apiclient set`, or use `amiFamily: Custom`";

/// Changes `settings` as Karpenter does, and reports what that loses.
pub(crate) fn filter(
    cx: Context<'_>,
    karpenter: Karpenter,
    release: Release,
    settings: &mut Table<'_>,
) -> Diagnostics {
    let mut filter = Filter { cx, karpenter, diagnostics: Diagnostics::default() };

    settings.retain(|entry| {
        entry.name() != Some("kubernetes") || filter.is_table(&["kubernetes"], entry)
    });
    if let Some(kubernetes) = settings.get_mut("kubernetes").and_then(Value::as_table_mut) {
        filter.fold_case(&["kubernetes"], kubernetes);
    }
    for (path, _) in STRUCTURES.into_iter().filter(|(_, change)| karpenter.has(*change)) {
        filter.drop_unknown_fields(settings, path, path, release);
    }
    if let Some(kubernetes) = settings.get_mut("kubernetes").and_then(Value::as_table_mut) {
        kubernetes.retain(|entry| filter.keeps(entry, release));
        for provider in tables(kubernetes, "credential-providers") {
            invent(provider, "image-patterns", Value::list(None::<Value<'_>>));
        }
        for reservation in tables(kubernetes, "memory-manager-reserved-memory") {
            if invent(reservation, "enabled", false.into()) {
                let (key, message) = (
                    "memory-manager-reserved-memory",
                    "Karpenter adds `enabled = false` to this entry, so no memory is reserved",
                );
                filter.diagnostics.report(
                    Fault::new(&DROPS, reservation.key().span(), message)
                        .key(format!("settings.kubernetes.{key}"))
                        .help("add `enabled = true`")
                        .if_complete(),
                );
            }
        }
    }
    if !karpenter.has(Change::BootstrapCommands) {
        return filter.diagnostics;
    }
    for command in tables(settings, "bootstrap-commands") {
        invent(command, "essential", false.into());
        invent(command, "commands", Value::list(None::<Value<'_>>));
        if command.value().lacks("mode") {
            let key = dotted(["settings", "bootstrap-commands", command.key().as_str(), "mode"]);
            let message = "without `mode`, Karpenter writes `mode = \"\"`, and the node refuses all of its settings";
            filter.diagnostics.report(
                Fault::new(&REFUSES, command.key().span(), message)
                    .key(key)
                    .help("add `mode = \"once\"` or `\"always\"`")
                    .if_complete(),
            );
        }
    }
    filter.diagnostics
}

fn tables<'t, 'd>(parent: &'t mut Table<'d>, key: &str) -> impl Iterator<Item = &'t mut Entry<'d>> {
    parent.get_mut(key).and_then(Value::as_table_mut).into_iter().flat_map(Table::iter_mut)
}

/// Adds the zero value that Go writes for a field that was left out. Returns whether it did.
fn invent<'d>(entry: &mut Entry<'d>, field: &'static str, zero: Value<'d>) -> bool {
    let key = Text::new(field, entry.key().span());
    let lacks = entry.value().lacks(field);
    if let Some(table) = entry.value_mut().as_table_mut().filter(|_| lacks) {
        table.insert(Entry::new(key, zero));
    }
    lacks
}

struct Filter<'c> {
    cx: Context<'c>,
    karpenter: Karpenter,
    diagnostics: Diagnostics,
}

impl Filter<'_> {
    fn report(&mut self, entry: &Entry<'_>, fault: Fault) {
        self.diagnostics.report(fault.key(dotted([
            "settings",
            "kubernetes",
            entry.key().as_str(),
        ])));
    }

    /// An older Karpenter matches a field in any letter case, and writes it back in its own.
    fn fold_case(&self, path: &[&str], table: &mut Table<'_>) {
        if self.karpenter.has(Change::Toml1_1) {
            return;
        }
        let knows = |name: &str| self.cx.registry.knows(&[path, &[name]].concat());
        let unknown = table.iter().filter_map(Entry::name).filter(|name| !knows(name));
        for written in unknown.map(str::to_owned).collect::<Vec<_>>() {
            let name = written.to_ascii_lowercase();
            if knows(&name)
                && table.get(&name).is_none()
                && let Some((key, value)) = table.remove(&written).map(Entry::into_parts)
            {
                table.insert(Entry::new(key.derive(name), value));
            }
        }
    }

    /// Karpenter lays its own values over some tables, so the model would not see what is wrong with them.
    fn is_table(&mut self, path: &[&str], entry: &Entry<'_>) -> bool {
        let data = entry.value().data();
        let is_table = matches!(data, Data::Table(_) | Data::Unknown);
        if !is_table {
            let key = dotted(["settings"].iter().chain(path).copied());
            let message = format!(
                "`{key}` must be a table, not {}, so Karpenter launches nothing",
                data.type_name()
            );
            let help = format!("write its keys under [{key}], with single brackets");
            self.cx.sources.conceal(entry.value().span());
            self.diagnostics
                .report(Fault::new(&REFUSES, entry.key().span(), message).key(key).help(help));
        }
        is_table
    }

    /// Whether `entry` of the table at `path` is a setting. Karpenter drops any other.
    fn is_known(&mut self, path: &[&str], entry: &Entry<'_>, release: Release) -> bool {
        let Some(name) =
            entry.name().filter(|name| !self.cx.registry.knows(&[path, &[name]].concat()))
        else {
            return true;
        };
        if self.cx.registry.may_be_secret(&[path, &[name]].concat()) {
            self.cx.sources.conceal(entry.value().span());
        }
        let guess = self.cx.registry.guess(path, name);
        let is_harmless = path.len() > 1 || release.is_beyond_known();
        let severity =
            if guess.is_none() && is_harmless { Severity::Warning } else { Severity::Error };
        let key =
            touchpaper_core::shown_path(["settings"].iter().chain(path).copied().chain([name]));
        let fault = Fault::new(
            &DROPS,
            entry.key().span(),
            format!("Karpenter drops `{key}`, which is not a known setting"),
        );
        self.diagnostics.report(
            fault
                .key(key)
                .severity(severity)
                .help(guess.map_or("remove it".to_owned(), |guess| guess.help(name))),
        );
        false
    }

    /// `rest` is the part of `path` that lies below `table`.
    fn drop_unknown_fields(
        &mut self,
        table: &mut Table<'_>,
        path: &[&str],
        rest: &[&str],
        release: Release,
    ) {
        if let [key, rest @ ..] = rest {
            let inner = table.get_mut(key).and_then(Value::as_table_mut);
            return inner
                .into_iter()
                .for_each(|inner| self.drop_unknown_fields(inner, path, rest, release));
        }
        for named in table.iter_mut() {
            let name = named.key().as_str().to_owned();
            if let Some(fields) = named.value_mut().as_table_mut() {
                self.fold_case(&[path, &[&name]].concat(), fields);
                fields.retain(|field| self.is_known(&[path, &[&name]].concat(), field, release));
            }
        }
    }

    /// Whether an entry of `settings.kubernetes` survives.
    fn keeps(&mut self, entry: &Entry<'_>, release: Release) -> bool {
        let Some(key) = entry.name() else { return true };
        let value = entry.value();
        let dropped = |why: &str| {
            Fault::new(
                &DROPS,
                entry.key().span(),
                format!("Karpenter drops `settings.kubernetes.{}`{why}", dotted([key])),
            )
        };
        let path = ["kubernetes", key];
        if !self.cx.registry.knows(&path) {
            return self.is_known(&path[..1], entry, release);
        }
        if self.cx.registry.is_table(&path) && !self.is_table(&path, entry) {
            return false;
        }
        if !is_ever_kept(key) {
            let instead = INSTEAD.iter().find(|(name, _)| *name == key);
            let help = instead.map_or(ELSEWHERE, |(_, help)| help);
            self.report(entry, dropped(", so the node joins without it").help(help));
            return false;
        }
        if !self.is_kept_by_release(key, entry) {
            return false;
        }
        let undecodable = types::check(self.cx.sources, key, value);
        if !undecodable.is_empty() {
            undecodable.into_iter().for_each(|fault| self.report(entry, fault));
            return false;
        }
        if key == "node-taints" && !value.is_hollow() {
            let help = "set the taints on the NodePool, in `spec.template.spec.taints`";
            self.report(entry, dropped(" and writes the NodePool's taints instead").help(help));
        }
        key != "node-taints" && !value.items().is_empty() || key == "cluster-dns-ip"
    }

    fn is_kept_by_release(&mut self, key: &str, entry: &Entry<'_>) -> bool {
        let (karpenter, change) = (self.karpenter, Change::Keeps(key));
        let message = format!(
            "{} drops `settings.kubernetes.{key}`, and your release is not given",
            releases_without(change)
        );
        if karpenter.is_assumed_to_have(change) && !is_only_in_newest(change) {
            self.diagnostics.note(message);
        } else if karpenter.is_assumed_to_have(change) {
            let help = format!(
                "{}, and name it as `karpenter-version` in `touchpaper.toml`",
                upgrade_for(change)
            );
            self.report(entry, Fault::new(&DROPS, entry.key().span(), message).help(help));
        } else if !karpenter.has(change) {
            let message = format!(
                "{karpenter} drops `settings.kubernetes.{key}`, so the node joins without it"
            );
            let help = format!(
                "{}, or set it from a bootstrap command with `apiclient set`",
                upgrade_for(change)
            );
            self.report(entry, Fault::new(&DROPS, entry.key().span(), message).help(help));
        }
        karpenter.has(change)
    }
}
