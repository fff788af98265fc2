//! HTTP, with a deadline and a size limit on everything.

use std::{io::Read, sync::Arc, time::Duration};

use serde_json::Value;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use crate::{
    error::{Code, Error, Result},
    files,
};

const MAX_REPLY: u64 = 32 << 20;

/// An address or key from the environment. A blank one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub struct Reply {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub body: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

pub fn host(url: &str) -> String {
    url.parse::<ureq::http::Uri>().ok().and_then(|uri| Some(uri.host()?.to_owned())).unwrap_or_default()
}

pub fn is_loopback(url: &str) -> bool {
    let host = host(url);
    host == "localhost"
        || host.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Redirects are not followed, since they could carry a credential elsewhere.
pub fn request(
    method: &str,
    url: &str,
    headers: &[(&str, String)],
    body: Option<&Value>,
    deadline: Duration,
) -> Result<Reply> {
    let has_credential = headers.iter().any(|(name, _)| matches!(*name, "authorization" | "x-api-key"));
    if has_credential && !url.starts_with("https://") && !is_loopback(url) {
        return Err(Error::new(
            Code::Config,
            format!("a key would go to {} unencrypted", host(url)),
            "Use an https:// address.",
        ));
    }
    let agent = agent(url, deadline, 0);
    let send = || {
        let request = ureq::http::Request::builder().method(method).uri(url);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let mut response = match body {
            Some(body) => agent.run(request.header("content-type", "application/json").body(body.to_string())?)?,
            None => agent.run(request.body(())?)?,
        };
        let body =
            String::from_utf8_lossy(&response.body_mut().with_config().limit(MAX_REPLY).read_to_vec()?).into_owned();
        Ok(Reply { status: response.status().as_u16(), headers: response.headers().clone(), body })
    };
    send().map_err(|cause| failure(url, deadline, &cause))
}

/// A public file. `progress` is told how many of how many kilobytes have come.
pub fn download(url: &str, limit: u64, progress: &dyn Fn(usize, usize)) -> Result<Vec<u8>> {
    let (deadline, mut bytes) = (Duration::from_secs(1_800), Vec::new());
    let mut fetch = || {
        let response = agent(url, deadline, 5).get(url).call()?;
        if !response.status().is_success() {
            return Err(ureq::Error::StatusCode(response.status().as_u16()));
        }
        let size = response.body().content_length().unwrap_or(0) as usize;
        let mut body = response.into_body().into_with_config().limit(limit).reader();
        while body.by_ref().take(1 << 18).read_to_end(&mut bytes)? > 0 {
            progress(bytes.len() >> 10, size.max(bytes.len()) >> 10);
        }
        Ok(())
    };
    fetch().map_err(|cause| failure(url, deadline, &cause)).map(|()| bytes)
}

/// The system's certificates where it keeps them in one file, since a company's proxy is trusted only there.
fn roots(url: &str) -> RootCerts {
    let bundles = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"].map(String::from);
    let mut bundles = variable("SSL_CERT_FILE").into_iter().chain(bundles).filter(|_| !is_loopback(url));
    let pem = bundles.find_map(|file| files::read(file.as_ref(), files::MAX_NOTE).ok()).unwrap_or_default();
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    let certificates: Vec<_> = ureq::tls::parse_pem(&pem).filter_map(certificate).collect();
    if certificates.is_empty() { RootCerts::WebPki } else { RootCerts::Specific(Arc::new(certificates)) }
}

fn agent(url: &str, deadline: Duration, redirects: u32) -> ureq::Agent {
    #[expect(deprecated, reason = "the other provider adds post-quantum key exchange, and minutes to every install")]
    let tls = TlsConfig::builder()
        .root_certs(roots(url))
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_global(Some(deadline))
        .timeout_connect(Some(Duration::from_secs(30)))
        .http_status_as_error(false)
        .max_redirects(redirects);
    let config = config.user_agent(concat!("brain/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) { config.proxy(None) } else { config }.build().into()
}

fn failure(url: &str, deadline: Duration, cause: &ureq::Error) -> Error {
    match cause {
        ureq::Error::Timeout(_) => Error::new(
            Code::Timeout,
            format!("{} did not answer within {} s", host(url), deadline.as_secs()),
            "Try again later.",
        ),
        _ => Error::new(
            Code::Network,
            format!("the request to {} failed: {cause}", host(url)),
            "Check the address and your connection.",
        ),
    }
}
