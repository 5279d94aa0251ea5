//! A client of the language server.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub(crate) struct Editor {
    pub(crate) sandbox: Sandbox,
    pub(crate) server: Child,
    replies: BufReader<ChildStdout>,
    /// By file name.
    pub(crate) diagnostics: BTreeMap<String, Vec<Value>>,
    /// The messages that were neither diagnostics nor awaited.
    pub(crate) others: Vec<Value>,
}

impl Editor {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        Self::in_folder(Sandbox::with(files))
    }

    pub(crate) fn in_folder(sandbox: Sandbox) -> Self {
        let literals =
            json!({ "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } });
        let capabilities = json!({ "textDocument": { "codeAction": literals } });
        Self::started(sandbox, "", json!({ "capabilities": capabilities }))
    }

    /// With the folder `root` as its workspace.
    pub(crate) fn started(sandbox: Sandbox, root: &str, mut params: Value) -> Self {
        let mut server = sandbox
            .command("lsp --stdio --clientProcessId=1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor =
            Self { sandbox, server, replies, diagnostics: BTreeMap::new(), others: Vec::new() };
        params["rootUri"] = editor.uri(root).into();
        let response = editor.ask("initialize", params);
        assert!(response["result"]["capabilities"].is_object(), "{response}");
        editor.tell("initialized", json!({}));
        editor
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        format!("file://{}", self.sandbox.path(name).display())
    }

    pub(crate) fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    }

    pub(crate) fn tell(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The response, after taking in any diagnostics that come before it.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }).to_string(),
        );
        loop {
            let mut header = String::new();
            self.replies.read_line(&mut header).unwrap();
            let length: usize = header.trim().rsplit(' ').next().unwrap().parse().unwrap();
            let mut body = vec![0; length + 2];
            self.replies.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message["id"] == 7 && message["method"].is_null() {
                return message;
            }
            if let Some(uri) = message["params"]["uri"].as_str() {
                let name = uri.strip_prefix(&self.uri("")).unwrap().to_owned();
                self.diagnostics
                    .insert(name, message["params"]["diagnostics"].as_array().unwrap().clone());
            } else {
                self.others.push(message);
            }
        }
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        let document =
            json!({ "uri": self.uri(name), "languageId": "", "version": 1, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// In the form of [`Sandbox::findings`].
    pub(crate) fn findings(&mut self) -> Vec<String> {
        self.ask("nothing", Value::Null);
        let brief = |name: &str, one: &Value| {
            format!(
                "{name}:{} {}",
                one["range"]["start"]["line"].as_u64().unwrap() + 1,
                one["code"].as_str().unwrap()
            )
        };
        self.diagnostics
            .iter()
            .flat_map(|(name, all)| all.iter().map(|one| brief(name, one)))
            .collect()
    }

    /// Opens `text` without its `‸`, and asks about that place.
    pub(crate) fn at_caret(&mut self, method: &str, name: &str, text: &str) -> Value {
        let (before, after) = text.split_once('‸').unwrap();
        self.open(name, &[before, after].concat());
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "position": position,
            "range": { "start": position, "end": position },
            "context": { "diagnostics": [] },
        });
        self.ask(&format!("textDocument/{method}"), params)["result"].take()
    }

    pub(crate) fn offers(&mut self, name: &str, text: &str) -> Vec<String> {
        let items = self.at_caret("completion", name, text);
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap().to_owned())
            .collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}
