//! Keeps other web sites away from the server.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::error::ApiError;

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(super) struct Guard {
    loopback_only: bool,
    names: Vec<String>,
}

impl Guard {
    pub(super) fn new(address: IpAddr, mut names: Vec<String>) -> Self {
        names.push("localhost".into());
        Self { loopback_only: address.is_loopback(), names }
    }

    /// A hostile site can point its own name at this machine, but it cannot do so with a number.
    fn knows(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.loopback_only,
            Err(_) => self.names.iter().any(|name| name.eq_ignore_ascii_case(authority.host())),
        }
    }

    fn admit(&self, request: &Request) -> Result<(), &'static str> {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
        let host = text("host")
            .filter(|host| self.knows(host))
            .ok_or("this server does not answer to that host name; see --allow-host")?;
        let foreign_origin = text("origin")
            .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, from)| from != host));
        // An image or a link on another site sends no Origin, but could still set a review going.
        let foreign_fetch = request.uri().path().starts_with("/api/")
            && matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
        if foreign_origin || foreign_fetch {
            return Err("requests from other sites are refused");
        }
        Ok(())
    }
}

pub(super) async fn check(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match guard.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(reason) => ApiError::new(StatusCode::FORBIDDEN, reason).into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_beyond_loopback_are_known_only_when_listening_there() {
        let local = Guard::new([127, 0, 0, 1].into(), Vec::new());
        let shared = Guard::new([0, 0, 0, 0].into(), vec!["den.test".into()]);
        for host in ["127.0.0.1:7322", "[::1]:7322", "LocalHost"] {
            assert!(local.knows(host) && shared.knows(host), "{host}");
        }
        for host in ["192.0.2.7:7322", "den.test:7322"] {
            assert!(!local.knows(host) && shared.knows(host), "{host}");
        }
        for host in ["", "localhost.other.test", "127.0.0.1.other.test", "localhost@other.test"] {
            assert!(!local.knows(host) && !shared.knows(host), "{host}");
        }
    }
}
