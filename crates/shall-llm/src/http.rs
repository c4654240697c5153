//! What all of the program's HTTP clients have in common.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// An agent that trusts the system's certificates. It takes no proxy and follows no redirect, as either would bring a
/// request to a host that nobody has named.
pub fn agent(timeout: Option<Duration>) -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "the other provider takes minutes to build")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .tls_config(tls.build())
        .max_redirects(0)
        .proxy(None)
        .http_status_as_error(false)
        .user_agent(concat!("shall/", env!("CARGO_PKG_VERSION")))
        .timeout_global(timeout)
}

/// An address that begins with `http://` or `https://` and a host.
pub struct Address {
    /// The scheme and the authority, in lower case.
    pub origin: String,
    /// The host, in lower case.
    pub host: String,
    /// The path, with no `/` at its end.
    pub path: String,
    /// What follows the `?`.
    pub query: Option<String>,
}

impl Address {
    /// `None` for any other text.
    pub fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.trim().parse().ok()?;
        let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme))?;
        let authority = uri.authority().filter(|authority| !authority.host().is_empty())?;
        Some(Self {
            origin: format!("{scheme}://{authority}").to_lowercase(),
            host: authority.host().to_lowercase(),
            path: uri.path().trim_end_matches('/').to_owned(),
            query: uri.query().map(str::to_owned),
        })
    }

    /// Whether a name or password stands before the host.
    pub fn has_login(&self) -> bool {
        self.origin.contains('@')
    }
}
