//! A server on a free loopback port.

use std::{net::SocketAddr, time::Duration};

use tempfile::TempDir;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::oneshot,
    task::JoinHandle,
    time,
};
use tokio_rustls::client::TlsStream;
use touchpaper::Compiler;
use touchpaper_webhook::{Error, Server, Webhook};

use super::{
    client::{Client, Identity},
    reviews::{GOOD, class, create},
};

/// Turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Running {
    pub address: SocketAddr,
    pub identity: Identity,
    pub folder: TempDir,
    /// Dropping it stops the server.
    pub stop: Option<oneshot::Sender<()>>,
    pub task: JoinHandle<Result<(), Error>>,
}

pub fn bind(folder: &TempDir, address: SocketAddr) -> Result<Server, Error> {
    let file = |name| folder.path().join(name);
    Server::bind(address, file("tls.crt"), file("tls.key"), Webhook::new(Compiler::new()))
}

pub fn any_port() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

impl Running {
    /// No time-out of its own fires while a test waits.
    pub fn start() -> Self {
        Self::with(|server| server)
    }

    pub fn with(adjust: impl FnOnce(Server) -> Server) -> Self {
        let (identity, folder) = (Identity::generate(), TempDir::new().unwrap());
        identity.write_to(folder.path());
        let server = bind(&folder, any_port()).unwrap();
        let server = adjust(server.request_timeout(PATIENCE * 2).idle_timeout(PATIENCE * 2));
        let (address, (stop, stopped)) = (server.address(), oneshot::channel());
        let task = tokio::spawn(server.run_until(async { stopped.await.unwrap_or_default() }));
        Self { address, identity, folder, stop: Some(stop), task }
    }

    pub async fn client(&self) -> Client {
        self.identity.connect(self.address).await
    }

    /// A connection on which `text` has been sent.
    pub async fn send_raw(&self, text: &str) -> TlsStream<TcpStream> {
        let mut stream = self.identity.handshake(self.address).await.unwrap();
        stream.write_all(text.as_bytes()).await.unwrap();
        stream.flush().await.unwrap();
        stream
    }

    pub async fn assert_serves(&self) {
        let (status, body) = self.client().await.validate(create(&class(GOOD))).await;
        assert!(status == 200 && body.contains(r#""allowed":true"#), "{status} {body}");
    }

    pub async fn await_metric(&self, line: &str) {
        await_metric(&mut self.client().await, line).await;
    }
}

pub async fn await_metric(client: &mut Client, line: &str) {
    let appears = async {
        while !client.get("/metrics").await.1.lines().any(|found| found == line) {
            time::sleep(Duration::from_millis(50)).await;
        }
    };
    time::timeout(PATIENCE, appears).await.expect(line);
}

pub fn post_head(header: &str) -> String {
    format!("POST /validate HTTP/1.1\r\nhost: 127.0.0.1\r\n{header}\r\n\r\n")
}

/// The status of the next response.
pub async fn status(stream: &mut (impl AsyncRead + Unpin)) -> u16 {
    let mut start = *b"HTTP/1.1 000";
    time::timeout(PATIENCE, stream.read_exact(&mut start)).await.unwrap().unwrap();
    str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

/// What arrives until the server closes or resets the connection.
pub async fn until_closed(mut stream: impl AsyncRead + Unpin) -> String {
    let mut bytes = Vec::new();
    let _ = time::timeout(PATIENCE, stream.read_to_end(&mut bytes)).await.expect("it is closed");
    String::from_utf8_lossy(&bytes).into_owned()
}
