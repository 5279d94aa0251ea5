//! What TOML means, by the reader that a node has.

use toml::{Table, Value};

/// The values of `text`, without empty tables and with every taint as a list.
pub fn meaning(text: &str) -> Result<Table, String> {
    let mut root: Table =
        text.parse().map_err(|error| format!("this is not TOML 1.0: {error}\n{text}"))?;
    prune(&mut root);
    let taints = root.get_mut("settings").and_then(|settings| {
        settings.get_mut("kubernetes")?.get_mut("node-taints")?.as_table_mut()
    });
    for (_, taint) in taints.into_iter().flatten().filter(|(_, taint)| taint.is_str()) {
        *taint = Value::Array(vec![taint.clone()]);
    }
    Ok(root)
}

fn prune(table: &mut Table) {
    table.retain(|_, value| {
        value.as_table_mut().is_none_or(|inner| {
            prune(inner);
            !inner.is_empty()
        })
    });
}
