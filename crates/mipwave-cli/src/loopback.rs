//! Serves a page on loopback, under a secret path prefix and behind `Host` and `Origin` checks.

use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tokio::net::TcpListener;

use crate::console;

pub const HTML: &str = "text/html; charset=utf-8";
pub const CSS: &str = "text/css; charset=utf-8";
pub const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

const SECURITY_HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'self'; img-src data:; frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // The URL contains the secret token.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// A path, a media type and a text.
pub type StaticFile = (&'static str, &'static str, &'static str);

/// Prints the address, and serves `router` until the process ends. Without `port`, any free one is used.
pub fn serve(router: Router, port: Option<u16>) -> Result<()> {
    let token = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
    let port = port.unwrap_or(0);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.with_context(|| format!("cannot serve on port {port}"))?;
        let address = listener.local_addr()?;
        console::print(format_args!("http://{address}/{token}/"))?;
        console::note("Open that address in a browser. Press Ctrl-C here when you are done.");
        Ok(axum::serve(listener, protect(router, &token, address.port())).await?)
    })
}

/// Moves `router` under `/token/`, and rejects requests that are not for `port` on loopback.
fn protect(router: Router, token: &str, port: u16) -> Router {
    Router::new()
        .nest(&format!("/{token}/"), router)
        .layer(middleware::from_fn_with_state(port, check_host_and_origin))
}

/// A router with a GET route for each of `files`.
pub fn route_static_files<S: Clone + Send + Sync + 'static>(files: &[StaticFile]) -> Router<S> {
    files.iter().fold(Router::new(), |router, &(path, media_type, text)| {
        router.route(path, get(([(header::CONTENT_TYPE, media_type)], text)))
    })
}

/// Runs `handler` on the blocking thread pool. An error becomes a plain-text 422 response.
pub async fn run_blocking<Body: Send + 'static>(
    handler: impl FnOnce() -> Result<Body> + Send + 'static,
) -> Result<Body, (StatusCode, String)> {
    let result = tokio::task::spawn_blocking(handler).await;
    let result = result.unwrap_or_else(|panic| Err(panic.into()));
    result.map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")))
}

/// The `Host` check rejects DNS rebinding, and the `Origin` check cross-site requests.
async fn check_host_and_origin(State(port): State<u16>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let matches_headers = |hostname: &&str| {
        let host = format!("{hostname}:{port}");
        headers.get(header::HOST).is_some_and(|value| *value == host)
            && headers.get(header::ORIGIN).is_none_or(|value| *value == format!("http://{host}"))
    };
    if ["127.0.0.1", "localhost"].iter().any(matches_headers) {
        (SECURITY_HEADERS, next.run(request).await).into_response()
    } else {
        (StatusCode::FORBIDDEN, "the Host or Origin header is not this server's").into_response()
    }
}
