//! Posting to a webhook. Whoever has its address can post too, so no error or record holds any part of it, nor the
//! server's answer, which may repeat it.

use std::io::Read;
use std::net::IpAddr;
use std::time::Duration;

use serde_json::Value;
use ureq::Body;
use ureq::http::{Request, Response, Uri, header};

use super::payload::{Message, Payload, Service};
use crate::core::error::Cause;
use crate::core::hub;

const TIMEOUT: Duration = Duration::from_secs(10);
/// One before each further attempt.
const PAUSES: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(5), Duration::from_secs(25)];
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const ANSWER_LIMIT: u64 = 64 * 1024;
/// From Feishu's guide to custom bots.
const FEISHU_TOO_FREQUENT: i64 = 11232;

/// A webhook's address is a secret, so this has no `Debug`.
#[derive(Clone, PartialEq)]
pub struct Webhook {
    pub service: Service,
    address: Uri,
}

struct Failure {
    cause: Cause,
    /// Whether another attempt may go better.
    is_passing: bool,
    asked_pause: Duration,
}

impl Failure {
    fn new(cause: Cause, is_passing: bool) -> Self {
        Self { cause, is_passing, asked_pause: Duration::ZERO }
    }
}

impl Webhook {
    /// Without a `service`, the host tells it, and an unknown host gets plain JSON.
    pub fn new(address: &str, service: Option<Service>) -> Result<Self, Cause> {
        let address = address.trim().trim_matches(['"', '\'']);
        let address: Uri = address.parse().map_err(|_| Cause::WebhookAddress)?;
        let host = address.host().unwrap_or_default();
        if host.is_empty() || !matches!(address.scheme_str(), Some("http" | "https")) {
            return Err(Cause::WebhookAddress);
        }
        Ok(Self { service: service.or(Service::of_host(host)).unwrap_or_default(), address })
    }

    pub fn secret_address(&self) -> String {
        self.address.to_string()
    }

    /// One attempt, for a user who waits for the outcome.
    pub fn test(&self, message: &Message) -> Result<(), Cause> {
        self.post(message).map_err(|failure| failure.cause)
    }

    /// Tries again after a failure that may pass, so it can block for minutes.
    pub fn deliver(&self, message: &Message) -> Result<(), Cause> {
        self.deliver_with(message, std::thread::sleep)
    }

    fn deliver_with(&self, message: &Message, mut wait: impl FnMut(Duration)) -> Result<(), Cause> {
        for pause in PAUSES {
            match self.post(message) {
                Ok(()) => return Ok(()),
                Err(failure) if failure.is_passing => wait(failure.asked_pause.clamp(pause, LONGEST_PAUSE)),
                Err(failure) => return Err(failure.cause),
            }
        }
        self.post(message).map_err(|failure| failure.cause)
    }

    fn post(&self, message: &Message) -> Result<(), Failure> {
        let payload = Payload::new(self.service, message);
        let mut request = Request::post(&self.address);
        for (name, value) in payload.headers {
            request = request.header(name, value);
        }
        let request = request.body(payload.body).map_err(|_| Failure::new(Cause::WebhookAddress, false))?;
        let agent = hub::agent();
        let mut request = agent.configure_request(request).timeout_global(Some(TIMEOUT));
        if self.is_on_this_machine() {
            request = request.proxy(None);
        }
        let response = agent.run(request.build()).map_err(failure_of)?;
        let status = response.status();
        log::debug!("the webhook answered {status}");
        if !status.is_success() {
            let is_passing = status.is_server_error() || status == 408 || status == 429;
            let cause = Cause::WebhookRefused { status: status.as_u16().into() };
            return Err(Failure { cause, is_passing, asked_pause: retry_after(&response).unwrap_or_default() });
        }
        if self.service == Service::Feishu { feishu_outcome(response) } else { Ok(()) }
    }

