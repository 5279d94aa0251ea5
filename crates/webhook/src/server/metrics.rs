//! What `/metrics` tells Prometheus. No label's value comes from a request.

use std::time::Duration;

use prometheus_client::{
    encoding::text,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};

use crate::Answer;

pub(super) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

pub(super) struct Metrics {
    reviews: Counters<2>,
    findings: Counters<1>,
    rejections: Counters<1>,
    duration: Histogram,
    broken_certificate: Gauge,
    registry: Registry,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("touchpaper");
        let all = &mut registry;
        let seconds = Histogram::new(exponential_buckets(0.000_025, 4.0, 10));
        Self {
            reviews: add(all, "reviews", "Reviews by kind and outcome", Family::default()),
            findings: add(all, "findings", "Reviews that had each code", Family::default()),
            rejections: add(all, "rejections", "Clients that got no review", Family::default()),
            duration: add(all, "review_duration_seconds", "Time from body to answer", seconds),
            broken_certificate: add(
                all,
                "certificate_broken",
                "1 while the certificate files are unusable and an earlier pair is served",
                Gauge::default(),
            ),
            registry,
        }
    }

    pub(super) fn count_review(&self, answer: &Answer, took: Duration) {
        self.reviews.get_or_create(&[("kind", answer.kind()), ("outcome", answer.outcome())]).inc();
        for code in answer.codes() {
            self.findings.get_or_create(&[("code", code)]).inc();
        }
        self.duration.observe(took.as_secs_f64());
    }

    pub(super) fn count_rejection(&self, reason: &'static str) {
        self.rejections.get_or_create(&[("reason", reason)]).inc();
    }

    pub(super) fn set_certificate_broken(&self, is_broken: bool) {
        self.broken_certificate.set(is_broken.into());
    }

    pub(super) fn to_text(&self) -> String {
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("a String takes every write");
        page
    }
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}
