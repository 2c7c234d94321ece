//! The only code that holds the client. It can send a GET or a dry run, and nothing else.

use std::error::Error;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use http::{Method, StatusCode};
use kube::Client;
use kube::client::Body;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::changeset::{DryRun, Write};
use crate::sources::answer::Unreadable;
use crate::support::memo::Memo;

const ATTEMPTS: u32 = 5;
/// As many as kubectl makes.
const ATTEMPTS_WHEN_THROTTLED: u32 = 11;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(3);

pub struct Requests {
    client: Client,
    timeout: Duration,
    /// The context's name, or the server's address.
    cluster: String,
    shared: Option<SharedAnswers>,
}

/// By path.
#[derive(Clone, Default)]
pub struct SharedAnswers(Arc<Memo<(String, Portion), Arc<AwaitedAnswer>>>);

type AwaitedAnswer = OnceCell<Result<Value, RequestFailure>>;

impl std::fmt::Debug for SharedAnswers {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("SharedAnswers")
    }
}

#[derive(Clone, Copy)]
enum ApiCall<'a> {
    Get(Portion),
    DryRun(Write, &'a DryRun),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Portion {
    Whole,
    /// Of the objects in a list. That leaves out all Secret data.
    Metadata,
}

pub type Response = http::Response<Option<Value>>;

/// None of these holds a reply's body, which may hold a Secret.
#[derive(Clone)]
pub enum RequestFailure {
    NotFound {
        from_api_server: bool,
    },
    Forbidden,
    Status(StatusCode),
    Timeout,
    Transport(String),
    /// The connection was made, and then lost.
    Dropped(String),
    RepeatedPage,
    Malformed,
}

impl Requests {
    pub fn new(
        client: Client,
        timeout: Duration,
        cluster: String,
        shared: Option<SharedAnswers>,
    ) -> Self {
        Self { client, timeout, cluster, shared }
    }

    pub async fn get(&self, path: &str) -> Result<Value, RequestFailure> {
        self.get_as(Portion::Whole, path).await
    }

    pub async fn get_as(&self, shape: Portion, path: &str) -> Result<Value, RequestFailure> {
        match &self.shared {
            Some(SharedAnswers(answers)) if !path.contains("/namespaces/") => {
                let answer = answers.get((path.into(), shape), Arc::default);
                answer.get_or_init(|| self.get_anew(shape, path)).await.clone()
            }
            _ => self.get_anew(shape, path).await,
        }
    }

    async fn get_anew(&self, shape: Portion, path: &str) -> Result<Value, RequestFailure> {
        let reply = self.send(path, ApiCall::Get(shape)).await?;
        match (reply.status(), reply.into_body()) {
            (StatusCode::OK, body) => body.ok_or(RequestFailure::Malformed),
            (StatusCode::NOT_FOUND, body) => Err(RequestFailure::NotFound {
                from_api_server: body.is_some_and(|body| body["kind"] == "Status"),
            }),
            (StatusCode::FORBIDDEN, _) => Err(RequestFailure::Forbidden),
            (status, _) => Err(RequestFailure::Status(status)),
        }
    }

    pub async fn dry_run(
        &self,
        path: &str,
        write: Write,
        run: &DryRun,
    ) -> Result<Response, RequestFailure> {
        self.send(path, ApiCall::DryRun(write, run)).await
    }

    async fn send(&self, path: &str, call: ApiCall<'_>) -> Result<Response, RequestFailure> {
        let mut attempt = 1;
        loop {
            let reply = tokio::time::timeout(self.timeout, self.once(path, call)).await;
            let reply = reply.map_err(|_| RequestFailure::Timeout)?;
            let attempts = match reply.as_ref().map(Response::status) {
                Ok(StatusCode::TOO_MANY_REQUESTS) => ATTEMPTS_WHEN_THROTTLED,
                // The server rejects some patches so.
                Ok(StatusCode::INTERNAL_SERVER_ERROR) if matches!(call, ApiCall::DryRun(..)) => 1,
                Ok(status) if status.is_server_error() => ATTEMPTS,
                Err(RequestFailure::Dropped(_)) => ATTEMPTS,
                _ => 1,
            };
            if attempt >= attempts {
                return reply;
            }
            let asked = reply.ok().and_then(|reply| {
                reply.headers().get(http::header::RETRY_AFTER)?.to_str().ok()?.parse().ok()
            });
            let pause =
                asked.map_or(MAX_PAUSE.min(FIRST_PAUSE * (1 << attempt)), Duration::from_secs);
            tokio::time::sleep(pause.min(self.timeout)).await;
            attempt += 1;
        }
    }

