//! What a bootstrap container or command means to the boot.

use touchpaper_core::Value;

/// Whether a bootstrap container or command certainly runs. Without a mode it is off.
pub(crate) fn runs_at_boot(entry: &Value<'_>) -> bool {
    matches!(entry.get("mode").and_then(Value::as_str), Some("once" | "always"))
}

pub(crate) fn is_essential(entry: &Value<'_>) -> bool {
    entry.get("essential").and_then(Value::as_bool) == Some(true)
}
