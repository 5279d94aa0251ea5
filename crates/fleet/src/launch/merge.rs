//! Valid TOML that EKS cannot read when it merges the cluster's details into a managed group's.
//!
//! Its guide also lists arrays of mixed types, which no setting takes in any case.

use touchpaper_core::{Data, Entry, Fault, Rule, Sources, Span, Stage, Table, Text, Value, dotted};

pub(super) static UNMERGEABLE: Rule = Rule::warning(
    "eks-cannot-merge",
    Stage::Delivery,
    "EKS merges the cluster's details into a managed group's user data, and by its guide cannot read this \
     TOML. That holds for a quoted key in a table header, a quote inside a key, and an escaped quote in a \
     value. What `touchpaper render` prints avoids them where TOML allows.",
)
.examples(
    "module \"workers\" {\n  source   = \"terraform-aws-modules/eks/aws//modules/eks-managed-node-group\"\n  \
     ami_type = \"BOTTLEROCKET_x86_64\"\n\n  bootstrap_extra_args = <<-EOT\n    [settings]\n    \
     motd = \"say \\\"hello\\\"\"\n  EOT\n}\n",
    "module \"workers\" {\n  source   = \"terraform-aws-modules/eks/aws//modules/eks-managed-node-group\"\n  \
     ami_type = \"BOTTLEROCKET_x86_64\"\n\n  bootstrap_extra_args = <<-EOT\n    [settings]\n    \
     motd = 'say \"hello\"'\n  EOT\n}\n",
)
.in_file("main.tf");

/// Who spells the TOML.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// It is the user's own text.
    User,
    /// A program that gives each table a header, and puts each string in double quotes.
    Generator,
}

pub(super) fn check(sources: &Sources, writer: Writer, settings: &Table<'_>) -> Vec<Fault> {
    let mut search = Search { sources, writer, path: vec!["settings"], faults: Vec::new() };
    settings.iter().for_each(|entry| search.entry(entry));
    search.faults
}

struct Search<'t> {
    sources: &'t Sources,
    writer: Writer,
    path: Vec<&'t str>,
    faults: Vec<Fault>,
}

impl<'t> Search<'t> {
    fn entry(&mut self, entry: &'t Entry<'t>) {
        let key = entry.key();
        self.path.push(key.as_str());
        if key.as_str().contains('"') {
            self.report(key.span(), "a quote inside a key", "rename the key");
        } else if entry.value().as_table().is_some() && self.is_quoted_in_header(key) {
            let help =
                "leave the quotes out, or write dotted keys under the header of the table above";
            self.report(key.span(), "a quoted key in a table header", help);
        }
        self.value(entry.value());
        self.path.pop();
    }

    fn value(&mut self, value: &'t Value<'t>) {
        match value.data() {
            Data::Table(table) => table.iter().for_each(|entry| self.entry(entry)),
            Data::List(items) => items.iter().for_each(|item| self.value(item)),
            _ if self.has_escaped_quote(value) => {
                let help = "write a literal string, in single quotes";
                self.report(value.span(), "an escaped quote in a value", help);
            }
            _ => {}
        }
    }

    fn is_quoted_in_header(&self, key: &Text<'_>) -> bool {
        if self.writer == Writer::Generator {
            return key.known().is_some_and(|name| dotted([name]) != name);
        }
        let source = self.sources.of(key.span());
        let halves =
            source.and_then(|source| source.text().split_at_checked(key.span().range().start));
        halves.is_some_and(|(before, rest)| {
            let opening = before.chars().rfind(|mark| matches!(mark, '[' | '{' | ',' | '\n'));
            rest.starts_with(['"', '\'']) && opening == Some('[')
        })
    }

    fn has_escaped_quote(&self, value: &Value<'_>) -> bool {
        let is_escaped = |written: &str| written.starts_with('"') && written.contains("\\\"");
        value.as_text().is_some_and(|text| text.as_str().contains('"'))
            && (self.writer == Writer::Generator
                || self.sources.text_at(value.span()).is_some_and(is_escaped))
    }

    fn report(&mut self, span: Span, what: &str, respelling: &str) {
        let (is, help) = match self.writer {
            Writer::User => ("is", respelling),
            Writer::Generator => {
                ("is generated as", "leave out the quote or dot, or use a self-managed group")
            }
        };
        let message =
            format!("this {is} {what}, which EKS cannot read in a managed group's user data");
        let key = dotted(self.path.iter().copied());
        self.faults.push(Fault::new(&UNMERGEABLE, span, message).key(key).help(help));
    }
}