    async fn once(&self, path: &str, call: ApiCall<'_>) -> Result<Response, RequestFailure> {
        let transport = |error| match root_cause(&error).downcast_ref().map(std::io::Error::kind) {
            None
            | Some(ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe) => {
                RequestFailure::Dropped(root_cause(&error).to_string())
            }
            Some(_) => RequestFailure::Transport(root_cause(&error).to_string()),
        };
        let reply =
            self.client.send(call.request(path).map_err(|_| RequestFailure::Malformed)?).await;
        let (head, body) = reply.map_err(transport)?.into_parts();
        let bytes = body.collect_bytes().await.map_err(transport)?;
        Ok(http::Response::from_parts(head, serde_json::from_slice(&bytes).ok()))
    }

    pub fn explain(&self, failure: RequestFailure, what: &str) -> Unreadable {
        let why = match failure {
            RequestFailure::Status(StatusCode::UNAUTHORIZED) => "the server refused the credentials (401); log in again".into(),
            RequestFailure::Status(status) => format!("the server answered {status}; try again later"),
            RequestFailure::Forbidden => "forbidden (403): this needs permission to get that path, which every logged-in user normally has".into(),
            RequestFailure::Timeout => format!("no answer in {} s; check the connection, or raise --request-timeout", self.timeout.as_secs()),
            RequestFailure::RepeatedPage => "the server gave one page of a list twice; check any proxy in front of it".into(),
            RequestFailure::Transport(cause) | RequestFailure::Dropped(cause) => format!("{cause}; check the connection"),
            RequestFailure::NotFound { .. } | RequestFailure::Malformed => "the answer is not an API server's; check the server's address".into(),
        };
        Unreadable(format!("{what} from {}: {why}", self.cluster))
    }
}

impl ApiCall<'_> {
    fn request(self, path: &str) -> http::Result<http::Request<Body>> {
        let accepted = match self {
            Self::Get(Portion::Metadata) => {
                "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
            }
            _ => "application/json",
        };
        let request = http::Request::builder()
            .header(http::header::ACCEPT, accepted)
            .header(http::header::USER_AGENT, concat!("unclobber/", env!("CARGO_PKG_VERSION")));
        let Self::DryRun(write, run) = self else { return request.uri(path).body(Body::empty()) };
        let (method, media_type) = match write {
            Write::Create => (Method::POST, "json"),
            Write::Delete => (Method::DELETE, "json"),
            Write::Replace => (Method::PUT, "json"),
            Write::StrategicPatch => (Method::PATCH, "strategic-merge-patch+json"),
            Write::MergePatch => (Method::PATCH, "merge-patch+json"),
            Write::Apply { .. } => (Method::PATCH, "apply-patch+yaml"),
        };
        let manager = path_segment(&run.field_manager);
        let validation = if run.is_strict { "Strict" } else { "Warn" };
        let force = if write == (Write::Apply { force: true }) { "&force=true" } else { "" };
        let query =
            format!("dryRun=All&fieldManager={manager}&fieldValidation={validation}{force}");
        let request =
            request.header(http::header::CONTENT_TYPE, format!("application/{media_type}"));
        // The server ignores the query of a deletion that has a body, so both say `dryRun`.
        let body = match write {
            Write::Delete => &json!({"dryRun": ["All"], "propagationPolicy": "Background"}),
            _ => &run.body,
        };
        request
            .method(method)
            .uri(format!("{path}?{query}"))
            .body(body.to_string().into_bytes().into())
    }
}

pub fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

/// A manifest's names stay names: none can reach another path.
pub(super) fn path_segment(name: &str) -> String {
    const UNRESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    percent_encoding::utf8_percent_encode(name, UNRESERVED).to_string()
}
