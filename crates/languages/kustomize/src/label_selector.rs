//! Kubernetes' selectors, such as `tier in (web, api), !legacy`.

/// Every requirement must hold.
#[derive(Default)]
pub(crate) struct LabelSelector<'t>(Vec<Requirement<'t>>);

struct Requirement<'t> {
    key: &'t str,
    /// The values that it may have. Without any, it only has to be there.
    values: Vec<&'t str>,
    is_negated: bool,
}

impl<'t> LabelSelector<'t> {
    /// Gives `None` for what we cannot read, such as a comparison of numbers.
    pub(crate) fn parse(text: &'t str) -> Option<Self> {
        if text.trim().is_empty() {
            return Some(Self::default());
        }
        let mut is_in_set = false;
        let parts = text.split(|letter| {
            is_in_set = letter == '(' || is_in_set && letter != ')';
            letter == ',' && !is_in_set
        });
        parts.map(|part| Requirement::parse(part.trim())).collect::<Option<_>>().map(Self)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|requirement| 1 + requirement.values.len()).sum()
    }

    pub(crate) fn matches<'l>(&self, value_of: impl Fn(&str) -> Option<&'l str>) -> bool {
        self.0.iter().all(|Requirement { key, values, is_negated }| {
            let holds =
                value_of(key).is_some_and(|value| values.is_empty() || values.contains(&value));
            holds != *is_negated
        })
    }
}

impl<'t> Requirement<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let (key, values, is_negated) = if let Some((start, set)) = text.split_once('(') {
            let (key, operator) = start.trim_end().rsplit_once(' ')?;
            let is_negated = ["in", "notin"].iter().position(|known| *known == operator)? == 1;
            (key, set.strip_suffix(')')?.split(',').map(str::trim).collect(), is_negated)
        } else if let Some((key, value)) = text.split_once("!=") {
            (key, vec![value.trim()], true)
        } else if let Some((key, value)) = text.split_once('=') {
            (key, vec![value.strip_prefix('=').unwrap_or(value).trim()], false)
        } else {
            (text.strip_prefix('!').unwrap_or(text), Vec::new(), text.starts_with('!'))
        };
        let key = key.trim();
        let is_word = |word: &str| {
            word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte))
        };
        let is_valid = !key.is_empty() && is_word(key) && values.iter().all(|value| is_word(value));
        is_valid.then_some(Self { key, values, is_negated })
    }
}
