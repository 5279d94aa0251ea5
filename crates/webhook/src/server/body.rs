//! Reads bodies within limits of size, time and the memory that they share.

use std::{sync::Arc, time::Duration};

use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time,
};

use super::rejection::{MOST_BYTES, Rejection};
use crate::Error;

/// A body up to this size is never refused because of another.
const SMALL_BYTES: usize = 64 << 10;
const SHARED_BYTES: usize = 2 * MOST_BYTES;

pub(super) struct Body {
    pub(super) bytes: Vec<u8>,
    share: Option<OwnedSemaphorePermit>,
}

pub(super) struct BodyReader {
    shared: Arc<Semaphore>,
    timeout: Duration,
}

impl BodyReader {
    pub(super) fn new(timeout: Duration) -> Self {
        Self { shared: Arc::new(Semaphore::new(SHARED_BYTES)), timeout }
    }

    pub(super) async fn read(&self, mut incoming: Incoming) -> Result<Body, Rejection> {
        let body = time::timeout(self.timeout, self.collect(&mut incoming)).await;
        let body = body.map_err(|_| Rejection::Timeout)?;
        if body.is_err() {
            // Closing on a client that is still sending resets it before it can read the refusal.
            let discard = async move { while let Some(Ok(_)) = incoming.frame().await {} };
            tokio::spawn(time::timeout(self.timeout, discard));
        }
        body
    }

    async fn collect(&self, incoming: &mut Incoming) -> Result<Body, Rejection> {
        if incoming.size_hint().lower() > MOST_BYTES as u64 {
            return Err(Rejection::TooLarge);
        }
        let mut body = Body { bytes: Vec::new(), share: None };
        while let Some(frame) = incoming.frame().await {
            let frame =
                frame.map_err(|_| Rejection::Malformed(Error::new("the body broke off")))?;
            let Some(data) = frame.data_ref() else { continue };
            match body.bytes.len() + data.len() {
                size if size > MOST_BYTES => return Err(Rejection::TooLarge),
                size if size > SMALL_BYTES => self.take_share(&mut body, data.len())?,
                _ => {}
            }
            body.bytes.extend_from_slice(data);
        }
        Ok(body)
    }

    /// Only bytes that have arrived count, so a declared length alone holds nothing.
    fn take_share(&self, body: &mut Body, bytes: usize) -> Result<(), Rejection> {
        let bytes = u32::try_from(bytes).map_err(|_| Rejection::TooLarge)?;
        let more = self.shared.clone().try_acquire_many_owned(bytes).or(Err(Rejection::Busy))?;
        match &mut body.share {
            Some(share) => share.merge(more),
            None => body.share = Some(more),
        }
        Ok(())
    }
}
