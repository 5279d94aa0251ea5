//! Whether a value is a secret, also under a key that is not declared.

use crate::{
    Guess, Inline, Registry, Secrecy, Setting, Value, mentions_secret, model::Branch,
    report::has_userinfo,
};

impl Setting {
    /// The items of `value` that its declaration [takes for secrets](Self::secret_if).
    pub(super) fn secret_items_of<'v>(
        &self,
        value: &'v Value<'v>,
    ) -> impl Iterator<Item = &'v Value<'v>> + use<'v> {
        let may_hold_one = self.secret_items;
        let items = if may_hold_one.is_some() { value.items() } else { &[] };
        items.iter().filter(move |item| may_hold_one.is_some_and(|is_so| is_so(item)))
    }
}

impl Registry {
    /// Whether `value` must not be shown, where it stands at `keys`, which leave out `settings`.
    pub fn is_secret(&self, keys: &[&str], value: &Value<'_>) -> bool {
        let text = || Inline(value).to_string();
        let Some(setting) = self.setting(keys) else {
            return keys.iter().any(|key| mentions_secret(key))
                || mentions_secret(&text())
                || has_userinfo(&text())
                || self.may_be_secret(keys);
        };
        // The tables of a list have declarations of their own.
        let is_secret_field = |field: &crate::Entry<'_>| {
            self.is_secret(&[keys, &[field.key.as_str()]].concat(), &field.value)
        };
        let items = value.as_list().unwrap_or_default();
        match setting.secrecy {
            Secrecy::Secret => true,
            Secrecy::IfCredentials => text().contains('@'),
            Secrecy::Public => {
                setting.secret_items_of(value).next().is_some()
                    || items.iter().flat_map(Value::entries).any(is_secret_field)
            }
        }
    }

    /// Whether the value at `keys`, which leave out `settings`, is or may be meant as a secret.
    #[doc(hidden)]
    pub fn may_be_secret(&self, keys: &[&str]) -> bool {
        let mut branch = &self.root;
        for key in keys {
            let table = branch.item.as_deref().unwrap_or(branch);
            match table.follow(key) {
                Some(inner) => branch = inner,
                None => {
                    return self.may_hide_secret(table, key, self.guess_in(table, key).as_ref());
                }
            }
        }
        branch.holds_secret
    }

    /// Whether a secret may stand under `key`, which `table` does not declare.
    pub(super) fn may_hide_secret(&self, table: &Branch, key: &str, guess: Option<&Guess>) -> bool {
        if let Some(Guess::Misspelt(meant)) = guess {
            return table.child(meant).is_some_and(|meant| meant.holds_secret);
        }
        let is_secret = |branch: &Branch| branch.setting.is_some() && branch.holds_secret;
        table.fixed.iter().any(|(_, child)| is_secret(child))
            || mentions_secret(key)
            || matches!(guess, Some(Guess::Misplaced(_))) && self.is_secret_elsewhere(key)
    }

    /// Whether some table has a secret setting named `key`.
    pub(super) fn is_secret_elsewhere(&self, key: &str) -> bool {
        self.settings().any(|(_, setting)| {
            setting.secrecy != Secrecy::Public && setting.path.rsplit('.').next() == Some(key)
        })
    }
}
