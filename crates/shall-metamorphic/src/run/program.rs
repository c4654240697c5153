//! Calls to a program that reads one JSON value from standard input and writes one to standard output.

use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::action::{Action, Answer, Reception, Stop, Tried};
use super::{Credentials, Limits};
use crate::api::{Operation, Place};

const PLACES: [Place; 4] = [Place::Path, Place::Query, Place::Header, Place::Field];
const POLL: Duration = Duration::from_millis(1);

/// A program with its arguments. No shell is involved.
pub struct Program {
    words: Vec<String>,
    timeout: Duration,
    max_bytes: u64,
}

fn collect(stream: Option<impl Read + Send + 'static>, most: u64) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = stream.map(|stream| stream.take(most).read_to_end(&mut bytes));
        let _ = sender.send(bytes);
    });
    receiver
}

fn wait(child: &mut Child, deadline: Instant) -> Option<ExitStatus> {
    loop {
        match child.try_wait().ok()? {
            None if Instant::now() < deadline => std::thread::sleep(POLL),
            status => return status,
        }
    }
}

impl Program {
    /// Starts nothing.
    pub fn new(words: Vec<String>, limits: &Limits) -> Result<Self, String> {
        if words.is_empty() {
            return Err("give the program and its arguments".to_owned());
        }
        Ok(Self { words, timeout: limits.timeout, max_bytes: limits.max_bytes })
    }

    fn variables<'a>(
        action: &Action,
        operation: &'a Operation,
        credentials: &'a Credentials,
    ) -> Vec<(&'static str, &'a str)> {
        let user = credentials.user(action.user).map(|user| ("SHALL_USER", user));
        [("SHALL_OPERATION", operation.name.as_str())].into_iter().chain(user).collect()
    }

    pub(crate) fn send(&self, action: &Action, operation: &Operation, credentials: &Credentials) -> Tried<Answer> {
        let name = &self.words[0];
        let mut command = Command::new(name);
        command.args(&self.words[1..]).envs(Self::variables(action, operation, credentials));
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| Stop::Unreachable(format!("`{name}` cannot be started: {error}")))?;
        let (stdin, input) = (child.stdin.take(), format!("{}\n", action.body(operation, &PLACES)));
        std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let most = self.max_bytes.saturating_add(1);
        let (out, log) = (collect(child.stdout.take(), most), collect(child.stderr.take(), most));
        let deadline = Instant::now() + self.timeout;
        let bytes = out.recv_timeout(self.timeout).ok();
        let is_too_large = bytes.as_ref().is_some_and(|bytes| bytes.len() as u64 > self.max_bytes);
        let Some((bytes, status)) =
            bytes.filter(|_| !is_too_large).and_then(|bytes| Some((bytes, wait(&mut child, deadline)?)))
        else {
            let _ = child.kill().and_then(|()| child.wait());
            let late = Stop::Unreachable(format!("`{name}` did not end within {:?} (--timeout)", self.timeout));
            return Err(if is_too_large { super::too_large(name, self.max_bytes) } else { late });
        };
        let text = String::from_utf8_lossy(&bytes);
        // A program may log before it answers.
        let last = text.lines().rfind(|line| line.starts_with(['{', '['])).unwrap_or_default();
        let body =
            match serde_json::from_str(text.trim_start_matches('\u{feff}')).or_else(|_| serde_json::from_str(last)) {
                Ok(body) => body,
                Err(_) if status.success() && text.trim().is_empty() => serde_json::Value::Null,
                Err(error) if status.success() => {
                    return Err(Stop::Unreachable(format!("`{name}` does not write JSON: {error}")));
                }
                Err(_) => {
                    let log = log.recv_timeout(deadline.saturating_duration_since(Instant::now())).unwrap_or_default();
                    String::from_utf8_lossy(&log).trim().lines().last().into()
                }
            };
        let reception = match status.code() {
            Some(0) => Reception::Done,
            Some(_) => Reception::Refused,
            None => Reception::Crashed,
        };
        Ok(Answer { status: status.code().unwrap_or(-1).into(), reception, body, headers: Vec::new() })
    }

    /// The call as a command for a shell.
    pub(crate) fn command(&self, action: &Action, operation: &Operation, credentials: &Credentials) -> String {
        let variables = Self::variables(action, operation, credentials).into_iter();
        let variables: String =
            variables.map(|(name, value)| format!("{name}={} ", shell_words::quote(value))).collect();
        let input = credentials.redacted(&action.body(operation, &PLACES).to_string());
        format!(
            "echo {} | {variables}{}",
            shell_words::quote(&input),
            credentials.redacted(&shell_words::join(&self.words))
        )
    }
}
