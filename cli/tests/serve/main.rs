//! `peace serve`, tested through the real binary on loopback.

mod advice;
mod games;
mod guards;
mod records;
mod server;
mod storage;
