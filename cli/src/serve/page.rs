//! The page's files, inside the binary.

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use peace_page::File;

use super::App;

pub(super) fn routes() -> Router<Arc<App>> {
    peace_page::files().fold(Router::new(), |router, File { path, content_type, text }| {
        router.route(path, get(async move || ([(CONTENT_TYPE, content_type)], text)))
    })
}
