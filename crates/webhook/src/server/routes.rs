//! What each path answers.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use http_body_util::Full;
use hyper::{
    Method, Request, StatusCode,
    body::{Bytes, Incoming},
    header::{ALLOW, CONTENT_TYPE, HeaderValue},
};
use tokio::{sync::Mutex, task};

use super::{
    body::{Body, BodyReader},
    metrics::{self, Metrics},
    rejection::Rejection,
};
use crate::{Answer, Webhook};

type Response = hyper::Response<Full<Bytes>>;

const TEXT: &str = "text/plain; charset=utf-8";

pub(super) struct Routes {
    pub(super) metrics: Arc<Metrics>,
    webhook: Arc<Webhook>,
    reader: BodyReader,
    /// Large bodies take turns, since parsing one can need a hundred times its size.
    large_turn: Arc<Mutex<()>>,
}

impl Routes {
    pub(super) fn new(webhook: Webhook, body_timeout: Duration) -> Self {
        Self {
            metrics: Arc::new(Metrics::new()),
            webhook: Arc::new(webhook),
            reader: BodyReader::new(body_timeout),
            large_turn: Arc::default(),
        }
    }

    pub(super) async fn respond(&self, request: Request<Incoming>) -> Response {
        let reads = matches!(*request.method(), Method::GET | Method::HEAD);
        match request.uri().path() {
            "/validate" if request.method() == Method::POST => {
                match self.review(request.into_body()).await {
                    Ok(answer) => response(StatusCode::OK, "application/json", answer.to_json()),
                    Err(rejection) => self.reject(&rejection),
                }
            }
            "/validate" => only("POST"),
            "/healthz" | "/readyz" if reads => response(StatusCode::OK, TEXT, "ok\n"),
            "/metrics" if reads => {
                response(StatusCode::OK, metrics::CONTENT_TYPE, self.metrics.to_text())
            }
            "/healthz" | "/readyz" | "/metrics" => only("GET, HEAD"),
            _ => response(StatusCode::NOT_FOUND, TEXT, "reviews go to /validate\n"),
        }
    }

    async fn review(&self, incoming: Incoming) -> Result<Answer, Rejection> {
        let body = self.reader.read(incoming).await?;
        let start = Instant::now();
        // Handing a small review to another thread costs about as much as doing it.
        let answer = if body.is_small() {
            self.webhook.review(&body.bytes).map_err(Rejection::Malformed)?
        } else {
            self.review_aside(body).await?
        };
        self.metrics.count_review(&answer, start.elapsed());
        Ok(answer)
    }

    async fn review_aside(&self, body: Body) -> Result<Answer, Rejection> {
        let (webhook, turn) = (self.webhook.clone(), self.large_turn.clone().lock_owned().await);
        let review = task::spawn_blocking(move || {
            let answer = webhook.review(&body.bytes);
            // The work goes on if the client leaves, so it keeps its memory and turn until here.
            drop((body, turn));
            answer
        });
        review.await.or(Err(Rejection::Internal))?.map_err(Rejection::Malformed)
    }

    fn reject(&self, rejection: &Rejection) -> Response {
        let (status, reason) = rejection.class();
        self.metrics.count_rejection(reason);
        tracing::warn!("rejected a request: {rejection}");
        response(status, TEXT, format!("{rejection}\n"))
    }
}

fn response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn only(methods: &'static str) -> Response {
    let mut response = response(StatusCode::METHOD_NOT_ALLOWED, TEXT, format!("use {methods}\n"));
    response.headers_mut().insert(ALLOW, HeaderValue::from_static(methods));
    response
}
