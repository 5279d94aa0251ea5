//! Reads TOML a statement at a time, going on after each that fails.

use std::collections::HashMap;

use touchpaper_core::{
    Data, Entry, Fault, HOLE, Source, Sources, Span, Table, Text, Unknown, Value, dotted,
    mentions_secret, rules, shown_path,
};

use super::{
    Complaint, Document, Error, FreeKeys, Place, Version,
    assemble::{Assembler, nest},
    diagnose,
    statement::{self, Statement},
};

struct Recovery<'r, 's> {
    sources: &'r Sources,
    source: Source<'s>,
    free_keys: FreeKeys<'r>,
    document: Document<'s>,
    assembler: Assembler<'s>,
    /// The keys of the current header, or `None` while the current table is not known.
    header: Option<Vec<String>>,
    headers: HashMap<Vec<String>, Span>,
    header_mentions_secret: bool,
    seen_secret: bool,
    /// The previous statement was a secret that failed, so this one may be its remainder.
    in_secret: bool,
}

/// `whole_error` is the parser's verdict on the whole text. It is kept unless a statement explains it.
pub(super) fn read<'s>(
    sources: &Sources,
    source: Source<'s>,
    version: Version,
    free_keys: FreeKeys<'_>,
    whole_error: Option<(usize, Complaint)>,
) -> Document<'s> {
    let mut recovery = Recovery {
        sources,
        source,
        free_keys,
        document: Document::default(),
        assembler: Assembler::default(),
        header: Some(Vec::new()),
        headers: HashMap::new(),
        header_mentions_secret: false,
        seen_secret: false,
        in_secret: false,
    };
    for statement in statement::split(source.text()) {
        recovery.statement(&statement, version);
    }
    let Recovery { mut document, assembler, .. } = recovery;
    document.root = assembler.finish(sources, &mut document.faults);
    let first_fault = document.faults.iter().map(|fault| fault.span().range().start).min();
    if let Some((at, complaint)) = whole_error
        && first_fault.is_none_or(|first| first > line_end(source.text(), at))
    {
        let fault = crate::unreadable(sources, source, at, diagnose::message(&complaint));
        document.faults.push(fault.help(diagnose::whole_help(source.text(), at, &complaint)));
    }
    document
}

fn line_end(text: &str, at: usize) -> usize {
    text.get(at..).and_then(|rest| rest.find('\n')).map_or(text.len(), |length| at + length)
}

