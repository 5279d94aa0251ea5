//! Taints as Kubernetes writes them.

use schemars::JsonSchema;
use serde::Deserialize;
use touchpaper_core::{Block, Settings, Text, Value};

/// What a taint does to pods that do not tolerate it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
#[non_exhaustive]
pub enum Effect {
    /// They are not scheduled on the node.
    NoSchedule,
    /// They are scheduled elsewhere if possible.
    PreferNoSchedule,
    /// They are not scheduled, and those that run are evicted.
    NoExecute,
}

impl Effect {
    pub(crate) const ALL: [Self; 3] = [Self::NoSchedule, Self::PreferNoSchedule, Self::NoExecute];

    /// Its name in Kubernetes.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoSchedule => "NoSchedule",
            Self::PreferNoSchedule => "PreferNoSchedule",
            Self::NoExecute => "NoExecute",
        }
    }

    /// The effect with exactly this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|effect| effect.as_str() == name)
    }
}

impl From<Effect> for Text<'_> {
    fn from(effect: Effect) -> Self {
        effect.as_str().into()
    }
}

/// One taint.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Taint<'a> {
    /// Its key, such as `dedicated` or `example.com/gpu`.
    key: Text<'a>,
    /// Its value, if it has one.
    value: Option<Text<'a>>,
    #[schemars(with = "Effect")]
    effect: Text<'a>,
}

impl<'a> Taint<'a> {
    /// A taint. `value` may be empty. `effect` is an [`Effect`], or text that is checked later.
    pub fn new(
        key: impl Into<Text<'a>>,
        value: impl Into<Text<'a>>,
        effect: impl Into<Text<'a>>,
    ) -> Self {
        Self { key: key.into(), value: Some(value.into()), effect: effect.into() }
    }

    /// `value:Effect`, reported at whichever half is more likely to be wrong.
    fn into_setting(self) -> Value<'a> {
        let value = self.value.unwrap_or_default();
        let suspect =
            if Effect::named(self.effect.as_str()).is_some() { &value } else { &self.effect };
        value
            .join(":", &self.effect)
            .at(suspect.span().or(self.effect.span()).or(self.key.span()))
            .into()
    }
}

/// The taints that the node registers with. Those that share a key keep their order.
///
/// ```
/// use touchpaper_core::Settings;
/// use touchpaper_taints::{Effect, Taint, Taints};
///
/// let mut settings = Settings::default();
/// settings.add(Taints::from([Taint::new("gpu", "", Effect::NoSchedule)]));
/// let (tree, _) = settings.finish();
/// assert_eq!(tree.find("kubernetes.node-taints.gpu").unwrap().items()[0].as_str(), Some(":NoSchedule"));
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Taints<'a>(Vec<Taint<'a>>);

impl<'a> FromIterator<Taint<'a>> for Taints<'a> {
    fn from_iter<I: IntoIterator<Item = Taint<'a>>>(taints: I) -> Self {
        Self(taints.into_iter().collect())
    }
}

impl<'a, const N: usize> From<[Taint<'a>; N]> for Taints<'a> {
    fn from(taints: [Taint<'a>; N]) -> Self {
        Self(taints.into())
    }
}

impl<'a> Block<'a> for Taints<'a> {
    fn expand(mut self, settings: &mut Settings<'a>) {
        self.0.sort_by(|left, right| left.key.as_str().cmp(right.key.as_str()));
        let mut taints = self.0.into_iter().peekable();
        let by_key = std::iter::from_fn(|| {
            let key = taints.peek()?.key.clone();
            let same_key =
                std::iter::from_fn(|| taints.next_if(|taint| taint.key.as_str() == key.as_str()));
            let list = Value::list(same_key.map(Taint::into_setting));
            Some((key, list))
        });
        settings.set_each(crate::PATH, by_key);
    }
}
