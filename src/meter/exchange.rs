//! One call: checked, reserved, forwarded, charged and recorded.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::ledger::{Denial, Reservation};
use super::listener::ProxyState;
use super::members;
use super::reply::Tally;
use super::request::{self, Bounded};
use super::routes::{self, Work};
use crate::digest;
use crate::domain::scan::Spend;
use crate::error::root_cause;
use crate::store::{Call, Endpoint, SpendAccount};

/// Names the pass that a call belongs to.
const PASS: &str = "x-sastmark-pass";
const MAX_BYTES: usize = 64 << 20;
const JSON: &str = "application/json";
const REDACTED: &str = "[API key]";
/// The provider's headers that go back: those that clients act on.
const RETURNED: [&str; 6] =
    ["content-type", "retry-after", "retry-after-ms", "x-should-retry", "x-request-id", "request-id"];

pub(super) async fn answer(State(proxy): State<Arc<ProxyState>>, request: Request) -> Response {
    let busy = proxy.busy.clone().read_owned().await;
    let (head, body) = request.into_parts();
    let given = |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let tokens =
        [given("authorization").rsplit(' ').next().unwrap_or_default(), given("x-api-key"), given("x-goog-api-key")];
    if *proxy.closed.borrow() || !tokens.contains(&proxy.token.as_str()) {
        let reason = "the API key is not this scan's token; take it from OPENAI_API_KEY or ANTHROPIC_API_KEY";
        proxy.notes().summary.asked += 1;
        return refuse(&proxy, StatusCode::UNAUTHORIZED, reason);
    }
    let path = head.uri.path();
    if head.method != Method::POST {
        return match routes::listing(path, &proxy.meter.model).filter(|_| head.method == Method::GET) {
            Some(listing) => ([("content-type", JSON)], listing.to_string()).into_response(),
            // Clients probe for much, and do without it.
            None => error(StatusCode::NOT_FOUND, "only the list of models can be got"),
        };
    }
    let Some((endpoint, named_model)) = Endpoint::of_path(path, head.uri.query()) else {
        proxy.notes().summary.asked += 1;
        return refuse(&proxy, StatusCode::NOT_FOUND, &format!("the meter has no endpoint {path:.100}"));
    };
    proxy.notes().summary.asked += u64::from(endpoint.work() != Work::Count);
    let body = until_closed(&proxy, axum::body::to_bytes(body, MAX_BYTES)).await.and_then(Result::ok);
    let Some(mut request) = body.and_then(|body| serde_json::from_slice::<Value>(&body).ok()) else {
        return refuse(&proxy, StatusCode::BAD_REQUEST, "the request is no JSON of up to 64 MiB");
    };
    if let Some((members, model)) = request.as_object_mut().zip(named_model) {
        members.insert("model".into(), model.into());
    }
    let pass: String = given(PASS).chars().take(64).collect();
    let call = Call {
        call: 0,
        attempt: 0,
        digest: digest::of_json(&(endpoint, &pass, request.to_string().replace(proxy.workspace.as_str(), "/scan"))),
        pass,
        endpoint,
        request,
        status: StatusCode::BAD_GATEWAY.as_u16(),
        content_type: JSON.to_owned(),
        reply: String::new(),
        broken_off: false,
        spend: Spend::default(),
        seconds: 0.0,
    };
    // A task of its own, so that a scanner that hangs up can't keep a call from being charged.
    let (respond, response) = oneshot::channel();
    tokio::spawn(async move {
        let _busy = busy;
        match proxy.meter.replay {
            Some(_) => drop(respond.send(replay(&proxy, call).await)),
            None => forward(&proxy, call, &head.headers, respond).await,
        }
    });
    response.await.unwrap_or_else(|_| error(StatusCode::BAD_GATEWAY, "the call was lost"))
}

async fn replay(proxy: &Arc<ProxyState>, asked: Call) -> Response {
    let recorded = proxy.notes().replies.get_mut(&asked.digest).and_then(|replies| replies.pop_front());
    let Some(mut call) = recorded else {
        proxy.notes().summary.missed_replay = true;
        return refuse(proxy, StatusCode::NOT_FOUND, "the replayed run recorded no reply to this request");
    };
    let reservation = match reserve(proxy, &call, 0.0).await {
        Ok(reservation) => reservation,
        Err(response) => return response,
    };
    (call.call, call.spend.usd) = (reservation.call, 0.0);
    let status = StatusCode::from_u16(call.status).ok().filter(|_| !call.broken_off).unwrap_or(StatusCode::BAD_GATEWAY);
    let response = (status, [(header::CONTENT_TYPE, call.content_type.clone())], call.reply.clone()).into_response();
    conclude(proxy, reservation, call);
    response
}