impl<'s> Recovery<'_, 's> {
    fn statement(&mut self, statement: &Statement<'_>, version: Version) {
        let template = self.source.is_template();
        if let Some(comment) = statement.text.strip_prefix('#') {
            // This is how a placeholder on a line of its own comes through YAML.
            if template && comment.starts_with(HOLE) {
                self.gap(statement);
            }
            return;
        }
        self.seen_secret |= mentions_secret(statement.text);
        let place = Place { source: self.source, offset: statement.offset };
        match version.read(place, &statement.stand_in(template)) {
            Ok(table) if statement.is_header() => self.open(statement, table),
            Ok(table) => self.assign(statement, table),
            Err(_) if template && statement.has_bare_hole() => {
                if statement.equals.is_none() {
                    return self.gap(statement);
                }
                self.document.unchecked.push(Unknown::placeholder(self.span(statement)));
                self.document.has_gaps = true;
            }
            Err(error) => return self.failed(statement, error),
        }
        self.in_secret = false;
    }

    fn span(&self, statement: &Statement<'_>) -> Span {
        self.source.span(statement.offset..statement.offset + statement.text.len())
    }

    fn gap(&mut self, statement: &Statement<'_>) {
        self.document.unchecked.push(Unknown::placeholder(self.span(statement)));
        self.document.has_gaps = true;
        self.header = None;
    }

    fn open(&mut self, statement: &Statement<'_>, table: Table<'s>) {
        let (keys, value) = unnest(table, statement.key_parts());
        let names: Vec<String> = keys.iter().map(|key| key.as_str().to_owned()).collect();
        let is_list = matches!(value.data(), Data::List(_));
        let span = self.span(statement);
        if !is_list && keys.iter().all(|key| key.known().is_some()) {
            let first = *self.headers.entry(names.clone()).or_insert(span);
            if first != span {
                let name = shown_path(names.iter().map(String::as_str));
                let fault = Fault::new(
                    &rules::DUPLICATE_KEY,
                    span,
                    format!("the table [{name}] is opened twice, which TOML forbids"),
                );
                let help = "move these keys under the first header; `touchpaper merge` joins fragments by structure";
                self.document
                    .faults
                    .push(fault.key(name).related(first, "it is first opened").help(help));
            }
        }
        self.assembler.open(keys, is_list, span);
        self.header_mentions_secret = names.iter().any(|name| mentions_secret(name));
        self.header = Some(names);
    }

    fn assign(&mut self, statement: &Statement<'_>, table: Table<'s>) {
        let Some(header) = &self.header else {
            if self.source.is_template() {
                let reason = "a blank above this line may open another table, so it is not known which setting this is";
                self.document.unchecked.push(Unknown::new(self.span(statement), reason));
            }
            return;
        };
        let (mut keys, value) = unnest(table, statement.key_parts());
        let is_bare = |key: &Text<'_>| key.span().range().len() == key.as_str().len();
        if let Some(slashed) =
            keys.iter().position(|key| is_bare(key) && key.as_str().contains('/'))
        {
            let path: Vec<&str> =
                header.iter().map(String::as_str).chain(keys.iter().map(Text::as_str)).collect();
            let start = (self.free_keys)(&path)
                .and_then(|start| start.checked_sub(header.len()))
                .filter(|start| *start <= slashed);
            let (headed, own) = path.split_at(header.len());
            let home = self.home(headed, own).filter(|_| start == Some(0));
            let (table, parts) = path.split_at(header.len() + start.unwrap_or(0));
            let (joined, table) = (parts.join("."), shown_path(table.iter().copied()));
            let parts = keys.split_off(start.unwrap_or(0));
            let range = parts[0].span().range().start..parts[parts.len() - 1].span().range().end;
            let (span, quoted) = (self.source.span(range), dotted([&*joined]));
            let message = format!(
                "the key `{joined}` needs quotes: a slash is not allowed in a bare TOML key"
            );
            let mut fault =
                Fault::new(&rules::UNQUOTED_KEY, span, message).key(format!("{table}.{quoted}"));
            if start.is_some() && home.is_none() && self.sources.text_at(span) == Some(&joined) {
                fault = fault.replace_with(&quoted);
            }
            let help = home.unwrap_or_else(|| format!("write it as one quoted key: `{quoted}`"));
            self.document.faults.push(fault.help(help));
            keys.push(if self.source.is_template() {
                Text::with_holes(joined, span)
            } else {
                Text::new(joined, span)
            });
        }
        self.assembler.add(nest(keys, value));
    }

    /// Where `keys` belong, if they start with a table that lies beside or above `header`. Quoting
    /// all of them would hide that they followed the wrong header.
    fn home(&self, header: &[&str], keys: &[&str]) -> Option<String> {
        (0..header.len()).find_map(|depth| {
            let path = [&header[..depth], keys].concat();
            let start = (self.free_keys)(&path).filter(|start| *start > depth)?;
            let (table, parts) = path.split_at(start);
            let key = dotted([&*parts.join(".")]);
            Some(format!("`{key}` belongs in [{}]", shown_path(table.iter().copied())))
        })
    }

    fn failed(&mut self, statement: &Statement<'_>, error: Error) {
        self.document.has_gaps = true;
        let header = shown_path(self.header.iter().flatten().map(String::as_str));
        let key = statement.equals.map(|equals| statement.text[..equals].trim());
        let key =
            key.filter(|key| !self.in_secret && !statement.is_header() && diagnose::is_key(key));
        self.in_secret = match key {
            Some(key) => {
                mentions_secret(key) || self.header.is_some() && self.header_mentions_secret
            }
            None => self.seen_secret && !statement.is_header(),
        };
        let end = statement.offset + statement.text.len();
        if self.in_secret {
            let start = statement.equals.filter(|_| key.is_some()).map_or(0, |equals| equals + 1);
            self.sources.conceal(self.source.span(statement.offset + start..end));
        }
        if statement.is_header() {
            self.header = None;
        }
        let (at, complaint) = match error {
            Error::TooDeep(at) => {
                return self.document.faults.push(crate::too_deep(self.source.span(at..at)));
            }
            Error::Syntax(at, complaint) => (at.min(end), complaint),
        };
        let span = self.source.span(at..self.source.text().ceil_char_boundary(at + 1).min(end));
        let mut fault = Fault::new(&rules::SYNTAX_ERROR, span, diagnose::message(&complaint));
        if let Some(key) = key {
            fault = fault.key(if header.is_empty() {
                key.to_owned()
            } else {
                format!("{header}.{key}")
            });
        }
        self.document.faults.push(fault.help(diagnose::help(
            statement,
            key,
            at - statement.offset,
            self.in_secret,
        )));
    }
}

/// Undoes the nesting that a dotted key of `parts` parts has made.
fn unnest(table: Table<'_>, parts: usize) -> (Vec<Text<'_>>, Value<'_>) {
    let (mut keys, mut value) = (Vec::new(), Value::from(table));
    while keys.len() < parts {
        let Some(entry) =
            value.as_table_mut().and_then(|table| std::mem::take(table).into_entries().pop())
        else {
            break;
        };
        let (key, inner) = Entry::into_parts(entry);
        keys.push(key);
        value = inner;
    }
    (keys, value)
}
