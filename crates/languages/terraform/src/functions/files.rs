//! The functions that look at files.

use touchpaper_core::{Fingerprint, Span};
use touchpaper_files::{EntryKind, path};

use crate::{
    evaluate::Evaluator,
    value::{Shape, Term, parts},
};

/// What listing one name costs.
const WORK_PER_NAME: usize = 64;

impl<'s> Evaluator<'_, 's> {
    pub(super) fn file_function(
        &mut self,
        name: &str,
        arguments: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        let untracked = || Term::unknown(span, Fingerprint::UNTRACKED);
        Some(match (name, arguments) {
            ("file", [path]) => self.file(path, span),
            ("filebase64", [path]) => {
                let text = self.file(path, span);
                self.operate(Fingerprint::UNTRACKED, |this| this.encode(&text, false, span))
            }
            ("templatefile", [path, variables]) => self.template_file(path, variables, span),
            ("templatestring", [text, variables]) => self.template_string(text, variables, span),
            ("abspath", [path]) => self.absolute_path(path, span),
            ("fileexists", [path]) => self.exists(path, span).unwrap_or_else(untracked),
            ("fileset", [folder, pattern]) => {
                self.file_set(folder, pattern, span).unwrap_or_else(untracked)
            }
            // The rest are hashes.
            (_, [path]) if name.starts_with("file") => {
                let bytes =
                    self.name_at(path).and_then(|name| self.modules.reader().bytes(&name).ok());
                match bytes.filter(|bytes| self.afford(bytes.len() / WORK_PER_NAME)) {
                    Some(bytes) => Term::unknown(span, Fingerprint::of((name, bytes))),
                    None => untracked(),
                }
            }
            _ => return None,
        })
    }

    fn absolute_path(&mut self, path: &Term<'s>, span: Span) -> Term<'s> {
        let Some(relative) = self.constant(path).filter(|path| !path.starts_with('/')) else {
            return path.clone();
        };
        let mut text = vec![self.working_folder(span)];
        let tidied = path::join("", &relative);
        if !tidied.is_empty() {
            text.push(parts::supplied(&format!("/{tidied}"), span));
        }
        self.make(Shape::Text(text), span, Vec::new())
    }

    /// A file that is not there may be made before Terraform runs, so that is only a default.
    fn exists(&mut self, path: &Term<'s>, span: Span) -> Option<Term<'s>> {
        let name = self.name_at(path)?;
        let is_there = self.modules.reader().kind(&name) == Some(EntryKind::File);
        let (known, inputs) = (Term::leaf(Shape::Boolean(is_there), span), self.derived());
        Some(if is_there { known } else { self.guessed(known, inputs, span) })
    }

    fn file_set(&mut self, folder: &Term<'s>, pattern: &Term<'s>, span: Span) -> Option<Term<'s>> {
        let (folder, pattern) = (self.name_at(folder)?, self.constant(pattern)?);
        let pattern = pattern.strip_prefix("./").unwrap_or(&pattern);
        let reader = self.modules.reader();
        if pattern.contains("..") || !reader.is_folder(&folder) {
            return None;
        }
        let matcher = self.pattern(&glob_as_pattern(pattern)?)?;
        let deepest =
            if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() };
        let (mut pending, mut found) = (vec![(folder.clone(), 0)], Vec::new());
        while let Some((inner, depth)) = pending.pop() {
            let names = reader.files_in(&inner);
            if !self.afford((1 + names.len()) * WORK_PER_NAME) {
                return None;
            }
            let relative = names.iter().map(|name| name[folder.len()..].trim_start_matches('/'));
            found.extend(
                relative.filter(|name| matcher.is_match(name)).map(|name| Term::word(name, span)),
            );
            if depth < deepest {
                pending.extend(reader.folders_in(&inner).into_iter().map(|name| (name, depth + 1)));
            }
        }
        let list = self.list(found, span);
        Some(self.set_of(&list, span))
    }
}

/// The regular expression for a pattern of `fileset`, unless it has classes or escapes.
fn glob_as_pattern(glob: &str) -> Option<String> {
    let (mut pattern, mut rest, mut open_braces) = ("^".to_owned(), glob, 0);
    while let Some(first) = rest.chars().next() {
        let is_whole_step = pattern == "^" || pattern.ends_with('/');
        let (piece, length) = match first {
            '*' if is_whole_step && rest.starts_with("**/") => ("(?:.*/)?".to_owned(), 3),
            '*' if is_whole_step && rest == "**" => (".*".to_owned(), 2),
            '*' => ("[^/]*".to_owned(), 1),
            '?' => ("[^/]".to_owned(), 1),
            '{' => ("(?:".to_owned(), 1),
            '}' => (")".to_owned(), 1),
            ',' if open_braces > 0 => ("|".to_owned(), 1),
            '[' | '\\' => return None,
            _ => (regex_lite::escape(&first.to_string()), first.len_utf8()),
        };
        open_braces += i32::from(first == '{') - i32::from(first == '}');
        pattern += &piece;
        rest = &rest[length..];
    }
    Some(pattern + "$")
}
