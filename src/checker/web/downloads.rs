//! A survey's files: a list of sites as CSV, and the files of its report. Both are streamed.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::{
    CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};

use super::browse::{list_of, open, query_of, refuse, survey_of};
use super::limits::Client;
use super::refusal::Refusal;
use super::state::{Checker, Shared};
use super::survey::Kind;
use crate::census::escape;

const CSV: &str = "text/csv; charset=utf-8";
const SITES_PER_PART: usize = 2048;
const BYTES_PER_PART: u64 = 64 * 1024;
/// A download waits for a survey whose files are read within this time.
const SHORT_READING: Duration = Duration::from_secs(20);
/// The folder may be somebody else's work, so its pages run nothing and have no access to ours.
const REPORT_POLICY: &str = "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

/// `/sites.csv`
pub async fn sites(State(checker): Shared, request: Request) -> Response {
    let (client, query) = (checker.limits.client(&request), query_of(&request));
    let sending = async {
        let (list, survey) = (list_of(&checker, &query)?, open(&checker, client).await?);
        let index = Arc::clone(&survey.index);
        if list.kind != Kind::Search {
            index.wait_until_age(SHORT_READING).await;
            if !index.progress().is_complete() {
                let cause = "The list is not complete until all of the survey's files are read.";
                return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, cause));
            }
        }
        let rows = parts(&checker, client, (survey, list, 0), |(survey, list, after)| {
            let mut csv = csv::Writer::from_writer(Vec::new());
            for record in survey.sites(list, *after, SITES_PER_PART)? {
                let site = record.site;
                let host = escape::cell(site.host.as_str().as_bytes());
                csv.write_record([site.rank.to_string().as_bytes(), &host])?;
                *after = site.position;
            }
            Ok(csv.into_inner()?)
        });
        let body = Body::from_stream(stream::iter([Ok("rank,domain\n".into())]).chain(rows));
        let saved_as = r#"attachment; filename="sites.csv""#;
        Ok(([(CONTENT_TYPE, CSV), (CONTENT_DISPOSITION, saved_as)], body).into_response())
    };
    sending.await.unwrap_or_else(|refusal| refuse(&refusal))
}

/// `/report/{name}`
pub async fn report_file(
    State(checker): Shared,
    Path(name): Path<String>,
    request: Request,
) -> Response {
    let (client, shared) = (checker.limits.client(&request), Arc::clone(&checker));
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("json") => "application/json",
        Some("csv") => CSV,
        _ => "text/plain; charset=utf-8",
    };
    let opening = move || survey_of(&shared)?.open_report_file(&name);
    match checker.workers.run(client, 0, opening).await {
        Err(refusal) => refusal.in_plain_text(),
        Ok((file, length)) => {
            let body = parts(&checker, client, file, |file| {
                let mut part = Vec::new();
                file.take(BYTES_PER_PART).read_to_end(&mut part)?;
                Ok(part)
            });
            let headers = [(CONTENT_TYPE, kind), (CONTENT_SECURITY_POLICY, REPORT_POLICY)];
            (headers, [(CONTENT_LENGTH, length)], Body::from_stream(body)).into_response()
        }
    }
}

/// Calls `next` as the client reads, until it gives nothing. A failure breaks the connection off,
/// so that no client takes a part of a file for all of it.
fn parts<S: Send + 'static>(
    checker: &Arc<Checker>,
    client: Client,
    state: S,
    next: fn(&mut S) -> anyhow::Result<Vec<u8>>,
) -> impl futures::Stream<Item = io::Result<Vec<u8>>> + use<S> {
    stream::try_unfold((Arc::clone(checker), state), move |(checker, mut state)| async move {
        let step = move || Ok((next(&mut state)?, state));
        let stepped = checker.workers.run(client, 0, step).await;
        let (part, state) = stepped.map_err(|refusal| io::Error::other(refusal.message))?;
        Ok((!part.is_empty()).then_some((part, (checker, state))))
    })
}
