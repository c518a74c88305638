//! Requests to the Hub, set up by the environment variables of `huggingface_hub`.

use std::env;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{HeaderValue, Method, Request, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::core::coded::Size;
use crate::core::error::Cause;
use crate::core::files;
use crate::core::job::Job;

type Response = ureq::http::Response<Body>;

/// How long a server may stay silent. A slow download that keeps moving has no deadline.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REDIRECTS: usize = 10;

pub struct Client {
    agent: Agent,
    endpoint: Uri,
    authorization: Option<HeaderValue>,
}

/// What the Hub says about a file before it is downloaded.
pub struct RemoteFile {
    pub commit: String,
    /// Names the content, and so its blob in the cache.
    pub etag: String,
    size: Option<u64>,
    address: Uri,
}

impl Client {
    pub fn from_environment() -> Result<Self, Cause> {
        if is_on("HF_HUB_OFFLINE") {
            return Err(Cause::HubOffline);
        }
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        Self::new(&endpoint, token().as_deref())
    }

    pub fn new(endpoint: &str, token: Option<&str>) -> Result<Self, Cause> {
        let endpoint = web_address(endpoint).ok_or(Cause::HubBadEndpoint)?;
        let authorization = match token {
            Some(token) => Some(format!("Bearer {token}").parse().map_err(|_| Cause::HubBadToken)?),
            None => None,
        };
        Ok(Self { agent: agent(), endpoint, authorization })
    }

    /// Nothing if the repository exists but has no such file.
    pub fn find(&self, repository: &str, revision: &str, name: &str) -> Result<Option<RemoteFile>, Cause> {
        let endpoint = self.endpoint.to_string();
        let address = format!("{}/{repository}/resolve/{revision}/{name}", endpoint.trim_end_matches('/'));
        let address = web_address(&address).ok_or(Cause::HubBadEndpoint)?;
        let response = self.request(&Method::HEAD, &address)?;
        let status = response.status();
        if status == 404 && matches!(header_of(&response, "x-error-code"), None | Some("EntryNotFound")) {
            return Ok(None);
        }
        if !status.is_success() && !status.is_redirection() {
            return Err(refusal(&response));
        }
        let commit = header_of(&response, "x-repo-commit");
        let etag = header_of(&response, "x-linked-etag").or(header_of(&response, "etag"));
        let etag = etag.map(|etag| etag.trim_start_matches("W/").trim_matches('"'));
        let mut size = number_of(&response, "x-linked-size");
        if size.is_none() && status.is_success() {
            size = number_of(&response, "content-length");
        }
        match (commit, etag) {
            (Some(commit), Some(etag)) if is_file_name(commit) && is_file_name(etag) => {
                Ok(Some(RemoteFile { commit: commit.to_owned(), etag: etag.to_owned(), size, address }))
            }
            _ => Err(Cause::HubStrangeAnswer),
        }
    }

    /// The whole file, if it has at most `limit` bytes.
    pub fn download(&self, file: &RemoteFile, limit: u64, job: &Job) -> Result<Vec<u8>, Cause> {
        let too_large = Cause::TooLarge { limit: Size(limit) };
        if file.size.is_some_and(|size| size > limit) {
            return Err(too_large);
        }
        let response = self.request(&Method::GET, &file.address)?;
        if response.status() != 200 {
            return Err(refusal(&response));
        }
        let size = file.size.or(number_of(&response, "content-length"));
        job.add_to_total(size.unwrap_or(0));
        let mut body = response.into_body().into_reader();
        let mut bytes = Vec::new();
        let mut block = vec![0; 64 * 1024];
        loop {
            job.check_cancelled()?;
            let count = body.read(&mut block).map_err(|_| Cause::HubInterrupted)?;
            if count == 0 {
                break;
            }
            bytes.extend_from_slice(&block[..count]);
            if bytes.len() as u64 > limit {
                return Err(too_large);
            }
            job.advance(count as u64);
        }
        if size.is_some_and(|size| size != bytes.len() as u64) {
            return Err(Cause::HubInterrupted);
        }
        Ok(bytes)
    }

    /// Follows redirects. The token goes only to the endpoint's own scheme, host and port.
    fn request(&self, method: &Method, address: &Uri) -> Result<Response, Cause> {
        let mut address = address.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = Request::builder().method(method).uri(&address);
            request = request.header(header::ACCEPT_ENCODING, "identity");
            let is_endpoint =
                address.scheme() == self.endpoint.scheme() && address.authority() == self.endpoint.authority();
            if is_endpoint && let Some(authorization) = &self.authorization {
                request = request.header(header::AUTHORIZATION, authorization);
            }
            let request = request.body(()).map_err(|_| Cause::HubStrangeAnswer)?;
            let response = self.agent.run(request).map_err(cause_of)?;
            log::debug!("{method} to {}: {}", address.host().unwrap_or_default(), response.status());
            let describes_file = method == Method::HEAD && response.headers().contains_key("x-linked-etag");
            if describes_file || !response.status().is_redirection() {
                return Ok(response);
            }
            let location = header_of(&response, "location").ok_or(Cause::HubStrangeAnswer)?;
            address = redirected(&address, location).ok_or(Cause::HubStrangeAnswer)?;
        }
        Err(Cause::HubStrangeAnswer)
    }
}

