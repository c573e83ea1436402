//! The page's files, for `peace serve` to hold inside its binary.

/// A file of the page.
#[derive(Clone, Copy, Debug)]
pub struct File {
    /// Where it is served, such as `/js/main.js`.
    pub path: &'static str,
    /// Its HTTP `Content-Type`.
    pub content_type: &'static str,
    /// What it holds.
    pub text: &'static str,
}

/// The named files of one folder, which is called after their extension.
macro_rules! folder {
    ($kind:literal, $content_type:literal: $($name:ident)*) => {
        [$(File {
            path: concat!("/", $kind, "/", stringify!($name), ".", $kind),
            content_type: $content_type,
            text: include_str!(concat!("page/", $kind, "/", stringify!($name), ".", $kind)),
        }),*]
    };
}

/// Every file that the page loads.
pub fn files() -> impl Iterator<Item = File> {
    let page = include_str!("page/index.html");
    let page = File { path: "/", content_type: "text/html; charset=utf-8", text: page };
    let icon = include_str!("page/icon.svg");
    let icon = File { path: "/icon.svg", content_type: "image/svg+xml", text: icon };
    let styles = folder!("css", "text/css; charset=utf-8":
        base board cards controls layout lobby play study
    );
    let scripts = folder!("js", "text/javascript; charset=utf-8":
        animation api backend board cards chart coach counter dom draft editor fields fit flow home
        layout ledger library log main notices picker play progress puzzle refusal result review
        rules seat settings setup share suits widgets words
    );
    [page, icon].into_iter().chain(styles).chain(scripts)
}
