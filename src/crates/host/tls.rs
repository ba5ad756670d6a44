//! How regraft's HTTP clients speak TLS.

use std::sync::Arc;

use ureq::tls::{RootCerts, TlsConfig};

pub fn config() -> TlsConfig {
    #[expect(
        deprecated,
        reason = "only for lacking post-quantum key exchange; it builds far faster"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::PlatformVerifier)
        .build()
}
