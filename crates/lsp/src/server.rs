//! What the server does with each message.

use std::{collections::HashSet, path::PathBuf};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{CodeActionKind, MessageType, ShowMessageParams};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use touchpaper::{
    Compiler,
    project::{Files, Project, ProjectError, Session},
};

use crate::{
    actions::{APPLY_EDIT, FIX_ALL, actions},
    buffers::{Buffers, Document},
    client::Client,
    diagnostics::diagnostics,
    lines::Lines,
    params, typing, uri,
};

/// The files whose findings may have changed.
type Checked = Result<Vec<PathBuf>, ProjectError>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Read,
    Exit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    New,
    Running,
    ShutDown,
}

/// Why a request gets no result.
struct Refusal(ErrorCode, &'static str);

pub(crate) struct Server {
    state: State,
    buffers: Buffers,
    session: Session,
    client: Client,
    /// The folders of the workspace.
    roots: Vec<PathBuf>,
    /// The files for which the editor now shows diagnostics.
    published: HashSet<PathBuf>,
    last_error: Option<String>,
    requests_sent: i32,
    outgoing: Vec<Message>,
}

fn parsed<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params)
        .map_err(|_| Refusal(ErrorCode::InvalidParams, "the parameters are not valid"))
}

impl Server {
    pub(crate) fn new(files: impl Files + 'static, compiler: Compiler) -> Self {
        let buffers = Buffers::new(files);
        Self {
            state: State::New,
            session: Session::new(Project::new(buffers.clone(), compiler), Vec::new()),
            buffers,
            client: Client::default(),
            roots: Vec::new(),
            requests_sent: 0,
            published: HashSet::new(),
            last_error: None,
            outgoing: Vec::new(),
        }
    }

    pub(crate) fn was_shut_down(&self) -> bool {
        self.state == State::ShutDown
    }

