//! A server at an address: streamable HTTP, or the older transport with a stream of its own.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use ureq::http::{Method, Request, Response, StatusCode};
use ureq::{Body, BodyReader};
use url::Url;

use super::transport::{Deadline, Output, Refused, Transport};
use crate::hosts::startup::Remote;
use crate::source::net;
use crate::support::env::Env;

const VERSION_HEADER: &str = "mcp-protocol-version";
const SESSION_HEADER: &str = "mcp-session-id";

/// The key of `_meta` in which a request of the newer protocol names its version.
pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// Servers redirect to add a final slash, and hardly for more.
const MAX_REDIRECTS: usize = 2;

pub struct Http {
    url: Url,
    headers: Vec<(String, String)>,
    is_sse: bool,
    env: Env,
    deadline: Deadline,
    session: Option<String>,
    /// What the handshake agreed on.
    version: Option<String>,
    answers: Option<Answers>,
}

/// A response's body, which holds one message or a stream of events.
struct Answers {
    body: Output<BodyReader<'static>>,
    is_stream: bool,
}

impl Http {
    pub fn connect(remote: &Remote, deadline: Deadline) -> Result<Self> {
        let mut http = Self {
            url: Url::parse(&remote.url).context("its `url` is not an address")?,
            headers: remote.headers.clone(),
            is_sse: remote.is_sse,
            env: remote.env.clone(),
            deadline,
            session: None,
            version: None,
            answers: None,
        };
        if http.is_sse {
            // The stream's first event says where to send messages.
            http.answers = Some(Answers::new(http.request(&Method::GET, &Value::Null)?));
            let target = http.next_text()?;
            http.move_to(target.trim())?;
        }
        Ok(http)
    }

    /// The headers may hold a key, so they go to no other origin than the configured one.
    fn move_to(&mut self, target: &str) -> Result<()> {
        let url = self.url.join(target).context("it points to no address")?;
        ensure!(
            url.origin() == self.url.origin(),
            "it points to another host, which is not contacted"
        );
        self.url = url;
        Ok(())
    }

    fn request(&mut self, method: &Method, message: &Value) -> Result<Response<Body>> {
        for _ in 0..=MAX_REDIRECTS {
            let agent = net::agent(&self.env, &self.url, self.deadline.remaining()?)?;
            let response = match agent.run(self.build(method, message)?) {
                Err(ureq::Error::Timeout(_)) => return Err(self.deadline.missed()),
                other => other.context("it was not reached")?,
            };
            match header(&response, "location") {
                Some(target) if response.status().is_redirection() => self.move_to(target)?,
                _ => return check_status(response),
            }
        }
        bail!("it redirects more than {MAX_REDIRECTS} times")
    }

    fn build(&self, method: &Method, message: &Value) -> Result<Request<String>> {
        let mut request = Request::builder()
            .method(method)
            .uri(self.url.as_str())
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json");
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let params = &message["params"];
        let version = params["_meta"][VERSION_KEY].as_str();
        for (name, value) in [
            (VERSION_HEADER, version.or(self.version.as_deref())),
            (SESSION_HEADER, self.session.as_deref()),
            ("mcp-method", message["method"].as_str()),
            ("mcp-name", params["name"].as_str()),
        ] {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        let body = match message {
            Value::Null => String::new(),
            _ => message.to_string(),
        };
        request
            .body(body)
            .context("a header of its entry is not valid")
    }

    fn next_text(&mut self) -> Result<String> {
        let text = match &mut self.answers {
            Some(answers) => answers.next_text(),
            None => Ok(None),
        };
        // A read that ran into the deadline fails in the words of the network.
        self.deadline.remaining()?;
        text?.context("it closed the connection without an answer")
    }
}

impl Transport for Http {
    fn send(&mut self, message: &Value) -> Result<()> {
        let response = self.request(&Method::POST, message)?;
        if let Some(session) = header(&response, SESSION_HEADER) {
            self.session = Some(session.to_owned());
        }
        let is_request = message.get("id").is_some() && message.get("method").is_some();
        if is_request && !self.is_sse {
            self.answers = Some(Answers::new(response));
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<Value> {
        let message: Value =
            serde_json::from_str(&self.next_text()?).context("its answer is not JSON")?;
        if let Some(version) = message["result"]["protocolVersion"].as_str() {
            self.version = Some(version.to_owned());
        }
        Ok(message)
    }
}

impl Answers {
    fn new(response: Response<Body>) -> Self {
        let body = response.into_body();
        Self {
            is_stream: body.mime_type() == Some("text/event-stream"),
            body: Output::new(body.into_reader()),
        }
    }

    /// The whole body, or the data of the next event that has any. None at the end.
    fn next_text(&mut self) -> Result<Option<String>> {
        let mut text = String::new();
        while let Some(line) = self.body.line()? {
            if !self.is_stream {
                text += &line;
            } else if let Some(data) = line.strip_prefix("data:") {
                text += data.trim_start();
            } else if line.trim().is_empty() && !text.is_empty() {
                break;
            }
        }
        Ok((!text.is_empty()).then_some(text))
    }
}

fn check_status(response: Response<Body>) -> Result<Response<Body>> {
    match response.status() {
        status if status.is_success() => Ok(response),
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            bail!("it answered {status}: it needs a key, or a sign-in that only the host has")
        }
        status => bail!(Refused(status.to_string())),
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    // A value that is not text is as good as none.
    response.headers().get(name)?.to_str().ok()
}
