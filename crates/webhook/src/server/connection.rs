//! One client, from its handshake until it leaves, stalls or the server stops.

use std::{
    convert::Infallible,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{net::TcpStream, sync::watch, time};
use tokio_io_timeout::TimeoutStream;
use tokio_rustls::TlsAcceptor;

use super::routes::Routes;

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug)]
pub(super) struct Timeouts {
    pub(super) request: Duration,
    pub(super) idle: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        // Go's client drops an idle connection after 90 seconds. If this side closed first, a
        // review could be lost on the way, and a POST is not retried.
        Self { request: Duration::from_secs(10), idle: Duration::from_secs(100) }
    }
}

pub(super) struct Connection {
    pub(super) routes: Arc<Routes>,
    pub(super) timeouts: Timeouts,
    pub(super) stopping: watch::Receiver<()>,
}

impl Connection {
    pub(super) async fn serve(self, stream: TcpStream, tls: TlsAcceptor) {
        let Self { routes, timeouts, mut stopping } = self;
        // This fails only if the client has gone, which the handshake then notices.
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(timeouts.request));
        let handshake = tokio::select! {
            handshake = time::timeout(timeouts.request, tls.accept(Box::pin(stream))) => handshake,
            _ = stopping.changed() => return,
        };
        let Ok(Ok(stream)) = handshake else {
            return routes.metrics.count_rejection("handshake");
        };

        let has_asked = AtomicBool::new(false);
        let service = service_fn(|request| {
            has_asked.store(true, Relaxed);
            async { Ok::<_, Infallible>(routes.respond(request).await) }
        });
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(timeouts.idle)
                .max_buf_size(BUFFER_BYTES)
                .serve_connection(TokioIo::new(stream), service)
        );
        let never_asks = async {
            time::sleep(timeouts.request).await;
            if has_asked.load(Relaxed) {
                std::future::pending::<()>().await;
            }
        };
        tokio::select! {
            // A request that has arrived is read before a stop is noticed.
            biased;
            _ = &mut connection => {}
            () = never_asks => routes.metrics.count_rejection("timeout"),
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }
}
