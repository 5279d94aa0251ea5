//! Reads messages. `lsp_server`'s own reader gives up at the first bad one, and allocates whatever
//! length a header claims.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) enum Incoming {
    Message(Message),
    /// The response that says so.
    Unreadable(Value),
    End,
}

pub(crate) fn read(input: &mut impl BufRead) -> io::Result<Incoming> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(Incoming::End);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // Whatever a bad message has left over stands before the next header.
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse::<u64>().ok(),
            (None, Some(length)) if line.trim().is_empty() => {
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body)?;
                return Ok(parse(&mut body));
            }
            (None, _) => {}
        }
    }
}

fn parse(body: &mut [u8]) -> Incoming {
    let refusal = |id: &Value, code: ErrorCode, message: &str| {
        let error = json!({ "code": code as i32, "message": message });
        Incoming::Unreadable(json!({ "jsonrpc": "2.0", "id": id, "error": error }))
    };
    replace_lone_surrogates(body);
    let Ok(json) = serde_json::from_str::<Value>(&String::from_utf8_lossy(body)) else {
        return refusal(&Value::Null, ErrorCode::ParseError, "the message is not JSON");
    };
    let id = json["id"].clone();
    match Message::deserialize(json) {
        Ok(message) => Incoming::Message(message),
        Err(_) => refusal(&id, ErrorCode::InvalidRequest, "the message is not a request"),
    }
}

/// An editor's text may hold half of a pair, and a Rust string may not. U+FFFD is as long in UTF-16,
/// so positions stay right.
fn replace_lone_surrogates(json: &mut [u8]) {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        if json[at] != b'\\' {
            at += 1;
            continue;
        }
        at += match (unit_at(json, at), unit_at(json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ => 2,
        };
    }
}

/// Writes a message for which `lsp_server` has no type, such as a response with no id.
pub(crate) fn write(output: &mut impl Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