/// Uses the system's certificates and the environment's proxy, and follows no redirect.
pub fn agent() -> Agent {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc takes minutes to build")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    let config = Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("trainscope/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        // The Hub's are followed in `Client::request`, because a file's commit and name arrive on the redirect itself.
        .max_redirects(0)
        .timeout_resolve(Some(TIMEOUT))
        .timeout_connect(Some(TIMEOUT))
        .timeout_per_read(Some(TIMEOUT))
        .timeout_per_write(Some(TIMEOUT))
        .build();
    config.new_agent()
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on"))
}

/// `HF_TOKEN`, or else what `hf auth login` saved.
fn token() -> Option<String> {
    if is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    if let Some(token) = variable("HF_TOKEN") {
        return Some(token);
    }
    let file = variable("HF_TOKEN_PATH")
        .or_else(|| variable("HF_HOME").map(|home| format!("{home}/token")))
        .or_else(|| variable("XDG_CACHE_HOME").map(|cache| format!("{cache}/huggingface/token")))
        .unwrap_or_else(|| "~/.cache/huggingface/token".to_owned());
    let saved = files::read(&files::typed_path(&file), files::MB).ok()?;
    Some(files::text(&saved).trim().to_owned()).filter(|token| !token.is_empty())
}

fn web_address(text: &str) -> Option<Uri> {
    text.parse::<Uri>().ok().filter(|address| matches!(address.scheme_str(), Some("http" | "https")))
}

/// Where a redirect leads. None leads from an encrypted connection to a plain one.
fn redirected(from: &Uri, location: &str) -> Option<Uri> {
    let scheme = from.scheme_str()?;
    let to = if location.starts_with("//") {
        web_address(&format!("{scheme}:{location}"))?
    } else if location.starts_with('/') {
        web_address(&format!("{scheme}://{}{location}", from.authority()?))?
    } else {
        web_address(location)?
    };
    if scheme == "https" && to.scheme_str() != Some("https") { None } else { Some(to) }
}

fn header_of<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn number_of(response: &Response, name: &str) -> Option<u64> {
    header_of(response, name)?.parse().ok()
}

/// The server chooses the names of blobs and snapshots, and must not reach outside the cache with them.
fn is_file_name(text: &str) -> bool {
    (1..=128).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

fn refusal(response: &Response) -> Cause {
    // To a stranger the Hub answers 401 for a gated repository and for an unknown one alike; its error code tells them apart.
    match (response.status().as_u16(), header_of(response, "x-error-code")) {
        (_, Some("RepoNotFound" | "RevisionNotFound")) => Cause::HubUnknown,
        (401 | 403, _) => Cause::HubGated,
        _ => Cause::HubFailed { detail: format!("HTTP {}", response.status()) },
    }
}

fn cause_of(error: ureq::Error) -> Cause {
    use ureq::Error;
    log::warn!("no answer from the Hub: {error}");
    let is_tls = |error: &std::io::Error| error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>());
    match error {
        Error::Rustls(error) => Cause::HubCertificate { detail: error.to_string() },
        Error::Io(error) if is_tls(&error) => Cause::HubCertificate { detail: error.to_string() },
        Error::Io(_) | Error::Timeout(_) | Error::HostNotFound | Error::ConnectionFailed => Cause::HubOffline,
        other => Cause::HubFailed { detail: other.to_string() },
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// Downloads ten bytes from a server that does not say how many it will send.
    fn download_ten_bytes(size: Option<u64>, limit: u64, job: &Job) -> Result<Vec<u8>, Cause> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n0123456789").ok();
        });
        let mut client = Client::new(&endpoint, None).unwrap();
        client.agent = Agent::config_builder().proxy(None).build().new_agent();
        let file = RemoteFile { commit: String::new(), etag: String::new(), size, address: client.endpoint.clone() };
        client.download(&file, limit, job)
    }

    #[test]
    fn a_download_has_progress_a_limit_and_can_be_cancelled() {
        let job = Job::default();
        assert_eq!(download_ten_bytes(Some(10), 10, &job).unwrap(), b"0123456789");
        assert_eq!(job.fraction(), Some(1.0));
        assert_eq!(download_ten_bytes(None, 9, &job), Err(Cause::TooLarge { limit: Size(9) }));
        assert_eq!(download_ten_bytes(Some(11), 99, &job), Err(Cause::HubInterrupted));
        job.cancel();
        assert_eq!(download_ten_bytes(Some(10), 10, &job), Err(Cause::Cancelled));
    }

    #[test]
    fn redirects_are_resolved_and_never_lose_their_encryption() {
        let from = web_address("https://hub.example:8443/a/b").unwrap();
        let to = |location| redirected(&from, location).map(|address| address.to_string());
        assert_eq!(to("/c?d=1").unwrap(), "https://hub.example:8443/c?d=1");
        assert_eq!(to("//cdn.example/c").unwrap(), "https://cdn.example/c");
        assert_eq!(to("http://hub.example:8443/c"), None);
        assert_eq!(to("ftp://hub.example/c"), None);
    }
}