    pub(crate) fn take_outgoing(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.outgoing)
    }

    pub(crate) fn handle(&mut self, message: Message) -> Next {
        match message {
            Message::Request(Request { id, method, params }) => {
                let response = match self.answer(&method, params) {
                    Ok(result) => Response::new_ok(id, result),
                    Err(Refusal(code, why)) => Response::new_err(id, code as i32, why.into()),
                };
                self.outgoing.push(response.into());
            }
            Message::Notification(Notification { method, .. }) if method == "exit" => {
                return Next::Exit;
            }
            // A notification that cannot be understood has no answer.
            Message::Notification(Notification { method, params })
                if self.state == State::Running =>
            {
                drop(self.take_notice(&method, params));
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
        Next::Read
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        match (self.state, method) {
            (State::New, "initialize") => Ok(self.initialize(&params)),
            (State::New, _) => {
                Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first"))
            }
            (State::ShutDown, _) | (_, "initialize") => {
                Err(Refusal(ErrorCode::InvalidRequest, "it is too late for this request"))
            }
            (_, "shutdown") => {
                self.state = State::ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/hover" | "textDocument/completion") => {
                let params::Place { text_document, position } = parsed(params)?;
                let Some(path) = uri::to_path(&text_document.uri) else { return Ok(Value::Null) };
                let lines = Lines::new(self.buffers.shown_text(&path));
                Ok(match method {
                    "textDocument/hover" => {
                        json!(typing::hover(&self.session, &path, &lines, position))
                    }
                    _ => json!(typing::completions(&self.session, &path, &lines, position)),
                })
            }
            (_, "textDocument/codeAction") => {
                let asked: params::Actions = parsed(params)?;
                let Some(path) = uri::to_path(&asked.text_document.uri) else {
                    return Ok(Value::Null);
                };
                let offered = actions(&self.session, &self.buffers, &path, &asked).into_iter();
                let offered = offered.filter_map(|action| action.for_client(&self.client));
                Ok(offered.collect())
            }
            (_, "workspace/executeCommand") if params["command"] == APPLY_EDIT => {
                self.request("workspace/applyEdit", json!({ "edit": params["arguments"][0] }));
                Ok(Value::Null)
            }
            _ => Err(Refusal(ErrorCode::MethodNotFound, "this server does not have that method")),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.client = Client::with(&params["capabilities"]);
        self.roots = params::roots(params);
        self.state = State::Running;
        let mut capabilities = json!({
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": 2 },
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": [".", "=", "\""] },
            "codeActionProvider": { "codeActionKinds": [CodeActionKind::QUICKFIX, FIX_ALL] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        if !self.client.takes_action_literals {
            capabilities["codeActionProvider"] = self.client.applies_edits.into();
            capabilities["executeCommandProvider"] = json!({ "commands": [APPLY_EDIT] });
        }
        json!({
            "serverInfo": { "name": "touchpaper", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": capabilities,
        })
    }

    fn take_notice(&mut self, method: &str, params: Value) -> Result<(), Refusal> {
        let checked = match method {
            "initialized" => {
                self.watch_files();
                self.start_anew()
            }
            "textDocument/didOpen" => {
                let opened = parsed::<params::Opened>(params)?.text_document;
                self.edited(opened.uri, opened.version, opened.text)
            }
            "textDocument/didChange" => self.changed(parsed(params)?),
            "textDocument/didClose" => {
                let closed = params["textDocument"]["uri"].as_str().and_then(uri::to_path);
                let Some(path) = closed else { return Ok(()) };
                self.buffers.close(&path);
                self.session.closed(&path)
            }
            "workspace/didChangeWatchedFiles" => {
                self.session.changed(&params::paths_in(&params["changes"]))
            }
            "workspace/didChangeWorkspaceFolders" => {
                let removed = params::paths_in(&params["event"]["removed"]);
                self.roots.retain(|root| !removed.contains(root));
                self.roots.extend(params::paths_in(&params["event"]["added"]));
                self.start_anew()
            }
            _ => return Ok(()),
        };
        self.publish(checked);
        Ok(())
    }

    /// Checks the workspace and the open documents, and forgets all else.
    fn start_anew(&mut self) -> Checked {
        self.session = Session::new(self.session.project().clone(), self.roots.clone());
        let mut paths = self.session.check_all()?;
        for path in self.buffers.open_paths() {
            paths.extend(self.session.edited(&path)?);
        }
        paths.extend(self.published.iter().cloned());
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }

    fn watch_files(&mut self) {
        if self.client.watches_files {
            let registration = json!({
                "id": "files",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": { "watchers": [{ "globPattern": "**/*" }] },
            });
            self.request("client/registerCapability", json!({ "registrations": [registration] }));
        }
    }

    fn changed(&mut self, params: params::Changed) -> Checked {
        let document = params.text_document;
        let Some(path) = uri::to_path(&document.uri) else { return Ok(Vec::new()) };
        let mut text = self.buffers.shown_text(&path).to_string();
        for change in params.content_changes {
            let replaced = change.range.map_or(0..text.len(), |range| {
                let lines = Lines::new(text.as_str().into());
                let start = lines.byte(range.start);
                start..lines.byte(range.end).max(start)
            });
            text.replace_range(replaced, &change.text);
        }
        self.edited(document.uri, document.version, text)
    }

    fn edited(&mut self, uri: String, version: Option<i32>, text: String) -> Checked {
        let Some(path) = uri::to_path(&uri) else { return Ok(Vec::new()) };
        self.buffers.set(path.clone(), Document { uri, version, text: text.into() });
        self.session.edited(&path)
    }

    fn publish(&mut self, checked: Checked) {
        let paths = match checked {
            Ok(paths) => paths,
            Err(error) => return self.complain(error.to_string()),
        };
        self.last_error = None;
        for path in paths {
            let findings = self.session.findings(&path);
            // A file that has never had a finding is not spoken of.
            if findings.is_empty() && !self.published.remove(&path) {
                continue;
            }
            let version = self.buffers.document(&path).and_then(|document| document.version);
            let Some(uri) = self.buffers.uri_of(&path) else { continue };
            let root = self.roots.iter().map(PathBuf::as_path).find(|root| path.starts_with(root));
            let mut params =
                json!({ "uri": uri, "diagnostics": diagnostics(&self.buffers, root, findings) });
            if let Some(version) = version {
                params["version"] = version.into();
            }
            if !findings.is_empty() {
                self.published.insert(path);
            }
            self.notify("textDocument/publishDiagnostics", params);
        }
    }

    /// While `touchpaper.toml` is being typed each key brings a new error, so only the first is shown.
    fn complain(&mut self, message: String) {
        let method =
            if self.last_error.is_none() { "window/showMessage" } else { "window/logMessage" };
        if self.last_error.replace(message.clone()).as_ref() != Some(&message) {
            self.notify(method, ShowMessageParams { typ: MessageType::ERROR, message });
        }
    }

    fn request(&mut self, method: &str, params: Value) {
        self.requests_sent += 1;
        self.outgoing.push(Request::new(self.requests_sent.into(), method.into(), params).into());
    }

    fn notify(&mut self, method: &str, params: impl Serialize) {
        self.outgoing.push(Notification::new(method.into(), params).into());
    }
}
