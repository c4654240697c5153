//! One request over HTTP: its retries, and the ways in which servers differ.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use ureq::Agent;
use ureq::http::HeaderMap;

use crate::cache::Completion;
use crate::{Endpoint, Failure, KEY_VARIABLE, Key, Settings};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A server that asks for a longer pause is given up on.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MAX_BODY_BYTES: u64 = 4 << 20;
/// After this many requests in a row that found the server down or silent, no more are sent.
const MAX_OUTAGES: u32 = 4;
/// The fields that a server may refuse, each with the one that takes its place.
const OPTIONAL: [(&str, Option<&str>); 5] = [
    ("max_tokens", Some("max_completion_tokens")),
    ("temperature", None),
    ("top_p", None),
    ("seed", None),
    ("response_format", None),
];
const OVERFLOW: [&str; 6] =
    ["context length", "context_length", "context size", "context window", "maximum model length", "too long"];

/// What has been learnt of the server, and holds for all threads.
#[derive(Default)]
struct State {
    refused: [bool; OPTIONAL.len()],
    outages: u32,
    given_up: Option<Failure>,
    paused_until: Option<Instant>,
}

enum Setback {
    Final(Failure),
    /// Worth another try, after the pause that the server has asked for.
    Passing(String, Option<Duration>),
    /// The server does not take the field at this place of [`OPTIONAL`].
    Field(usize),
}

pub(crate) struct Transport {
    agent: Agent,
    endpoint: Endpoint,
    key: Option<Key>,
    retries: u32,
    timeout: f64,
    state: Mutex<State>,
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let time = |name: &str, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let until_date = || httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
    time("retry-after-ms", 0.001).or_else(|| time("retry-after", 1.0)).or_else(until_date)
}

impl Transport {
    pub(crate) fn new(endpoint: Endpoint, key: Option<Key>, settings: &Settings) -> Self {
        // A proxy could read what is not encrypted.
        let proxy = ureq::Proxy::try_from_env().filter(|_| endpoint.is_encrypted());
        let config = crate::http::agent(Duration::try_from_secs_f64(settings.timeout).ok()).proxy(proxy);
        let (retries, timeout) = (settings.retries, settings.timeout);
        Self { agent: config.build().new_agent(), endpoint, key, retries, timeout, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn redacted(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| key.removed_from(text))
    }

    pub(crate) fn complete(&self, request: &Value) -> Result<Completion, Failure> {
        let result = self.with_retries(request);
        let mut state = self.state();
        match &result {
            Err(failure @ Failure::Refused(_)) => state.given_up = Some(failure.clone()),
            Err(failure @ (Failure::Unavailable(_) | Failure::Timeout(_))) => {
                state.outages += 1;
                if state.outages >= MAX_OUTAGES {
                    state.given_up.get_or_insert_with(|| failure.clone());
                }
            }
            _ => state.outages = 0,
        }
        result
    }

    fn with_retries(&self, request: &Value) -> Result<Completion, Failure> {
        let mut tries = 0;
        loop {
            let paused_until = self.state().paused_until;
            std::thread::sleep(
                paused_until.map_or(Duration::ZERO, |end| end.saturating_duration_since(Instant::now())),
            );
            if let Some(failure) = &self.state().given_up {
                return Err(failure.clone());
            }
            match self.send(&self.adapted(request)) {
                Ok(completion) => return Ok(completion),
                Err(Setback::Final(failure)) => return Err(failure),
                Err(Setback::Field(index)) => self.state().refused[index] = true,
                Err(Setback::Passing(why, Some(pause))) if pause > LONGEST_PAUSE => {
                    return Err(Failure::Refused(format!("{why}; it asks for a pause of {} s", pause.as_secs())));
                }
                Err(Setback::Passing(why, asked)) => {
                    if let Some(pause) = asked {
                        let mut state = self.state();
                        state.paused_until = state.paused_until.max(Some(Instant::now() + pause));
                    }
                    if tries == self.retries {
                        return Err(Failure::Unavailable(why));
                    }
                    if asked.is_none() {
                        std::thread::sleep(LONGEST_PAUSE.min(FIRST_PAUSE * 2_u32.saturating_pow(tries)));
                    }
                    tries += 1;
                }
            }
        }
    }

    /// The request without the fields that this server has refused.
    fn adapted(&self, request: &Value) -> Value {
        let mut request = request.as_object().cloned().unwrap_or_default();
        let refused = self.state().refused;
        for ((name, substitute), _) in OPTIONAL.into_iter().zip(refused).filter(|(_, is_refused)| *is_refused) {
            if let (Some(value), Some(substitute)) = (request.shift_remove(name), substitute) {
                request.insert(substitute.to_owned(), value);
            }
        }
        request.into()
    }

    fn send(&self, request: &Value) -> Result<Completion, Setback> {
        let mut post = self.agent.post(self.endpoint.chat_url()).header("content-type", "application/json");
        if let Some(Key(key)) = &self.key {
            post = match self.endpoint.is_azure() {
                true => post.header("api-key", key),
                false => post.header("authorization", format!("Bearer {key}")),
            };
        }
        let start = Instant::now();
        let mut response = post.send(request.to_string()).map_err(|error| self.unreached(&error))?;
        let body = response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec();
        let body = String::from_utf8_lossy(&body.map_err(|error| self.unreached(&error))?).into_owned();
        let document: Value = serde_json::from_str(&body).unwrap_or_default();
        let choice = &document["choices"][0];
        if !response.status().is_success() || !choice["message"].is_object() {
            return Err(self.turned_down(response.status().as_u16(), response.headers(), &body, &document, request));
        }
        let content = match &choice["message"]["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        Ok(Completion {
            content: self.redacted(&content),
            is_cut_off: choice["finish_reason"] == "length",
            prompt_tokens: document["usage"]["prompt_tokens"].as_u64(),
            answer_tokens: document["usage"]["completion_tokens"].as_u64(),
            seconds: start.elapsed().as_millis() as f64 / 1000.0,
        })
    }

