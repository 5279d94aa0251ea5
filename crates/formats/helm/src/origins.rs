//! Leads findings in the output of `helm template` back to the chart, by its `# Source:` comments.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use touchpaper_core::{Source, Span};
use touchpaper_files::path;
use touchpaper_fleet::Diagnostics;
use touchpaper_format::{
    Context, Naming,
    recognise::{Syntax, may_hold_user_data},
};
use touchpaper_syntax::yaml;

const COMMENT: &str = "# Source: ";
/// How many folders are looked into for a chart.
const MOST_FOLDERS: usize = 2000;

/// What Helm made of one template, once.
struct Output<'s> {
    /// Such as `nodes/templates/class.yaml`. It starts with the chart's name.
    template: &'s str,
    /// What follows the comment.
    range: Range<usize>,
}

/// Output that has been saved, or given a file's name, is reported under that name.
pub(crate) fn trace<'s>(cx: Context<'s>, piped: Source<'s>, places: &[Span]) -> Diagnostics {
    let mut notes = Diagnostics::default();
    if cx.scope.naming(piped.name()) != Naming::Piped || Syntax::of_name(piped.name()).is_some() {
        return notes;
    }
    let outputs = outputs(piped.text());
    let mut tracer = Tracer { cx, charts: HashMap::new(), copies: HashMap::new() };
    let mut has_copies = false;
    for place in places.iter().copied() {
        let Some(range) = cx.sources.resolve_into(place, piped).map(Span::range) else { continue };
        let next = outputs.partition_point(|output| output.range.end <= range.start);
        let Some(output) = outputs.get(next).filter(|output| output.range.contains(&range.start))
        else {
            continue;
        };
        let written = tracer.written(output, place).unwrap_or_else(|| {
            has_copies = true;
            let start = output.range.start;
            let within = range.start - start..range.end.min(output.range.end) - start;
            tracer.copy(output, piped).span(within)
        });
        cx.sources.attribute(piped.span(range.start..range.start), written);
    }
    if has_copies {
        notes.note("a line that does not stand exactly once in a chart at hand is counted in what Helm made of its template");
    }
    notes
}

/// Helm puts its comment straight after the `---` of each document.
fn outputs(text: &str) -> Vec<Output<'_>> {
    let (mut outputs, mut start, mut is_after_marker) = (Vec::<Output<'_>>::new(), 0, true);
    let mut is_open = false;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        let template = line.strip_prefix(COMMENT).filter(|path| path.contains("/templates/"));
        is_open &= line.trim_end() != "---";
        if let Some(template) = template.filter(|_| is_after_marker) {
            outputs.push(Output { template: template.trim(), range: end..end });
            is_open = true;
        } else if let Some(last) = outputs.last_mut().filter(|_| is_open) {
            last.range.end = end;
        }
        (start, is_after_marker) = (end, line.trim_end() == "---");
    }
    outputs
}

struct Tracer<'s> {
    cx: Context<'s>,
    /// By the start of a template's path, such as `nodes` or `platform/charts/nodes`.
    charts: HashMap<&'s str, Option<Lines<'s>>>,
    /// By the start of the output.
    copies: HashMap<usize, Source<'s>>,
}

impl<'s> Tracer<'s> {
    /// The name of the template's file, and its chart's lines, if that is at hand.
    fn chart(&mut self, output: &Output<'s>) -> Option<(String, &Lines<'s>)> {
        let (chart, template) = output.template.split_once("/templates/")?;
        let lines =
            self.charts.entry(chart).or_insert_with(|| Lines::of(self.cx, chart)).as_ref()?;
        let name = path::join(&lines.folder, &format!("templates/{template}"));
        lines.files.contains_key(name.as_str()).then_some((name, lines))
    }

    /// Where the line of `place` stands, if only once in its template or else in its chart.
    fn written(&mut self, output: &Output<'s>, place: Span) -> Option<Span> {
        // The innermost text, so that a line of TOML is found however Helm quoted it.
        let line = Line::around(self.cx.sources.of(place)?.text(), place.range().start)?;
        let text = self.cx.sources.of(place)?.text();
        let is_repeated = text.len() <= 1 << 16 && text.matches(line.words).count() > 1;
        let (template, chart) = self.chart(output)?;
        let everywhere = chart.places.get(line.words)?;
        let template = *chart.files.get(template.as_str())?;
        let mut in_template = everywhere.iter().filter(|place| template.contains(**place));
        let only = match (&everywhere[..], in_template.next(), in_template.next()) {
            ([only], ..) => *only,
            // Of several copies, the template's own need not be the one at fault.
            (_, Some(only), None) if !is_repeated => *only,
            _ => return None,
        };
        let moved =
            |at: usize| only.range().start + at.saturating_sub(line.start).min(line.words.len());
        Some(only.with_range(moved(place.range().start)..moved(place.range().end)))
    }

