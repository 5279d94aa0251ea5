//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use touchpaper::{Finding, NotChecked};

pub(super) fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        write!(out, "::{} ", finding.severity())?;
        if let Some(place) = finding.location() {
            let file = escape_property(place.file());
            write!(out, "file={file},line={},col={},", place.line(), place.column())?;
            write!(out, "endLine={},", place.end_line())?;
            // GitHub takes an end column only within one line.
            if place.end_line() == place.line() {
                write!(out, "endColumn={},", place.end_column())?;
            }
        }
        writeln!(out, "title={}::{}", finding.code(), escape(&finding.full_message()))?;
    }
    Ok(())
}

pub(super) fn write_not_checked(out: &mut dyn Write, places: &[NotChecked]) -> io::Result<()> {
    for place in places {
        let (file, line) = (escape_property(place.file()), place.line());
        writeln!(
            out,
            "::notice file={file},line={line},title=not checked::{}",
            escape(place.reason())
        )?;
    }
    Ok(())
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}

fn escape(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    touchpaper_core::one_line(&escaped).into_owned()
}