    fn unreached(&self, error: &ureq::Error) -> Setback {
        let endpoint = &self.endpoint;
        Setback::Final(match error {
            ureq::Error::Timeout(_) => Failure::Timeout(format!("{endpoint} gave no answer within {} s", self.timeout)),
            ureq::Error::Http(_) => Failure::Refused(format!("the key in {KEY_VARIABLE} cannot stand in a header")),
            ureq::Error::BodyExceedsLimit(limit) => Failure::Invalid(format!("the answer has more than {limit} bytes")),
            _ => return Setback::Passing(self.redacted(&format!("{endpoint} cannot be reached: {error}")), None),
        })
    }

    fn turned_down(&self, status: u16, headers: &HeaderMap, body: &str, document: &Value, request: &Value) -> Setback {
        let said = [&document["error"]["message"], &document["error"], &document["message"], &document["detail"]];
        let said = self.redacted(said.into_iter().find_map(Value::as_str).unwrap_or(body));
        let said: String = said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(240).collect();
        let why = format!("{} answered {status}{}{said}", self.endpoint, if said.is_empty() { "" } else { ": " });
        let body = body.to_lowercase();
        let is_named = |&(name, substitute): &(&str, Option<&str>)| {
            let is_quoted = body.contains(substitute.unwrap_or(name));
            !request[name].is_null() && (is_quoted || (name == "response_format" && body.contains("json_schema")))
        };
        Setback::Final(match status {
            200..300 => return Setback::Passing(format!("{why}, which is no chat completion"), None),
            300..400 => Failure::Refused(format!("{why}; a redirect is not followed, so give the final address")),
            401 | 403 => Failure::Refused(format!("{why}; check the key in {KEY_VARIABLE}")),
            402 | 404 | 405 => Failure::Refused(why),
            429 if body.contains("insufficient_quota") => Failure::Refused(why),
            400 | 422 | 500 if OVERFLOW.iter().any(|words| body.contains(words)) => Failure::Overflow(why),
            413 => Failure::Overflow(why),
            408 | 409 | 429 | 500.. => return Setback::Passing(why, retry_after(headers)),
            _ => match OPTIONAL.iter().position(is_named) {
                Some(index) => return Setback::Field(index),
                None => Failure::Unavailable(why),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_read_in_each_form() {
        let pause = |name: &'static str, value: &str| {
            retry_after(&HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]))
        };
        assert_eq!(pause("retry-after", "2"), Some(Duration::from_secs(2)));
        assert_eq!(pause("retry-after-ms", "1500"), Some(Duration::from_millis(1500)));
        assert!(pause("retry-after", "Fri, 31 Dec 9999 23:59:59 GMT") > Some(LONGEST_PAUSE));
        assert_eq!([pause("retry-after", "-1"), pause("retry-after", "soon")], [None, None]);
    }
}
