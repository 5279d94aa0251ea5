//! A Shoot's fields by their dotted paths, and the kinds of value that only Gardener has.

use semver::Version;
use touchpaper_core::{Data, Fault, Sources, Value, rules};
use touchpaper_format::manifest::Fields;
use touchpaper_kubernetes::Quantity;
use touchpaper_syntax::yaml;

use crate::{Error, version};

/// A string, and the value at which to report a fault in it.
#[derive(Clone, Copy)]
pub(super) struct Field<'d> {
    pub(super) text: &'d str,
    pub(super) value: &'d Value<'d>,
}

/// Each method gives nothing for a field that is absent, null or at fault.
pub(super) struct Reader<'s>(Fields<'s>);

impl<'s> Reader<'s> {
    pub(super) fn new(sources: &'s Sources) -> Self {
        Self(Fields::new(sources))
    }

    pub(super) fn finish(self, shoot: &Value<'_>) -> Vec<Fault> {
        self.0.finish("", shoot).faults
    }

    pub(super) fn report(&mut self, fault: Fault) {
        self.0.report(fault);
    }

    fn fault_count(&self) -> usize {
        self.0.diagnostics.faults.len()
    }

    pub(super) fn find<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Option<&'d Value<'d>> {
        let (parent, key) = self.0.descend(from, path);
        parent.get(key)
    }

    pub(super) fn mapping<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Option<&'d Value<'d>> {
        let (parent, key) = self.0.descend(from, path);
        self.0.map(parent, key).0
    }

    pub(super) fn first_text<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Option<Field<'d>> {
        let (parent, key) = self.0.descend(from, path);
        let first = self.0.list(parent, key).first()?;
        self.as_text(key, first)
    }

    pub(super) fn mappings<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Vec<&'d Value<'d>> {
        let (parent, key) = self.0.descend(from, path);
        self.0.maps(parent, key).into_iter().filter_map(|item| item.0).collect()
    }

    pub(super) fn boolean(&mut self, from: &Value<'_>, path: &str) -> Option<bool> {
        let (parent, key) = self.0.descend(from, path);
        self.0.boolean(parent, key).map(|(boolean, _)| boolean)
    }

    /// In canonical form. It may be written as a string or as a number.
    pub(super) fn quantity(&mut self, from: &Value<'_>, path: &str) -> Option<String> {
        let value = self.find(from, path)?;
        let canonical = |text: &str| Quantity::parse(text)?.canonical();
        let number =
            if let Data::Plain(text) = value.data() { yaml::typed_1_1(text) } else { None };
        let quantity = match number {
            Some(Data::Integer(number)) => canonical(&number.to_string()),
            Some(Data::Float(number)) => canonical(&number.to_string()),
            _ => value.as_str().and_then(canonical),
        };
        quantity.or_else(|| self.malformed(value, "a quantity, such as `80m` or `1Gi`"))
    }

    pub(super) fn text<'d>(&mut self, from: &'d Value<'d>, path: &str) -> Option<Field<'d>> {
        let value = self.find(from, path)?;
        self.as_text(path, value)
    }

    pub(super) fn required_text<'d>(
        &mut self,
        from: &'d Value<'d>,
        path: &str,
    ) -> Option<Field<'d>> {
        let faults_before = self.fault_count();
        let field = self.text(from, path).filter(|field| !field.text.is_empty());
        if field.is_none() && self.fault_count() == faults_before {
            let fault = Fault::at(&rules::MISSING_VALUE, from, format!("`{path}` is missing"));
            self.report(fault.help("set it, or use the Shoot as Gardener has stored it"));
        }
        field
    }

    pub(super) fn as_text<'d>(&mut self, name: &str, value: &'d Value<'d>) -> Option<Field<'d>> {
        let faults_before = self.fault_count();
        self.0.as_text(name, value);
        let text = value.as_str().unwrap_or_default();
        (self.fault_count() == faults_before).then_some(Field { text, value })
    }

    pub(super) fn as_version(&mut self, field: Field<'_>) -> Option<Version> {
        version::parse(field.text).map_err(|error| self.refuse(field.value, error)).ok()
    }

    pub(super) fn refuse(&mut self, value: &Value<'_>, error: Error) {
        self.report(Fault::at(&rules::INVALID_FIELD, value, error.message).help(error.help));
    }

    pub(super) fn malformed<T>(&mut self, value: &Value<'_>, wanted: &str) -> Option<T> {
        self.report(Fault::at(&rules::INVALID_FIELD, value, format!("this must be {wanted}")));
        None
    }
}
