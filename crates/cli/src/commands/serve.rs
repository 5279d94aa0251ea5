//! `touchpaper serve`

use std::{io, net::SocketAddr, path::PathBuf};

use anyhow::Result;
use touchpaper_webhook::{Server, Webhook};

use super::check_update::read_policy;
use crate::{Status, options::TargetOptions};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The IP address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8443")]
    listen: SocketAddr,
    /// The certificate chain, as PEM; a new one is picked up without a restart
    #[arg(long, value_name = "FILE")]
    tls_cert: PathBuf,
    /// The certificate's private key, as PEM
    #[arg(long, value_name = "FILE")]
    tls_key: PathBuf,
    /// Also hold updates to this policy, as check-update does
    #[arg(long, value_name = "NAME|FILE")]
    policy: Option<PathBuf>,
    /// Deny nothing, and give errors as warnings
    #[arg(long)]
    warn_only: bool,
    #[command(flatten)]
    target: TargetOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let mut webhook = Webhook::new(args.target.compiler()).warn_only(args.warn_only);
    if let Some(policy) = &args.policy {
        webhook = webhook.policy(read_policy(policy)?);
    }
    let server = Server::bind(args.listen, args.tls_cert, args.tls_key, webhook)?;
    // Reporting a closed standard error to standard error would panic.
    let log = tracing_subscriber::fmt().with_writer(io::stderr).log_internal_errors(false);
    log.with_target(false).init();
    server.run()?;
    Ok(Status::Fine)
}