async fn forward(proxy: &Arc<ProxyState>, mut call: Call, headers: &HeaderMap, respond: oneshot::Sender<Response>) {
    let mut bounded = match request::bound(call.endpoint, &call.request, &proxy.meter.model) {
        Ok(bounded) => bounded,
        Err(reason) => return drop(respond.send(refuse(proxy, StatusCode::BAD_REQUEST, &reason))),
    };
    let reservation = match reserve(proxy, &call, bounded.worst_case).await {
        Ok(reservation) => reservation,
        Err(response) => return drop(respond.send(response)),
    };
    if let Err(failure) = proxy.meter.ledger.note_unknown(members::unknown(&call.request)) {
        proxy.notes().error = Some(failure);
    }
    let (began, upstream) = (Instant::now(), &proxy.meter.upstream);
    let mut tally = Tally::new(call.endpoint);
    let model = proxy.meter.model.asked_for(&call.request).to_owned();
    let mut is_unbilled = false;
    let mut ending = Ending::Whole(respond, HeaderMap::new());
    match until_closed(proxy, upstream.send(call.endpoint, &model, headers, std::mem::take(&mut bounded.body))).await {
        Some(Ok(reply)) => {
            // A request that was turned away was never worked on.
            is_unbilled = reply.status().is_client_error() || reply.status().is_redirection();
            ending = pass_on(proxy, reply, &bounded, &mut call, &mut tally, ending).await;
        }
        Some(Err(failure)) => {
            is_unbilled = failure.is_connect() || failure.is_builder();
            let reason = format!("{} gave no reply: {}", upstream.origin(&model), root_cause(&failure));
            call.reply = error_body(&upstream.without_keys(&reason, REDACTED));
        }
        None => call.broken_off = true,
    }
    let is_free = is_unbilled || call.endpoint.work() == Work::Count;
    let otherwise = if is_free { Spend { calls: 1, ..Spend::default() } } else { Spend::estimated(reservation.usd) };
    call.spend = tally.spend(bounded.rates).filter(|_| call.endpoint.work() != Work::Count).unwrap_or(otherwise);
    (call.call, call.seconds) = (reservation.call, began.elapsed().as_secs_f64());
    let (status, is_broken, body) = (call.status, call.broken_off, call.reply.clone());
    conclude(proxy, reservation, call);

    match ending {
        Ending::Streamed(lines) if is_broken => drop(lines.send(Err(io::Error::other("the reply broke off")))),
        Ending::Streamed(_) => {}
        Ending::Whole(respond, _) if is_broken => drop(respond.send(retryable("the model's reply broke off"))),
        Ending::Whole(respond, mut headers) => {
            headers.entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static(JSON));
            let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
            drop(respond.send((status, headers, body).into_response()));
        }
    }
}

/// How the scanner learns that a call has ended, which it does only once the call is charged.
enum Ending {
    Whole(oneshot::Sender<Response>, HeaderMap),
    Streamed(mpsc::UnboundedSender<io::Result<String>>),
}

