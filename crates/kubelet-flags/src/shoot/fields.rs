//! Reads fields typed as `kubectl` sends them, and notes those that the API server would refuse.

use semver::Version;
use touchpaper_core::{Data, Fault, Shown, Table, Value, rules};
use touchpaper_kubernetes::Quantity;
use touchpaper_syntax::yaml;

use crate::{Error, version};

/// A string, and the value at which to report a fault in it.
#[derive(Clone, Copy)]
pub(super) struct Field<'d> {
    pub(super) text: &'d str,
    pub(super) value: &'d Value<'d>,
}

/// Each reader gives nothing for a field that is absent, null or at fault.
#[derive(Default)]
pub(super) struct Fields {
    pub(super) faults: Vec<Fault>,
}

impl Fields {
    pub(super) fn find<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Option<&'d Value<'d>> {
        path.split('.').try_fold(from, |parent, key| {
            self.as_table(parent)?.get(key).filter(|value| !matches!(value.data(), Data::Null))
        })
    }

    pub(super) fn mapping<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Option<&'d Value<'d>> {
        self.find(from, path).filter(|value| self.as_table(value).is_some())
    }

    pub(super) fn list<'d>(&mut self, from: &'d Value<'d>, path: &str) -> &'d [Value<'d>] {
        let found = self.find(from, path);
        found
            .and_then(|list| list.as_list().or_else(|| self.expected(list, "a list")))
            .unwrap_or(&[])
    }

    pub(super) fn mappings<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Vec<&'d Value<'d>> {
        self.list(from, path).iter().filter(|item| self.as_table(item).is_some()).collect()
    }

    pub(super) fn boolean(&mut self, from: &Value<'_>, path: &str) -> Option<bool> {
        let value = self.find(from, path)?;
        match retyped(value) {
            Some(Data::Boolean(boolean)) => Some(boolean),
            _ => self.expected(value, "`true` or `false`, unquoted"),
        }
    }

    /// In canonical form. It may be written as a string or as a number.
    pub(super) fn quantity(&mut self, from: &Value<'_>, path: &str) -> Option<String> {
        let value = self.find(from, path)?;
        let canonical = |text: &str| Quantity::parse(text)?.canonical();
        let quantity = match retyped(value) {
            Some(Data::Integer(number)) => canonical(&number.to_string()),
            Some(Data::Float(number)) => canonical(&number.to_string()),
            _ => value.as_str().and_then(canonical),
        };
        quantity.or_else(|| self.expected(value, "a quantity, such as `80m` or `1Gi`"))
    }

    pub(super) fn text<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Option<Field<'d>> {
        let value = self.find(from, path)?;
        self.as_text(value)
    }

    pub(super) fn required_text<'d>(
        &mut self,
        from: &'d Value<'d>,
        path: &str,
    ) -> Option<Field<'d>> {
        let faults_before = self.faults.len();
        let field = self.text(from, path).filter(|field| !field.text.is_empty());
        if field.is_none() && self.faults.len() == faults_before {
            let fault = Fault::at(&rules::MISSING_VALUE, from, format!("`{path}` is missing"));
            self.faults.push(fault.help("set it, or use the Shoot as Gardener has stored it"));
        }
        field
    }

    pub(super) fn as_text<'d>(&mut self, value: &'d Value<'d>) -> Option<Field<'d>> {
        let text = value.as_str().or_else(|| self.expected(value, "a string"))?;
        let Some(data) = retyped(value) else { return Some(Field { text, value }) };
        let message = format!("this must be a string, but unquoted it is {}", data.type_name());
        let fault = Fault::at(&rules::INVALID_FIELD, value, message);
        self.faults.push(fault.help(format!("quote it: {}", Shown(text))));
        None
    }

    pub(super) fn as_version(&mut self, field: Field<'_>) -> Option<Version> {
        version::parse(field.text).map_err(|error| self.refuse(field.value, error)).ok()
    }

    pub(super) fn refuse(&mut self, value: &Value<'_>, error: Error) {
        self.faults.push(Fault::at(&rules::INVALID_FIELD, value, error.message).help(error.help));
    }

    pub(super) fn expected<T>(&mut self, value: &Value<'_>, expected: &str) -> Option<T> {
        self.faults.push(Fault::at(
            &rules::INVALID_FIELD,
            value,
            format!("this must be {expected}"),
        ));
        None
    }

    fn as_table<'d>(&mut self, value: &'d Value<'d>) -> Option<&'d Table<'d>> {
        value.as_table().or_else(|| self.expected(value, "a mapping"))
    }
}

/// The boolean or number that an unquoted scalar is.
fn retyped(value: &Value<'_>) -> Option<Data<'static>> {
    match value.data() {
        Data::Plain(text) => yaml::typed_1_1(text),
        _ => None,
    }
}
