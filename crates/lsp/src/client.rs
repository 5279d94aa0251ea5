//! What the editor can do.

use serde_json::Value;

#[derive(Default)]
pub(crate) struct Client {
    pub(crate) watches_files: bool,
    pub(crate) takes_action_literals: bool,
    pub(crate) applies_edits: bool,
}

impl Client {
    /// Reads only what matters here, so that no other capability can be refused.
    pub(crate) fn with(capabilities: &Value) -> Self {
        let (workspace, document) = (&capabilities["workspace"], &capabilities["textDocument"]);
        Self {
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            takes_action_literals: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            applies_edits: workspace["applyEdit"] == true,
        }
    }
}
