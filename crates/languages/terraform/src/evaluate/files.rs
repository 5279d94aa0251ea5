//! The files and templates that a module reads.

use std::{collections::HashSet, rc::Rc};

use touchpaper_core::{
    Fault, Fingerprint, HOLE, Source, Span, Unknown, closest, rules::MISSING_VALUE,
};
use touchpaper_files::Unreadable;
use touchpaper_syntax::{
    hcl::{self, Segment},
    template::{self, Part},
};

use super::{
    evaluator::Evaluator,
    record::{ComputedPath, FileUse},
    state::Scope,
};
use crate::{
    code::paths::beside,
    value::{Node, Object, Shape, Term},
};

const COMPUTED_PATH: &str = "this file's path is known only when Terraform runs, so it is not read";
const INVALID_TEMPLATE: &str = "this template is not valid, so its text is not known";
const WORKING_FOLDER: &str = "path.cwd";

impl<'s> Evaluator<'_, 's> {
    /// The absolute path of the root's folder. It is unknown, but a file can be found from it.
    pub(crate) fn working_folder(&self, span: Span) -> Part<'s> {
        self.hole(&Term::unknown(span, Fingerprint::of(WORKING_FOLDER)), span)
    }

    /// A path as it is written from the root's folder, with a [`HOLE`] for what is not known.
    pub(super) fn written_path(&mut self, path: &Term<'s>) -> Option<String> {
        let parts = path.as_parts().filter(|_| self.afford(path.size))?;
        if let [Part::Hole(first), rest @ ..] = parts
            && let [start] = self.sources.unknowns_in(*first)[..]
            && start.fingerprint() == Fingerprint::of(WORKING_FOLDER)
        {
            return Some(format!(".{}", template::outline(rest)));
        }
        Some(template::outline(parts))
    }

    /// The name of what `path` leads to. Terraform runs in the root's folder, so paths start there.
    pub(crate) fn name_at(&mut self, path: &Term<'s>) -> Option<String> {
        let written = self.written_path(path).filter(|path| !path.contains([HOLE, '\n']))?;
        beside(&self.calls[0].module.folder, &written)
    }

    /// What `file` gives for `path`, in a call at `span`.
    pub fn file(&mut self, path: &Term<'s>, span: Span) -> Term<'s> {
        self.read(path, span, &mut |this, file| {
            if let Some(used) = this.record.files.get_mut(file.name()) {
                used.is_verbatim = true;
            }
            let length = file.text().len();
            let whole = (length > 0).then(|| Part::verbatim(file, 0..length));
            this.whole(Node::new(Shape::Text(Vec::from_iter(whole)), span, Vec::new()))
        })
    }

    /// What `templatefile` gives, in a call at `span`.
    pub fn template_file(&mut self, path: &Term<'s>, variables: &Term<'s>, span: Span) -> Term<'s> {
        self.note_computed(path);
        self.read(path, span, &mut |this, file| match this.parsed(file) {
            Some(segments) => this.fill(file, &segments, variables, span),
            None => Term::untracked(span, INVALID_TEMPLATE),
        })
    }

    /// The text of a template of which no variable is known.
    ///
    /// # Errors
    ///
    /// If it is not a valid template.
    pub fn open_template(&mut self, file: Source<'s>) -> Result<Term<'s>, Box<Fault>> {
        let segments = hcl::parse_template(self.sources, file)?;
        self.allow_for(file.text().len());
        let names = vec![Rc::new(Object::open(Fingerprint::of("variables of a template")))];
        let scope = Scope { names, is_template: true, ..Scope::default() };
        let node = self.in_scope(scope, |this| this.join_segments(&segments, file.whole()));
        Ok(self.admit(node))
    }

    /// A path that is partly unknown cannot be read, but says which files may be templates.
    fn note_computed(&mut self, path: &Term<'s>) {
        let written = self.written_path(path).unwrap_or_default();
        if let (Some((start, _)), Some((_, end))) =
            (written.split_once(HOLE), written.rsplit_once(HOLE))
        {
            let root = &self.calls[0].module.folder;
            let folder = start.rsplit_once('/').and_then(|(folder, _)| beside(root, folder));
            let ending = end.rsplit("..").next().unwrap_or(end).to_owned();
            self.record
                .computed_paths
                .push(ComputedPath { folder: folder.unwrap_or_default(), ending });
        }
    }

    /// What `templatestring` gives: `text` is read once more, now as a template.
    pub fn template_string(
        &mut self,
        text: &Term<'s>,
        variables: &Term<'s>,
        span: Span,
    ) -> Term<'s> {
        let inputs = self.inputs("templatestring", [text, variables]);
        self.operate(inputs, |this| {
            this.map(text, span, &mut |this, text| {
                let Some((source, segments)) = this.reread(text) else {
                    this.lose(text);
                    return this.unknown(span);
                };
                text.claim();
                this.fill(source, &segments, variables, span)
            })
        })
    }

    fn reread(&mut self, text: &Term<'s>) -> Option<(Source<'s>, Vec<Segment<'s>>)> {
        self.constant(text)?;
        let source = template::render(self.sources, text.as_parts()?, false).each.pop()?.source;
        Some((source, hcl::parse_template(self.sources, source).ok()?))
    }

    fn fill(
        &mut self,
        template: Source<'s>,
        segments: &[Segment<'s>],
        variables: &Term<'s>,
        span: Span,
    ) -> Term<'s> {
        let variables = self.merge(std::slice::from_ref(variables), span);
        if !variables.is_open() && self.afford(template.text().len()) {
            self.check_variables(template, segments, &variables, span);
        }
        let loops = self.scope.loops.clone();
        let names = vec![Rc::new(variables)];
        let scope = Scope { names, loops, is_template: true, ..Scope::default() };
        self.in_scope(scope, |this| this.template(segments, span))
    }

    /// Terraform refuses a template that names a variable which it is not given, in any branch.
    fn check_variables(
        &mut self,
        template: Source<'s>,
        segments: &[Segment<'s>],
        variables: &Object<'s>,
        call: Span,
    ) {
        let mut seen = HashSet::new();
        for (name, place) in hcl::free_variables(segments) {
            if variables.fields.contains_key(name) || !seen.insert(name) {
                continue;
            }
            self.scope.has_failed = true;
            if self.scope.has_fallback {
                return;
            }
            let help = match closest(name, variables.fields.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("pass `{name}` in that call, or write `$${{` for a literal `${{`"),
            };
            let message =
                format!("Terraform refuses this template, since it is not given `{name}`");
            let fault = Fault::new(&MISSING_VALUE, place, message).key(name).help(help);
            self.record.broken_templates.push((template, fault.related(call, "it is filled in")));
        }
    }

    fn parsed(&mut self, file: Source<'s>) -> Option<Rc<[Segment<'s>]>> {
        let parse = || match hcl::parse_template(self.sources, file) {
            Ok(segments) => Some(segments.into()),
            Err(fault) => {
                self.record.broken_templates.push((file, *fault));
                None
            }
        };
        self.templates.entry(file.whole()).or_insert_with(parse).clone()
    }

    /// Gives `use_file` each file that `path` may name.
    fn read(
        &mut self,
        path: &Term<'s>,
        span: Span,
        use_file: &mut dyn FnMut(&mut Self, Source<'s>) -> Term<'s>,
    ) -> Term<'s> {
        // A path says nothing of the text of a file that is not read.
        self.operate(Fingerprint::UNTRACKED, |this| {
            let path = this.map(path, span, &mut |this, path| this.branched(path));
            this.map(&path, span, &mut |this, path| match this.open(path, span) {
                Ok(file) => use_file(this, file),
                Err(reason) => Term::untracked(span, reason),
            })
        })
    }

    /// The file at `path`, or why it is not read. No fix edits a file that several calls use.
    fn open(&mut self, path: &Term<'s>, call: Span) -> Result<Source<'s>, &'static str> {
        let written = path.constant();
        let file = match self.name_at(path) {
            Some(name) => self.modules.reader().text(&name),
            None if written.is_some() => Err(Unreadable::OutOfReach),
            None => {
                self.note_workspace_files(path);
                return Err(COMPUTED_PATH);
            }
        };
        let file = file.map_err(|why| {
            self.record
                .unread_files
                .push((written.unwrap_or_default(), Unknown::new(call, why.reason())));
            why.reason()
        })?;
        let caller = self.here().caller.as_ref().map(|caller| caller.span);
        match self.record.files.get(file.name()) {
            Some(used) if (used.call, used.caller) != (call, caller) => {
                self.sources.pin(file.whole())
            }
            Some(_) => {}
            None => {
                self.allow_for(file.text().len());
                let used = FileUse { source: file, call, caller, is_verbatim: false };
                self.record.files.insert(file.name().to_owned(), used);
            }
        }
        Ok(file)
    }

    /// Text with one conditional inside it, as a choice between two texts.
    fn branched(&mut self, path: &Term<'s>) -> Term<'s> {
        let parts = path.as_parts().filter(|_| self.afford(path.size)).unwrap_or_default();
        let conditional = parts.iter().enumerate().find_map(|(at, part)| match part {
            Part::If(test, then, otherwise) => Some((at, test, [then, otherwise])),
            _ => None,
        });
        let Some((at, test, sides)) = conditional else { return path.clone() };
        let sides = sides.map(|side| {
            let text = Shape::Text([&parts[..at], side, &parts[at + 1..]].concat());
            self.descend(path.span, |this| this.branched(&Term::leaf(text, path.span)))
        });
        self.either(test.clone(), sides, path.span)
    }
}