    /// A proxy would take such an address for its own machine.
    fn is_on_this_machine(&self) -> bool {
        let host = self.address.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let seconds = response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// Feishu answers 200 to a message that it refuses, and says so in the body.
fn feishu_outcome(response: Response<Body>) -> Result<(), Failure> {
    let body = response.into_body().into_reader().take(ANSWER_LIMIT);
    let answer: Value = serde_json::from_reader(body).unwrap_or_default();
    match answer["code"].as_i64().or(answer["StatusCode"].as_i64()) {
        Some(0) => Ok(()),
        Some(code) => Err(Failure::new(Cause::WebhookFeishu { code: code.to_string() }, code == FEISHU_TOO_FREQUENT)),
        None => Err(Failure::new(Cause::WebhookNotFeishu, false)),
    }
}

fn failure_of(error: ureq::Error) -> Failure {
    let is_tls = match &error {
        ureq::Error::Rustls(_) => true,
        ureq::Error::Io(error) => error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()),
        _ => false,
    };
    if is_tls { Failure::new(Cause::WebhookCertificate, false) } else { Failure::new(Cause::WebhookUnreachable, true) }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::TcpListener;

    use super::*;

    /// Delivers to a server that gives these answers in turn. Gives the outcome and the seconds of each pause.
    fn delivered(service: Service, answers: &'static [&'static str]) -> (Result<(), Cause>, Vec<u64>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let webhook = Webhook::new(&format!("http://{}/hook", listener.local_addr().unwrap()), Some(service)).unwrap();
        std::thread::spawn(move || {
            for answer in answers {
                let (mut stream, _) = listener.accept().unwrap();
                let mut request = Vec::new();
                let mut byte = [0];
                while !request.ends_with(b"}") && stream.read_exact(&mut byte).is_ok() {
                    request.extend(byte);
                }
                write!(stream, "HTTP/1.1 {answer}").unwrap();
                stream.shutdown(std::net::Shutdown::Write).unwrap();
                stream.read_to_end(&mut request).ok();
            }
        });
        let mut pauses = Vec::new();
        let outcome = webhook.deliver_with(&Message::default(), |pause| pauses.push(pause.as_secs()));
        (outcome, pauses)
    }

    #[test]
    fn only_a_failure_that_may_pass_is_tried_again_and_not_for_ever() {
        let refused = |status| Err(Cause::WebhookRefused { status });
        assert_eq!(delivered(Service::Json, &["503 No\r\n\r\n"; 4]), (refused(503), vec![1, 5, 25]));
        assert_eq!(delivered(Service::Json, &["404 No\r\n\r\n"]), (refused(404), vec![]));
        assert_eq!(delivered(Service::Json, &["302 No\r\nLocation: /other\r\n\r\n"]), (refused(302), vec![]));
        let slow = &["429 No\r\nRetry-After: 3\r\n\r\n", "429 No\r\nRetry-After: 9999\r\n\r\n", "204 OK\r\n\r\n"];
        assert_eq!(delivered(Service::Json, slow), (Ok(()), vec![3, 60]));
    }

    #[test]
    fn feishu_refuses_inside_a_200() {
        let refused = Err(Cause::WebhookFeishu { code: "19024".into() });
        assert_eq!(delivered(Service::Feishu, &["200 OK\r\n\r\n{\"code\":19024}"]), (refused, vec![]));
        assert_eq!(delivered(Service::Feishu, &["200 OK\r\n\r\n<html>"]), (Err(Cause::WebhookNotFeishu), vec![]));
        let busy = &["200 OK\r\n\r\n{\"code\":11232}", "200 OK\r\n\r\n{\"code\":0}"];
        assert_eq!(delivered(Service::Feishu, busy), (Ok(()), vec![1]));
    }

    #[test]
    fn an_address_is_taken_as_it_is_pasted() {
        let address = |typed| Webhook::new(typed, None).map(|webhook| webhook.secret_address());
        assert_eq!(address(" \"HTTPS://hooks.example/a?b=1\"\r\n").unwrap(), "https://hooks.example/a?b=1");
        for typed in ["", "hooks.example/a", "ftp://hooks.example/a", "https://hooks.example/a\r\nX: 1"] {
            assert_eq!(address(typed), Err(Cause::WebhookAddress), "{typed}");
        }
    }
}
