//! Calls to an HTTP service. Every address is made from the base URL; none is taken from an answer.

use std::io::Read;
use std::time::{Duration, Instant};

use serde_json::Value;
use shall_llm::http::{Address, agent};
use ureq::Agent;
use ureq::http::Request;

use super::action::{Action, Answer, Reception, Stop, Tried, undecided};
use super::credentials::is_key;
use super::{Credentials, Limits};
use crate::api::{Api, FORM, Operation, Place};
use crate::value::{each, percent_encoded, plain};

/// Requests in a second to a host other than this machine.
const REMOTE_RATE: f64 = 5.0;
/// How often one call may be redirected, or sent again after a 429.
const MAX_REPEATS: usize = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// A service at one address.
pub struct Service {
    agent: Agent,
    /// The scheme and the authority.
    origin: String,
    prefix: String,
    /// Whether the prefix is the description's and not the user's.
    is_prefix_assumed: bool,
    pause: Duration,
    last: Option<Instant>,
    max_bytes: u64,
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

fn joined(value: &Value, separator: char) -> String {
    each(value).iter().map(plain).collect::<Vec<_>>().join(&separator.to_string())
}

/// The arguments at a place, as a query or a form has them.
fn encoded(action: &Action, operation: &Operation, place: Place) -> Vec<String> {
    let pairs = |(name, value): (&str, &Value)| match (operation.parameter(name).and_then(|own| own.separator), value) {
        (_, Value::Object(fields)) => fields.iter().map(|(key, inner)| (key.clone(), plain(inner))).collect(),
        (Some(separator), _) => vec![(name.to_owned(), joined(value, separator))],
        (None, _) => each(value).iter().map(|one| (name.to_owned(), plain(one))).collect(),
    };
    let all = action.at(operation, place).flat_map(pairs);
    all.map(|(name, value)| format!("{}={}", percent_encoded(&name).replace("%24", "$"), percent_encoded(&value)))
        .collect()
}

fn body(action: &Action, operation: &Operation) -> Option<String> {
    match operation.body.as_ref().filter(|_| !operation.is_reading())? {
        media if media.contains(FORM) => Some(encoded(action, operation, Place::Field).join("&")),
        _ => Some(action.body(operation, &[Place::Field]).to_string()),
    }
}

impl Service {
    /// Opens no connection. A URL without a path gets the one that the description gives.
    pub fn new(url: &str, api: &Api, limits: &Limits) -> Result<Self, String> {
        let address = Address::parse(url).ok_or("give an address such as http://localhost:8000 or https://host/v1")?;
        if address.has_login() || address.query.is_some() {
            return Err("the address holds no name, password or query; use --header or --param".to_owned());
        }
        // Many servers close or stall a connection that is used again, and a write must not be sent twice.
        let config = agent(Some(limits.timeout)).max_idle_connections(0);
        let Address { origin, host, path, .. } = address;
        let rate = limits.rate.or((!is_loopback(&host)).then_some(REMOTE_RATE));
        Ok(Self {
            agent: config.build().new_agent(),
            origin,
            is_prefix_assumed: path.is_empty() && !api.base_path.is_empty(),
            prefix: if path.is_empty() { api.base_path.clone() } else { path },
            pause: rate.and_then(|rate| Duration::try_from_secs_f64(1.0 / rate).ok()).unwrap_or_default(),
            last: None,
            max_bytes: limits.max_bytes,
        })
    }

    /// The description's base path may be where a gateway puts the service. It is dropped if the service knows an
    /// operation only without it.
    pub(crate) fn settle_prefix(&mut self, api: &Api, credentials: &Credentials) {
        let is_plain = |own: &&Operation| own.is_reading() && own.path.len() > 1 && !own.path.contains('{');
        let Some(operation) = api.operations.iter().find(is_plain).filter(|_| self.is_prefix_assumed) else { return };
        let is_missing = |service: &mut Self| {
            service.send(&Action::default(), operation, credentials).ok().map(|answer| answer.status == 404)
        };
        if is_missing(self) == Some(true) {
            self.prefix.clear();
            if is_missing(self) != Some(false) {
                self.prefix.clone_from(&api.base_path);
            }
        }
    }

