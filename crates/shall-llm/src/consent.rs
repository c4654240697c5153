//! Which endpoints the user has allowed. A project's settings may be a stranger's, so they allow nothing.

use std::io;
use std::path::PathBuf;

use shall_disk::Content;

use crate::Endpoint;

/// The variable that lists allowed endpoints, with commas or blanks between them.
pub const ALLOW_VARIABLE: &str = "SHALL_LLM_ALLOW";
const HEADER: &str = "version 1";

/// An endpoint that may be sent text and a key.
#[derive(Clone, Debug)]
pub struct Allowed(pub(crate) Endpoint);

impl Allowed {
    /// An endpoint that the user has given on the command line.
    pub fn named_by_user(endpoint: Endpoint) -> Self {
        Self(endpoint)
    }

    /// The endpoint.
    pub fn endpoint(&self) -> &Endpoint {
        &self.0
    }
}

/// The user's own list of endpoints: a file outside every project, and a variable.
pub struct Consent {
    file: Option<PathBuf>,
    listed: String,
}

impl Consent {
    /// The list of the user with this environment.
    pub fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        // A relative folder would lie in the project.
        let folder = |name: &str| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let settings = folder("XDG_CONFIG_HOME").or_else(|| folder("APPDATA"));
        let settings = settings.or_else(|| Some(folder("HOME")?.join(".config")));
        Self {
            file: settings.map(|folder| folder.join("shall").join("allowed-endpoints")),
            listed: variable(ALLOW_VARIABLE).unwrap_or_default(),
        }
    }

    fn stored(&self) -> String {
        self.file.as_ref().and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default()
    }

    /// An endpoint from a project's settings, if the user has allowed exactly that scheme, host, port and path.
    pub fn admit(&self, endpoint: &Endpoint) -> Option<Allowed> {
        let stored = self.stored();
        let mut lines = stored.trim_start_matches('\u{feff}').lines().map(str::trim);
        let is_known_version = lines.next() == Some(HEADER);
        let urls = lines.filter(|_| is_known_version).chain(self.listed.split([',', ' ', '\n']));
        let mut allowed = urls.filter_map(|url| Endpoint::parse(url).ok());
        allowed.any(|allowed| allowed.to_string() == endpoint.to_string()).then(|| Allowed(endpoint.clone()))
    }

    /// Adds an endpoint to the file, and gives the file's path.
    pub fn allow(&self, endpoint: &Endpoint) -> io::Result<PathBuf> {
        let file = self.file.clone().ok_or_else(|| io::Error::other("neither XDG_CONFIG_HOME nor HOME is set"))?;
        let named = |error: io::Error| io::Error::other(format!("{}: {error}", file.display()));
        let stored = if file.exists() { std::fs::read_to_string(&file).map_err(named)? } else { String::new() };
        if !stored.is_empty() && stored.trim_start_matches('\u{feff}').lines().next().map(str::trim) != Some(HEADER) {
            return Err(io::Error::other(format!("{} does not begin with `{HEADER}`", file.display())));
        }
        if stored.lines().all(|line| line.trim() != endpoint.to_string()) {
            let lead = match stored.chars().last() {
                None => format!("{HEADER}\n"),
                Some('\n') => String::new(),
                Some(_) => "\n".to_owned(),
            };
            shall_disk::write(&file, Content::Text, format!("{stored}{lead}{endpoint}\n").as_bytes()).map_err(named)?;
        }
        Ok(file)
    }
}
