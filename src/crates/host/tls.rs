//! How regraft's clients speak TLS.

use ureq::tls::{RootCerts, TlsConfig};

/// For every TLS connection of this process.
pub fn install_provider() {
    #[expect(
        deprecated,
        reason = "only for lacking post-quantum key exchange; it builds far faster"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if this has been done before.
    let _ = provider.install_default();
}

pub fn config() -> TlsConfig {
    install_provider();
    TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build()
}
