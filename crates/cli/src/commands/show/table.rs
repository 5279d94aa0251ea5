//! Tables for a terminal.

use std::io::{self, Write};

use touchpaper::GroupSummary;
use touchpaper_core::one_line;

use crate::output::count;

/// What stands in a cell whose value is not known.
pub(super) const UNKNOWN: &str = "?";

pub(super) fn write_groups(out: &mut dyn Write, groups: &[GroupSummary]) -> io::Result<()> {
    if groups.is_empty() {
        return writeln!(out, "No Bottlerocket node group was found.");
    }
    let headings = ["NAME", "ENVIRONMENT", "LAUNCHER", "VARIANT", "RELEASE", "PLACE", "UNKNOWN"];
    let mut rows = vec![headings.map(str::to_owned).to_vec()];
    for group in groups {
        rows.push(vec![
            group.name().to_owned(),
            group.environment().unwrap_or("-").to_owned(),
            group.launcher().to_owned(),
            group.variant().unwrap_or(UNKNOWN).to_owned(),
            group.os_version().unwrap_or(UNKNOWN).to_owned(),
            group.place().map(place).unwrap_or_default(),
            group.unknown().len().to_string(),
        ]);
    }
    if groups.iter().all(|group| group.environment().is_none()) {
        rows.iter_mut().for_each(|row| drop(row.remove(1)));
    }
    write_rows(out, "", &rows)?;
    writeln!(out, "\n{}. --node NAME shows every value of one.", count(groups.len(), "node group"))
}

pub(super) fn place((file, line): (&str, usize)) -> String {
    format!("{}:{line}", one_line(file))
}

/// Writes `rows` with their columns lined up, each after `indent`.
pub(super) fn write_rows(
    out: &mut dyn Write,
    indent: &str,
    rows: &[Vec<String>],
) -> io::Result<()> {
    let columns = rows.first().map_or(0, Vec::len);
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..columns).filter_map(width).collect();
    for row in rows {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        writeln!(out, "{indent}{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}
