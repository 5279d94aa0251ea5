//! Touchpaper's language server. It translates between the protocol and a
//! [`Session`](touchpaper::project::Session), and holds no rule of its own.
//!
//! It is an internal part of the `touchpaper` command and makes no promise of its own.

mod actions;
mod buffers;
mod client;
mod diagnostics;
mod lines;
mod messages;
mod params;
mod server;
mod typing;
mod uri;

use std::io::{self, BufRead, Write};

use touchpaper::{Compiler, project::Files};

use messages::Incoming;
use server::{Next, Server};

/// Serves one editor until it says to exit or goes away. Returns whether it asked for a shutdown first.
///
/// # Errors
///
/// If the streams fail.
pub fn serve(
    files: impl Files + 'static,
    compiler: Compiler,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<bool> {
    let mut server = Server::new(files, compiler);
    loop {
        let next = match messages::read(&mut input)? {
            Incoming::Message(message) => server.handle(message),
            Incoming::Unreadable(refusal) => {
                messages::write(&mut output, &refusal)?;
                Next::Read
            }
            Incoming::End => Next::Exit,
        };
        for message in server.take_outgoing() {
            message.write(&mut output)?;
        }
        if next == Next::Exit {
            return Ok(server.was_shut_down());
        }
    }
}