/// Reads a reply to its end. The lines of a stream go to the scanner as they come.
async fn pass_on(
    proxy: &ProxyState,
    mut reply: reqwest::Response,
    bounded: &Bounded,
    call: &mut Call,
    tally: &mut Tally,
    mut ending: Ending,
) -> Ending {
    let clean = |bytes: &[u8]| proxy.meter.upstream.without_keys(&String::from_utf8_lossy(bytes), REDACTED);
    let headers: HeaderMap = (reply.headers().iter().filter(|(name, _)| RETURNED.contains(&name.as_str())))
        .filter_map(|(name, value)| Some((name.clone(), clean(value.as_bytes()).try_into().ok()?)))
        .collect();
    call.status = reply.status().as_u16();
    call.content_type = headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or(JSON).to_owned();
    let is_stream = call.content_type.starts_with("text/event-stream")
        || (bounded.is_streamed && reply.status().is_success() && !call.content_type.contains("json"));
    if let Ending::Whole(respond, _) = ending {
        ending = if is_stream {
            let (lines, mut received) = mpsc::unbounded_channel();
            let body = Body::from_stream(futures_util::stream::poll_fn(move |context| received.poll_recv(context)));
            let _ = respond.send((reply.status(), headers, body).into_response());
            Ending::Streamed(lines)
        } else {
            Ending::Whole(respond, headers)
        };
    }

    let (mut pending, mut has_ended) = (Vec::new(), false);
    while !has_ended && pending.len() + call.reply.len() <= MAX_BYTES {
        match until_closed(proxy, reply.chunk()).await {
            Some(Ok(Some(chunk))) => pending.extend_from_slice(&chunk),
            Some(Ok(None)) => has_ended = true,
            _ => break,
        }
        let Ending::Streamed(lines) = &ending else { continue };
        let whole = if has_ended { pending.len() } else { memchr::memrchr(b'\n', &pending).map_or(0, |end| end + 1) };
        let text = clean(pending.drain(..whole).as_slice());
        let kept: String =
            text.split_inclusive('\n').filter(|line| !(tally.read_line(line) && bounded.hides_usage)).collect();
        call.reply += &kept;
        let _ = lines.send(Ok(kept));
    }
    if !is_stream && has_ended {
        tally.read_whole(&pending);
        call.reply = clean(&pending);
    }
    call.broken_off = !tally.is_final();
    ending
}

async fn reserve(proxy: &Arc<ProxyState>, call: &Call, worst_case: f64) -> Result<Reservation, Response> {
    let (own, account) = (proxy.clone(), SpendAccount { pass: call.pass.clone(), ..proxy.account.clone() });
    let reserve = move || own.meter.ledger.reserve(&account, worst_case, || *own.closed.borrow());
    match tokio::task::spawn_blocking(reserve).await.unwrap_or(Err(Denial::Abandoned)) {
        Ok(reservation) => Ok(reservation),
        Err(Denial::Abandoned) => Err(error(StatusCode::UNAUTHORIZED, "the scan has ended")),
        Err(Denial::Stopped(reason)) => {
            let mut notes = proxy.notes();
            notes.stopped_at.get_or_insert_with(Instant::now);
            Err(error(StatusCode::PAYMENT_REQUIRED, notes.summary.stopped.get_or_insert(reason)))
        }
        Err(Denial::Unwritten(failure)) => {
            let mut notes = proxy.notes();
            notes.stopped_at.get_or_insert_with(Instant::now);
            notes.error = Some(failure);
            Err(error(StatusCode::PAYMENT_REQUIRED, "the spend journal can't be written"))
        }
    }
}

fn conclude(proxy: &ProxyState, reservation: Reservation, call: Call) {
    if let Err(failure) = proxy.meter.ledger.settle(reservation, &call, proxy.meter.model.asked_for(&call.request)) {
        proxy.notes().error = Some(failure);
    }
    tracing::debug!(
        "{}: model call {} got HTTP {} and cost ${}",
        proxy.meter.scanner,
        call.call,
        call.status,
        call.spend.usd
    );
    proxy.record(call);
}

/// `None` if the scan ends first.
async fn until_closed<T>(proxy: &ProxyState, work: impl Future<Output = T>) -> Option<T> {
    let mut closed = proxy.closed.subscribe();
    tokio::select! {
        biased;
        done = work => Some(done),
        _ = closed.wait_for(|closed| *closed) => None,
    }
}

fn refuse(proxy: &ProxyState, status: StatusCode, reason: &str) -> Response {
    proxy.notes().summary.refusal = Some(reason.to_owned());
    error(status, reason)
}

fn error(status: StatusCode, reason: &str) -> Response {
    (status, [("content-type", JSON), ("x-should-retry", "false")], error_body(reason)).into_response()
}

fn retryable(reason: &str) -> Response {
    (StatusCode::BAD_GATEWAY, [("content-type", JSON)], error_body(reason)).into_response()
}

/// In a shape that both providers' clients read.
fn error_body(reason: &str) -> String {
    json!({"type": "error", "error": {"type": "sastmark_meter", "message": reason}}).to_string()
}