    fn url(&self, action: &Action, operation: &Operation, credentials: &Credentials) -> Tried<String> {
        let mut path = operation.path.clone();
        for (name, value) in action.at(operation, Place::Path) {
            path = path.replace(&format!("{{{name}}}"), &percent_encoded(&joined(value, ',')));
        }
        // An empty id would turn a call on one thing into a call on all of them.
        let has_empty_id = action.at(operation, Place::Path).any(|(_, value)| joined(value, ',').is_empty());
        if has_empty_id || climbs(&path) || path.contains('{') {
            return undecided(format!("`{path}` is no path that may be called"));
        }
        let undeclared =
            credentials.parameters.iter().filter(|(name, _)| is_key(name) && operation.parameter(name).is_none());
        let undeclared =
            undeclared.map(|(name, value)| format!("{}={}", percent_encoded(name), percent_encoded(value)));
        let query: Vec<_> = encoded(action, operation, Place::Query).into_iter().chain(undeclared).collect();
        let mark = if query.is_empty() { "" } else { "?" };
        Ok(format!("{}{}{path}{mark}{}", self.origin, self.prefix, query.join("&")))
    }

    /// Where a redirect leads, if that is within the base URL.
    fn inside(&self, location: &str) -> Option<String> {
        let path = location.strip_prefix(&self.origin).unwrap_or(location);
        let rest = path.strip_prefix(&self.prefix).filter(|rest| rest.starts_with('/') && !path.starts_with("//"))?;
        (!climbs(rest)).then(|| format!("{}{path}", self.origin))
    }

    pub(crate) fn send(&mut self, action: &Action, operation: &Operation, credentials: &Credentials) -> Tried<Answer> {
        let mut url = self.url(action, operation, credentials)?;
        for _ in 0..MAX_REPEATS {
            let answer = self.once(&url, action, operation, credentials)?;
            match (answer.status, answer.header("location")) {
                (429, _) => {
                    let seconds = answer.header("retry-after").and_then(|text| text.trim().parse().ok());
                    std::thread::sleep(Duration::from_secs(seconds.unwrap_or(1)).min(LONGEST_PAUSE));
                }
                (300..400, Some(location)) if operation.is_reading() || answer.status >= 307 => {
                    let away = format!("`{}` redirects to {location}, which is not followed", operation.name);
                    url = self.inside(location).ok_or(Stop::Unreachable(away))?;
                }
                _ => return Ok(answer),
            }
        }
        Err(Stop::Unreachable(format!("`{}` keeps redirecting, or is too busy to answer", operation.name)))
    }

