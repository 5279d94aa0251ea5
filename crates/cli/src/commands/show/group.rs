//! Every value of one node group, for a terminal.

use std::io::{self, Write};

use touchpaper::{Capacity, GroupDetails, Origin, ShownSetting};

use super::table::{UNKNOWN, place, write_rows};

const PARTS: [(Origin, &str); 4] = [
    (Origin::UserData, "From the user data"),
    (Origin::Launcher, "From the launcher"),
    (Origin::Computed, "Worked out by the node"),
    (Origin::Default, "Defaults"),
];

pub(super) fn write_each(out: &mut dyn Write, groups: &[GroupDetails]) -> io::Result<()> {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        write_heading(out, group)?;
        write_capacities(out, group.capacities())?;
        for (origin, title) in PARTS {
            write_part(out, group, origin, title)?;
        }
    }
    Ok(())
}

fn write_heading(out: &mut dyn Write, group: &GroupDetails) -> io::Result<()> {
    let summary = group.summary();
    writeln!(out, "{}", summary.name())?;
    let release = match summary.os_version() {
        Some(release) => release.to_owned(),
        None => format!("not known; shown for {}", summary.release_in_effect()),
    };
    let variant = summary.variant().unwrap_or("not known; --variant adds the defaults of one");
    let facts = [
        ("environment", summary.environment().map(str::to_owned)),
        ("place", summary.place().map(place)),
        ("launcher", Some(summary.launcher().to_owned())),
        ("variant", Some(variant.to_owned())),
        ("release", Some(release)),
    ];
    let known = facts.into_iter().filter_map(|(label, fact)| Some(vec![label.to_owned(), fact?]));
    let unknown = summary.unknown().iter().map(|one| vec!["unknown".to_owned(), one.to_string()]);
    write_rows(out, "  ", &known.chain(unknown).collect::<Vec<_>>())
}

fn write_capacities(out: &mut dyn Write, capacities: &[Capacity]) -> io::Result<()> {
    if capacities.is_empty() {
        return Ok(());
    }
    let headings = ["INSTANCE TYPE", "PODS", "ALLOCATABLE CPU", "MEMORY WITHHELD"];
    let mut rows = vec![headings.map(str::to_owned).to_vec()];
    for capacity in capacities {
        let amount = |number: Option<u128>, unit| {
            number.map_or(UNKNOWN.to_owned(), |number| format!("{number}{unit}"))
        };
        let (cpu, memory) =
            (capacity.allocatable().cpu_m(), capacity.allocatable().memory_withheld_mi());
        let remark =
            if capacity.reserves_no_memory() { "; none is reserved for kubelet" } else { "" };
        rows.push(vec![
            capacity.name().to_owned(),
            match (capacity.max_pods(), capacity.pods_by_addresses()) {
                (Some(pods), _) => pods.to_string(),
                (None, Some(pods)) => format!("{UNKNOWN} (addresses for {pods})"),
                (None, None) => UNKNOWN.to_owned(),
            },
            format!("{} of {}m", amount(cpu, "m"), capacity.vcpus() * 1000),
            format!("{} of {}Mi{remark}", amount(memory, "Mi"), capacity.memory_mi()),
        ]);
    }
    writeln!(out)?;
    write_rows(out, "  ", &rows)
}

fn write_part(
    out: &mut dyn Write,
    group: &GroupDetails,
    origin: Origin,
    title: &str,
) -> io::Result<()> {
    let settings: Vec<_> = group.settings().iter().filter(|one| one.origin() == origin).collect();
    if settings.is_empty() {
        return Ok(());
    }
    if settings.iter().any(|setting| setting.is_assumed()) {
        let release = group.summary().release_in_effect();
        writeln!(out, "\n{title} (assumed: the sources of {release} were not read)")?;
    } else {
        writeln!(out, "\n{title}")?;
    }
    settings.into_iter().try_for_each(|setting| writeln!(out, "  {}", line(setting)))
}

fn line(setting: &ShownSetting) -> String {
    let (value, remark) = match (setting.value(), setting.unknown()) {
        (Some(value), _) => (value, None),
        (None, Some(reason)) => (UNKNOWN.to_owned(), Some(reason)),
        (None, None) if setting.is_secret() => ("(secret)".to_owned(), None),
        (None, None) => ("(none)".to_owned(), Some("other settings drop the default")),
    };
    let source = match (setting.origin(), setting.detail()) {
        (Origin::Default, Some("the image")) => None,
        (Origin::Default, Some(owner)) => Some(format!("{owner}'s own")),
        (_, Some(formula)) => Some(formula.to_owned()),
        (_, None) => setting.place().map(place),
    };
    let comment: Vec<&str> = source.as_deref().into_iter().chain(remark).collect();
    let sign = if comment.is_empty() { "" } else { "  # " };
    format!("{} = {value}{sign}{}", setting.key(), comment.join(": "))
}
