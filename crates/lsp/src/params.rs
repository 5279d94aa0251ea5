//! The parameters that the server uses, and no others.
//!
//! Those of `lsp_types` refuse a whole message for one value that they do not know, or for a URI
//! with a bare `[` or `é`, and editors send both.

use std::path::PathBuf;

use lsp_types::{Position, Range, TextDocumentContentChangeEvent};
use serde::Deserialize;
use serde_json::Value;

use crate::uri;

#[derive(Deserialize)]
pub(crate) struct Document {
    pub(crate) uri: String,
    pub(crate) version: Option<i32>,
    #[serde(default)]
    pub(crate) text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Opened {
    pub(crate) text_document: Document,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Changed {
    pub(crate) text_document: Document,
    pub(crate) content_changes: Vec<TextDocumentContentChangeEvent>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Place {
    pub(crate) text_document: Document,
    pub(crate) position: Position,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Actions {
    pub(crate) text_document: Document,
    pub(crate) range: Range,
    #[serde(default)]
    pub(crate) context: ActionContext,
}

#[derive(Default, Deserialize)]
pub(crate) struct ActionContext {
    /// The kinds of action that are wanted.
    pub(crate) only: Option<Vec<String>>,
}

/// The folders of the workspace, from the parameters of `initialize`. Some editors send only a root.
pub(crate) fn roots(initialize: &Value) -> Vec<PathBuf> {
    if initialize["workspaceFolders"].is_array() {
        return paths_in(&initialize["workspaceFolders"]);
    }
    let root = initialize["rootUri"].as_str().and_then(uri::to_path);
    root.or_else(|| initialize["rootPath"].as_str().map(PathBuf::from)).into_iter().collect()
}

/// The path of each item of `list` that has the `uri` of a file.
pub(crate) fn paths_in(list: &Value) -> Vec<PathBuf> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(|item| uri::to_path(item["uri"].as_str()?)).collect()
}
