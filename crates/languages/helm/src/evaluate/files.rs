//! `.Files`.

use std::rc::Rc;

use touchpaper_core::{Span, Unknown, without_byte_order_mark};
use touchpaper_files::{Unreadable, path};

use super::evaluator::Evaluator;
use crate::{
    chart::glob,
    functions::{Call, NoValue, Outcome},
    text::{Copied, Text},
    value::{FileSet, Hint, Value},
    work::GivenUp,
};

impl Evaluator<'_, '_> {
    pub(super) fn call_on_files(
        &mut self,
        files: &FileSet,
        method: &str,
        call: &Call<'_>,
    ) -> Outcome {
        match method {
            "Get" => Ok(self.content(files, call.string(0)?, call.at)?.into()),
            "GetBytes" => Ok(bytes(self.content(files, call.string(0)?, call.at)?, call.at)),
            "Lines" => {
                let text = self.content(files, call.string(0)?, call.at)?;
                let mut start = 0;
                call.new_strings(text.known().ok_or(NoValue::NotKnown)?.split_terminator('\n').map(
                    |line| {
                        start += line.len() + 1;
                        text.slice(start - line.len() - 1..start - 1)
                    },
                ))
            }
            "Glob" => {
                let matches = matcher(call.string(0)?).ok_or(NoValue::NotKnown)?;
                let mut paths = self.paths(files, call.at)?;
                paths.retain(|path| matches.is_match(path));
                Ok(Value::Files(Rc::new(FileSet { chart: files.chart, paths: Some(paths) })))
            }
            _ => Err(NoValue::NotKnown),
        }
    }

    /// Each file's path and bytes.
    pub(super) fn contents(
        &mut self,
        files: &FileSet,
        at: Span,
    ) -> Result<Vec<(Value, Value)>, GivenUp> {
        let mut contents = Vec::new();
        for path in self.paths(files, at)? {
            contents
                .push((Text::made(&path, at).into(), bytes(self.content(files, &path, at)?, at)));
        }
        Ok(contents)
    }

    fn paths(&self, files: &FileSet, at: Span) -> Result<Vec<String>, GivenUp> {
        let folder = &self.chart.family.members[files.chart].folder;
        let paths = files.paths.as_deref().unwrap_or_else(|| folder.files(self.reader));
        self.work.spend(64 + paths.len(), at)?;
        Ok(paths.to_vec())
    }

    /// A file that the chart lacks is empty.
    fn content(&self, files: &FileSet, path: &str, at: Span) -> Result<Text, GivenUp> {
        let folder = &self.chart.family.members[files.chart].folder;
        let is_left_out =
            |paths: &Vec<String>| paths.binary_search_by(|own| own.as_str().cmp(path)).is_err();
        if !folder.offers(path) || files.paths.as_ref().is_some_and(is_left_out) {
            return Ok(Text::default());
        }
        let source = match self.reader.text(&path::join(&folder.name, path)) {
            Ok(source) => source,
            Err(Unreadable::Missing) => return Ok(Text::default()),
            Err(unreadable) => return Ok(Text::unknown(Unknown::new(at, unreadable.reason()))),
        };
        let length = source.text().len();
        self.work.spend_on_bytes(length, at)?;
        let from = source.span(length - without_byte_order_mark(source.text()).len()..length);
        let copied =
            Copied { from, value: Some(from), is_editable: !self.chart.catalog.shared.files };
        Ok(Text::copied(self.reader.sources(), source, copied))
    }
}

fn bytes(text: Text, at: Span) -> Value {
    let unknown = Unknown::new(at, "these are bytes; pass them through `toString`")
        .computed_from(text.fingerprint());
    Value::Unknown(unknown, Hint::Bytes(text.into()))
}

/// To Helm, `**` is any text, slashes included, wherever it stands.
fn matcher(pattern: &str) -> Option<globset::GlobSet> {
    let spellings = match pattern.split("**").collect::<Vec<_>>()[..] {
        [whole] => vec![whole.to_owned()],
        [before, after] if !before.contains('{') && !after.starts_with('*') => {
            vec![format!("{before}*{after}"), format!("{before}*/**/*{after}")]
        }
        _ => return None,
    };
    let mut set = globset::GlobSetBuilder::new();
    for spelling in spellings {
        set.add(glob(&spelling)?);
    }
    set.build().ok()
}
