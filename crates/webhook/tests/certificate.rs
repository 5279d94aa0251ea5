//! Loading and rotating the certificate.

mod support;

use std::fs;

use support::{client::Identity, running::*};
use tempfile::TempDir;

#[tokio::test]
async fn a_new_certificate_is_served_unless_it_is_broken() {
    let mut server = Running::start();
    let mut from_before = server.client().await;
    let file = server.folder.path().join("tls.crt");
    let another_keys = Identity::generate().certificate;
    for broken in [Some("garbage"), Some(&another_keys), None] {
        broken.map_or_else(|| fs::remove_file(&file), |text| fs::write(&file, text)).unwrap();
        server.await_metric("touchpaper_certificate_broken 1").await;
        server.assert_serves().await;

        let next = Identity::generate();
        let mut watching = server.client().await;
        next.write_to(server.folder.path());
        await_metric(&mut watching, "touchpaper_certificate_broken 0").await;
        assert!(server.identity.handshake(server.address).await.is_err());
        server.identity = next;
        server.assert_serves().await;
    }
    assert_eq!(from_before.get("/healthz").await.0, 200);
}

#[test]
fn unusable_files_stop_the_start_and_are_not_quoted() {
    let (folder, identity) = (TempDir::new().unwrap(), Identity::generate());
    let error = || bind(&folder, any_port()).unwrap_err().to_string();
    assert!(error().starts_with("cannot read "));
    for (file, text, expected) in [
        ("tls.crt", identity.key.clone(), "tls.crt is not a PEM certificate"),
        ("tls.key", identity.key.replace('\n', " "), "tls.key is not a PEM private key"),
        ("tls.key", Identity::generate().key, "are no usable pair"),
    ] {
        identity.write_to(folder.path());
        fs::write(folder.path().join(file), text).unwrap();
        assert!(error().contains(expected) && !error().contains("BEGIN"), "{}", error());
    }
}