    /// The output, under the name of its template.
    fn copy(&mut self, output: &Output<'s>, piped: Source<'s>) -> Source<'s> {
        let name = self.chart(output).map_or(output.template.to_owned(), |(name, _)| name);
        let text = &piped.text()[output.range.clone()];
        *self.copies.entry(output.range.start).or_insert_with(|| self.cx.sources.add(name, text))
    }
}

/// A line without what indenting it, or putting it in a list, would change.
struct Line<'s> {
    words: &'s str,
    start: usize,
}

impl<'s> Line<'s> {
    fn new(line: &'s str, start: usize) -> Self {
        let rest = line.trim_start().trim_start_matches("- ").trim_start();
        Self { words: rest.trim_end(), start: start + line.len() - rest.len() }
    }

    /// `None` for an empty line, or one so long that looking for its ends would be slow.
    fn around(text: &'s str, at: usize) -> Option<Self> {
        const LONGEST: usize = 4096;
        let near = text.floor_char_boundary(at.saturating_sub(LONGEST));
        let start = near + text.get(near..at)?.rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[start..text.floor_char_boundary(at + LONGEST)].lines().next()?;
        Some(Self::new(line, start)).filter(|line| !line.words.is_empty())
    }
}

/// The lines of all the files of a chart.
struct Lines<'s> {
    folder: String,
    /// All of each file, by name.
    files: HashMap<&'s str, Span>,
    /// Where each line stands.
    places: HashMap<&'s str, Vec<Span>>,
}

impl<'s> Lines<'s> {
    /// `path` is a chart's name, and then the folder of a subchart if it is one.
    fn of(cx: Context<'s>, path: &str) -> Option<Self> {
        let (name, subchart) = path.split_once('/').unwrap_or((path, ""));
        let top = find_chart(cx, name)?;
        let folder = path::join(&top, subchart);
        let mut names = BTreeSet::from_iter(files_of_chart(cx, &top));
        names.extend(files_of_chart(cx, &folder));
        let mut lines = Self { folder, files: HashMap::new(), places: HashMap::new() };
        for name in names.iter().filter(|name| may_hold_user_data(name)) {
            let Ok(file) = cx.files.text(name) else { continue };
            lines.files.insert(file.name(), file.whole());
            let mut start = 0;
            for text in file.text().split_inclusive('\n') {
                let line = Line::new(text, start);
                let place = file.span(line.start..line.start + line.words.len());
                lines.places.entry(line.words).or_default().push(place);
                start += text.len();
            }
        }
        Some(lines)
    }
}

fn visible_folders(cx: Context<'_>, folder: &str) -> Vec<String> {
    let mut folders = cx.files.folders_in(folder);
    folders.retain(|name| !path::base_name(name).starts_with('.'));
    folders
}

/// The names of the files at any depth in `chart`, without those of its subcharts.
fn files_of_chart(cx: Context<'_>, chart: &str) -> Vec<String> {
    let (mut names, mut folders, subcharts) =
        (Vec::new(), vec![chart.to_owned()], path::join(chart, "charts"));
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = folders.pop() else { break };
        names.extend(cx.files.files_in(&folder));
        folders
            .extend(visible_folders(cx, &folder).into_iter().filter(|below| *below != subcharts));
    }
    names
}

/// The nearest chart of this name, at or below the current folder, unless two are equally near.
fn find_chart(cx: Context<'_>, name: &str) -> Option<String> {
    let has_name = |folder: &&String| {
        cx.files.text(&path::join(folder, "Chart.yaml")).is_ok_and(|file| {
            let documents = yaml::parse(cx.sources, file).documents;
            documents.first().and_then(|chart| chart.get("name")?.as_str()) == Some(name)
        })
    };
    let (mut level, mut looked_into) = (vec![String::new()], 0);
    while !level.is_empty() && looked_into + level.len() <= MOST_FOLDERS {
        match level.iter().filter(has_name).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Some(only.clone()),
            _ => return None,
        }
        looked_into += level.len();
        level = level.iter().flat_map(|folder| visible_folders(cx, folder)).collect();
    }
    None
}
