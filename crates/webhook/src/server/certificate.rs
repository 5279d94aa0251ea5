//! The certificate and key, and their rotation.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use tokio::{sync::watch, task};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use super::metrics::Metrics;
use crate::Error;

/// The files are polled, which works however they are replaced: kubelet swaps a symbolic link.
const POLL: Duration = Duration::from_secs(1);

#[derive(PartialEq)]
struct Pem {
    chain: Vec<u8>,
    key: Vec<u8>,
}

#[derive(Debug)]
struct Files {
    chain: PathBuf,
    key: PathBuf,
}

pub(super) struct Certificate {
    files: Files,
    last_read: Result<Pem, Error>,
    current: watch::Sender<TlsAcceptor>,
}

/// Reloading ends when this is dropped.
pub(super) struct Reloader {
    _alive: mpsc::Sender<()>,
}

impl Certificate {
    pub(super) fn load(chain: PathBuf, key: PathBuf) -> Result<Self, Error> {
        let files = Files { chain, key };
        let pem = files.read()?;
        let current = watch::Sender::new(files.acceptor(&pem)?);
        Ok(Self { files, last_read: Ok(pem), current })
    }

    pub(super) fn keep_fresh(
        mut self,
        metrics: Arc<Metrics>,
    ) -> (watch::Receiver<TlsAcceptor>, Reloader) {
        let (alive, dropped) = mpsc::channel();
        let current = self.current.subscribe();
        task::spawn_blocking(move || {
            while dropped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                self.reload(&metrics);
            }
        });
        (current, Reloader { _alive: alive })
    }

    fn reload(&mut self, metrics: &Metrics) {
        let read = self.files.read();
        if read == self.last_read {
            return;
        }
        let acceptor = read.as_ref().map_err(Error::clone).and_then(|pem| self.files.acceptor(pem));
        self.last_read = read;
        match &acceptor {
            Ok(acceptor) => {
                self.current.send_replace(acceptor.clone());
                tracing::info!("serving a new certificate");
            }
            Err(error) => tracing::warn!("keeping the old certificate: {error}"),
        }
        metrics.set_certificate_broken(acceptor.is_err());
    }
}

impl Files {
    fn read(&self) -> Result<Pem, Error> {
        let read = |path: &Path| {
            fs::read(path)
                .map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))
        };
        Ok(Pem { chain: read(&self.chain)?, key: read(&self.key)? })
    }

    fn acceptor(&self, pem: &Pem) -> Result<TlsAcceptor, Error> {
        let (chain_file, key_file) = (self.chain.display(), self.key.display());
        // The PEM reader's own errors quote the file.
        let chain = CertificateDer::pem_slice_iter(&pem.chain).collect::<Result<Vec<_>, _>>();
        let chain = chain
            .ok()
            .filter(|chain| !chain.is_empty())
            .ok_or_else(|| Error::new(format_args!("{chain_file} is not a PEM certificate")))?;
        let key = PrivateKeyDer::from_pem_slice(&pem.key)
            .map_err(|_| Error::new(format_args!("{key_file} is not a PEM private key")))?;
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far smaller")]
        let provider = Arc::new(ring::default_provider());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|error| {
                Error::new(format_args!("{chain_file} and {key_file} are no usable pair: {error}"))
            })?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config).into())
    }
}

/// Leaves out the key.
impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Certificate").field("files", &self.files).finish_non_exhaustive()
    }
}
