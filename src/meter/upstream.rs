//! The addresses that the meter calls, and each one's API key, which goes nowhere else.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderValue, header};
use url::{Host, Url};

use super::routes::Api;
use crate::error::{Error, Result, root_cause};
use crate::store::Endpoint;
use crate::suite::scanner::{Model, Scanner};

pub(super) const OPENAI_KEY: &str = "OPENAI_API_KEY";
pub(super) const ANTHROPIC_KEY: &str = "ANTHROPIC_API_KEY";
pub(super) const GEMINI_KEY: &str = "GEMINI_API_KEY";

/// The scanner's headers that go on. Others could choose another account, or another server behind a gateway.
const FORWARDED: [&str; 5] = ["accept", "user-agent", "anthropic-version", "anthropic-beta", "openai-beta"];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A shorter key is a placeholder such as `none`, and replacing that would mangle replies.
const MIN_SECRET_LENGTH: usize = 8;

#[derive(Debug)]
pub(super) struct Upstream {
    main: Server,
    /// The further providers, each with the names of its models.
    others: Vec<(Vec<String>, Server)>,
}

struct Server {
    client: reqwest::Client,
    base: Url,
    openai_key: Option<String>,
    anthropic_key: Option<String>,
    gemini_key: Option<String>,
}

/// Without the keys.
impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Server").field(&self.base.as_str()).finish()
    }
}

/// Refuses a scanner whose file names a variable for the key that isn't set.
pub(crate) fn check_key(scanner: &Scanner) -> Result<()> {
    let Some(model) = &scanner.file.model else { return Ok(()) };
    let main = model.api_key_env.iter().map(|variable| ("model.api_key_env".to_owned(), variable));
    let others =
        model.providers.iter().map(|(name, it)| (format!("model.providers.{name}.api_key_env"), &it.api_key_env));
    match main.chain(others).find(|(_, variable)| !variable.is_empty() && key(variable).is_none()) {
        // The variable's name is not repeated: it may be a key that was pasted in its place.
        Some((place, _)) => Err(scanner
            .error(&place, "no variable of that name is set")
            .hint("export the API key under that name; the scanner file holds only the name")),
        None => Ok(()),
    }
}

fn key(variable: &str) -> Option<String> {
    std::env::var(variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty())
}

impl Upstream {
    pub(super) fn new(model: &Model) -> Result<Self> {
        let mut others = Vec::new();
        for provider in model.providers.values() {
            others.push((
                provider.prices.keys().cloned().collect(),
                Server::new(provider.url(), Some(&provider.api_key_env))?,
            ));
        }
        Ok(Self { main: Server::new(model.url(), model.api_key_env.as_deref())?, others })
    }

    pub(super) async fn send(
        &self,
        endpoint: Endpoint,
        model: &str,
        headers: &HeaderMap,
        body: Vec<u8>,
    ) -> reqwest::Result<reqwest::Response> {
        let server = self.server_of(model);
        let mut url = server.base.clone();
        url.set_path(&endpoint.path_under(server.base.path(), model));
        if endpoint == Endpoint::GeminiStream {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        let mut request =
            server.client.post(url).header(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, value) in headers.iter().filter(|(name, _)| FORWARDED.contains(&name.as_str())) {
            request = request.header(name, value);
        }
        request = match (endpoint.api(), server) {
            (Api::Messages, Server { anthropic_key: Some(key), .. }) => request.header("x-api-key", key),
            (Api::Gemini, Server { gemini_key: Some(key), .. }) => request.header("x-goog-api-key", key),
            (Api::ChatCompletions | Api::Responses, Server { openai_key: Some(key), .. }) => request.bearer_auth(key),
            _ => request,
        };
        request.body(body).send().await
    }

    /// Text with the keys replaced, since a server's error may quote one.
    pub(super) fn without_keys(&self, text: &str, replacement: &str) -> String {
        let servers = self.others.iter().map(|(_, server)| server).chain([&self.main]);
        let keys = servers.flat_map(|it| [&it.openai_key, &it.anthropic_key, &it.gemini_key]).flatten();
        keys.filter(|key| key.len() >= MIN_SECRET_LENGTH)
            .fold(text.to_owned(), |text, key| text.replace(key, replacement))
    }

    pub(super) fn origin(&self, model: &str) -> String {
        self.server_of(model).base.origin().ascii_serialization()
    }

    fn server_of(&self, model: &str) -> &Server {
        let other = self.others.iter().find(|(models, _)| models.iter().any(|name| name == model));
        other.map_or(&self.main, |(_, server)| server)
    }
}

impl Server {
    fn new(base: Option<Url>, key_variable: Option<&str>) -> Result<Self> {
        let base = base.ok_or_else(|| Error::new("the model has no `base_url`"))?;
        crate::tls::install_provider();
        // A kept connection that the server has dropped would fail a call, at the cost of its reserve.
        let mut builder = reqwest::Client::builder().pool_max_idle_per_host(0).connect_timeout(CONNECT_TIMEOUT);
        builder = builder.redirect(reqwest::redirect::Policy::none());
        if is_loopback(&base) {
            builder = builder.no_proxy();
        }
        if base.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        let client =
            builder.build().map_err(|error| Error::new(format!("cannot start the meter: {}", root_cause(&error))))?;
        let named = |default| key(key_variable.unwrap_or(default));
        let [openai_key, anthropic_key, gemini_key] = [OPENAI_KEY, ANTHROPIC_KEY, GEMINI_KEY].map(named);
        Ok(Self { client, base, openai_key, anthropic_key, gemini_key })
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
