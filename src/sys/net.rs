//! HTTP, with a deadline and a size limit on everything.

use std::{io::Read, net::IpAddr, sync::Arc, time::Duration};

use ipnet::IpNet;
use serde_json::Value;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::error::{Code, Error, Result};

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
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// A reply whose status has come, and whose body is still to be read.
pub struct Started {
    response: ureq::http::Response<ureq::Body>,
    url: String,
    deadline: Duration,
}

impl Started {
    pub fn finish(mut self) -> Result<Reply> {
        let body = self.response.body_mut().with_config().limit(MAX_REPLY).read_to_vec();
        let body = body.map_err(|cause| failure(&self.url, self.deadline, cause))?;
        let status = self.response.status().as_u16();
        tracing::debug!(status, bytes = body.len(), "a server replied");
        Ok(Reply { status, headers: self.response.headers().clone(), body: String::from_utf8_lossy(&body).into() })
    }
}

/// Redirects are not followed, since they could carry a credential elsewhere.
pub fn request(
    method: &str,
    url: &str,
    headers: &[(&str, String)],
    body: Option<&Value>,
    deadline: Duration,
) -> Result<Started> {
    let has_credential = headers.iter().any(|(name, _)| matches!(*name, "authorization" | "x-api-key"));
    if has_credential && !url.starts_with("https://") && !is_loopback(url) {
        let message = format!("a key would go to {} unencrypted", host(url));
        return Err(Error::new(Code::Config, message, "Use an https:// address."));
    }
    let agent = agent(url, deadline, 0)?;
    let send = || {
        let request = ureq::http::Request::builder().method(method).uri(url);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        match body {
            Some(body) => agent.run(request.header("content-type", "application/json").body(body.to_string())?),
            None => agent.run(request.body(())?),
        }
    };
    let response = send().map_err(|cause| failure(url, deadline, cause))?;
    Ok(Started { response, url: url.to_owned(), deadline })
}

/// A public file. `progress` is told how many of how many kilobytes have come.
pub fn download(url: &str, limit: u64, progress: &dyn Fn(usize, usize)) -> Result<Vec<u8>> {
    let (deadline, mut bytes) = (Duration::from_secs(1_800), Vec::new());
    let agent = agent(url, deadline, 5)?;
    let mut fetch = || {
        let response = agent.get(url).call()?;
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
    fetch().map_err(|cause| failure(url, deadline, cause))?;
    Ok(bytes)
}

/// The system's certificates, since a company's proxy is trusted only there. A bare system gets the public ones.
fn roots(url: &str) -> RootCerts {
    let system = if url.starts_with("https:") { rustls_native_certs::load_native_certs().certs } else { Vec::new() };
    let certificates: Vec<_> = system.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    if certificates.is_empty() { RootCerts::WebPki } else { RootCerts::Specific(Arc::new(certificates)) }
}

/// The proxy for an address, chosen as curl does. One that cannot be used is an error, and never a direct connection.
fn proxy(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Option<ureq::Proxy>> {
    let either_case = |name: &'static str| Some((name, variable(&name.to_lowercase()).or_else(|| variable(name))?));
    let is_exempt = either_case("NO_PROXY").is_some_and(|(_, list)| is_listed(&host(url), &list));
    let (own, other) =
        if url.starts_with("https:") { ("HTTPS_PROXY", "HTTP_PROXY") } else { ("HTTP_PROXY", "HTTPS_PROXY") };
    if is_exempt || is_loopback(url) {
        return Ok(None);
    }
    let Some((name, address)) = [own, "ALL_PROXY", other].into_iter().find_map(either_case) else { return Ok(None) };
    // The address may hold a password, so the error neither quotes it nor keeps its source.
    ureq::Proxy::new(&address).map(Some).map_err(|_| {
        let hint = "Give an http://, https:// or socks5:// address, or unset it. Nothing was sent.";
        Error::new(Code::Config, format!("{name} is no proxy that can be used"), hint)
    })
}

/// Whether a `NO_PROXY` list names a host, a domain above it, or a range that holds it.
fn is_listed(host: &str, list: &str) -> bool {
    let host = host.trim_matches(['[', ']']).to_lowercase();
    list.split([',', ' ']).filter(|entry| !entry.is_empty()).any(|entry| {
        if let (Ok(address), Ok(range)) = (host.parse::<IpAddr>(), entry.parse::<IpNet>()) {
            return range.contains(&address);
        }
        let name = entry.trim_start_matches(['*', '.']).trim_matches(['[', ']']).to_lowercase();
        let with_port = name.split_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        let name = with_port.map_or(&*name, |(name, _)| name);
        entry == "*" || host == name || host.ends_with(&format!(".{name}"))
    })
}

fn agent(url: &str, deadline: Duration, redirects: u32) -> Result<ureq::Agent> {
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
    Ok(config.proxy(proxy(url, variable)?).build().into())
}

fn failure(url: &str, deadline: Duration, cause: ureq::Error) -> Error {
    if matches!(cause, ureq::Error::Timeout(_)) {
        let message = format!("{} did not answer within {} s", host(url), deadline.as_secs());
        return Error::new(Code::Timeout, message, "Try again later.").with_source(cause);
    }
    let message = format!("the request to {} failed: {cause}", host(url));
    Error::new(Code::Network, message, "Check the address and your connection.").with_source(cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port_of_proxy(url: &str, variables: &[(&str, &str)]) -> Result<Option<u16>> {
        let variable =
            |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| (*value).to_owned());
        proxy(url, variable).map(|proxy| proxy.map(|proxy| proxy.port()))
    }

    #[test]
    fn a_proxy_is_used_or_the_request_is_refused() {
        let socks = ("ALL_PROXY", "socks5h://127.0.0.1:1080");
        let http = ("https_proxy", "http://127.0.0.1:3128");
        assert_eq!(port_of_proxy("https://api.example.test", &[socks, http]).unwrap(), Some(3128));
        assert_eq!(port_of_proxy("https://api.example.test", &[socks]).unwrap(), Some(1080));
        assert_eq!(port_of_proxy("http://localhost:9", &[socks, http]).unwrap(), None);
        assert!(port_of_proxy("https://api.example.test", &[("ALL_PROXY", "gopher://127.0.0.1:70")]).is_err());
    }

    #[test]
    fn no_proxy_takes_domains_and_ranges() {
        let list = "corp.test, .lab.test,10.0.0.0/8,fd00::/8,llm.test:8080";
        let listed = ["corp.test", "llm.corp.test", "a.lab.test", "10.2.3.4", "[fd00::1]", "llm.test"];
        assert_eq!(listed.map(|host| is_listed(host, list)), [true; 6]);
        assert_eq!(["notcorp.test", "11.0.0.1"].map(|host| is_listed(host, list)), [false; 2]);
    }
}