    fn once(&mut self, url: &str, action: &Action, operation: &Operation, credentials: &Credentials) -> Tried<Answer> {
        std::thread::sleep(self.last.map_or(Duration::ZERO, |last| self.pause.saturating_sub(last.elapsed())));
        self.last = Some(Instant::now());
        let mut request = Request::builder().method(operation.method.as_str()).uri(url);
        for (name, value) in headers(action, operation, credentials) {
            request = request.header(name, value);
        }
        let unsendable = |error| Stop::Undecided(format!("a call to `{}` cannot be made: {error}", operation.name));
        let response = match body(action, operation).or((!operation.is_reading()).then(String::new)) {
            Some(text) => self.agent.run(request.body(text).map_err(unsendable)?),
            None => self.agent.run(request.body(()).map_err(unsendable)?),
        };
        let failed =
            |why: String| Stop::Unreachable(format!("{} gives no answer to `{}`: {why}", self.origin, operation.name));
        let (head, content) = response.map_err(|error| failed(error.to_string()))?.into_parts();
        let mut bytes = Vec::new();
        content
            .into_reader()
            .take(self.max_bytes.saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(|error| failed(error.to_string()))?;
        if bytes.len() as u64 > self.max_bytes {
            return Err(super::too_large(&operation.name, self.max_bytes));
        }
        let status = head.status.as_u16();
        let reception = match status {
            202 | 429 => Reception::Postponed,
            200..300 => Reception::Done,
            401 | 403 | 404 | 410 => Reception::Refused,
            500.. => Reception::Crashed,
            _ => Reception::Rejected,
        };
        let headers =
            head.headers.iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        let body =
            serde_json::from_str(text).unwrap_or_else(|_| if text.is_empty() { Value::Null } else { text.into() });
        Ok(Answer { status: status.into(), reception, body, headers: headers.collect() })
    }

    /// The call as a command for a shell. The values of the user's headers are left out.
    pub(crate) fn command(&self, action: &Action, operation: &Operation, credentials: &Credentials) -> String {
        let mut words = vec!["curl".to_owned()];
        if !operation.is_reading() {
            words.extend(["-X".to_owned(), operation.method.clone()]);
        }
        for (name, value) in headers(action, operation, credentials).into_iter().filter(|(name, _)| name != "Accept") {
            let is_given = credentials.headers(action.user).iter().any(|(own, _)| *own == name);
            let of_user = credentials.user(action.user).map(|user| format!(" of {user}")).unwrap_or_default();
            words.extend([
                "-H".to_owned(),
                format!("{name}: {}", if is_given { format!("[secret{of_user}]") } else { value }),
            ]);
        }
        words.extend(body(action, operation).into_iter().flat_map(|body| ["--data-raw".to_owned(), body]));
        words.extend(self.url(action, operation, credentials));
        shell_words::join(words.iter().map(|word| credentials.redacted(word)))
    }
}

fn climbs(path: &str) -> bool {
    let path = crate::value::percent_decoded(path.split('?').next().unwrap_or_default());
    path.split(['/', '\\']).any(|part| part == ".." || part == ".")
}

fn headers(action: &Action, operation: &Operation, credentials: &Credentials) -> Vec<(String, String)> {
    let mut all: Vec<_> = credentials.headers(action.user).into_iter().cloned().collect();
    let own = action.at(operation, Place::Header).map(|(name, value)| (name.to_owned(), joined(value, ',')));
    let media =
        operation.body.clone().filter(|_| !operation.is_reading()).map(|media| ("Content-Type".to_owned(), media));
    for (name, value) in own.chain(media).chain([("Accept".to_owned(), "application/json, */*;q=0.5".to_owned())]) {
        if !all.iter().any(|(known, _)| known.eq_ignore_ascii_case(&name)) {
            all.push((name, value));
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn service(url: &str, rate: Option<f64>) -> Service {
        Service::new(url, &Api::default(), &Limits { rate, ..Limits::default() }).unwrap()
    }

    #[test]
    fn only_another_host_is_called_slowly() {
        for local in ["http://localhost:1", "http://127.8.0.1", "http://[::1]:1"] {
            assert_eq!(service(local, None).pause, Duration::ZERO);
        }
        for remote in ["https://shop.example", "http://localhost.example", "http://127.0.0.1.example"] {
            assert_eq!(service(remote, None).pause, Duration::from_millis(200));
        }
        assert_eq!(service("http://localhost", Some(2.0)).pause, Duration::from_millis(500));
    }

    #[test]
    fn a_redirect_has_to_stay_below_the_base_url() {
        let own = service("http://localhost:80/v1", None);
        assert_eq!(own.inside("/v1/a/?b=1").as_deref(), Some("http://localhost:80/v1/a/?b=1"));
        assert_eq!(own.inside("http://localhost:80/v1/a").as_deref(), Some("http://localhost:80/v1/a"));
        for away in ["http://localhost:8080/v1/a", "//other.example/v1/a", "/v10/a", "/admin", "/v1/%2e%2e/admin"] {
            assert_eq!(own.inside(away), None, "{away}");
        }
        assert_eq!(service("http://localhost", None).inside("http://localhost@other.example/"), None);
    }
}
