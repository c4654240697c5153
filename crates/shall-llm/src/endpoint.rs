//! Where a model is, and which key may go there.

use std::fmt;

use crate::http::Address;

/// The variable whose key goes to whichever endpoint the user has named or allowed.
pub const KEY_VARIABLE: &str = "SHALL_LLM_KEY";
const CHAT: &str = "/chat/completions";
const OPENAI: &str = "api.openai.com";
const AZURE: [&str; 3] = [".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"];

/// An OpenAI-compatible endpoint. It is shown without its query, which may hold a secret.
#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    base: String,
    host: String,
    query: Option<String>,
}

impl Endpoint {
    /// Takes a server's address, the base of its API, or the full address of its chat completions.
    pub fn parse(url: &str) -> Result<Self, String> {
        let unfit = "an endpoint is an address such as http://localhost:11434 or https://host/v1";
        let address = Address::parse(url).ok_or(unfit)?;
        if address.has_login() {
            return Err(format!("an endpoint's address holds no name or password; put the key in {KEY_VARIABLE}"));
        }
        let Address { origin, host, path, query } = address;
        let path = match path.strip_suffix(CHAT) {
            Some(base) => base,
            None if path.is_empty() && is_azure(&host) => "/openai/v1",
            None if path.is_empty() => "/v1",
            None => &path,
        };
        Ok(Self { base: origin + path, host, query })
    }

    pub(crate) fn chat_url(&self) -> String {
        format!("{}{CHAT}{}", self.base, self.query.as_ref().map(|query| format!("?{query}")).unwrap_or_default())
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        self.base.starts_with("https:")
    }

    pub(crate) fn is_azure(&self) -> bool {
        is_azure(&self.host) || self.base.contains("/openai/deployments/")
    }

    /// The context where none is set. Ollama's is this small by default, and it cuts a longer prompt without a word.
    pub(crate) fn usual_context(&self) -> usize {
        if self.host == OPENAI || self.is_azure() { 128_000 } else { 4096 }
    }

    /// The key for this endpoint. A vendor's own variable is read only for that vendor's hosts.
    pub fn key(&self, variable: impl Fn(&str) -> Option<String>) -> Option<Key> {
        let vendor = match self.host.as_str() {
            _ if !self.is_encrypted() => None,
            OPENAI => Some("OPENAI_API_KEY"),
            host => is_azure(host).then_some("AZURE_OPENAI_API_KEY"),
        };
        let keys = [KEY_VARIABLE].into_iter().chain(vendor).filter_map(variable);
        keys.map(|key| key.trim().to_owned()).find(|key| !key.is_empty()).map(Key)
    }
}

fn is_azure(host: &str) -> bool {
    AZURE.iter().any(|ending| host.ends_with(ending))
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.base)
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.base)
    }
}

/// A secret. It cannot be printed.
#[derive(Clone)]
pub struct Key(pub(crate) String);

impl Key {
    /// A server's text without the key, which some quote in their errors. A short key is a placeholder such as "none",
    /// and taking that out would damage answers.
    pub(crate) fn removed_from(&self, text: &str) -> String {
        if self.0.len() < 8 { text.to_owned() } else { text.replace(&self.0, "[key]") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_an_address_leads_to_the_chat() {
        for (given, chat) in [
            ("http://LocalHost:11434/", "http://localhost:11434/v1/chat/completions"),
            ("http://[::1]:8/v1", "http://[::1]:8/v1/chat/completions"),
            ("https://h.example/a/v1/chat/completions", "https://h.example/a/v1/chat/completions"),
            ("https://r.openai.azure.com", "https://r.openai.azure.com/openai/v1/chat/completions"),
            (
                "https://h.example/openai/deployments/d?v=1",
                "https://h.example/openai/deployments/d/chat/completions?v=1",
            ),
        ] {
            assert_eq!(Endpoint::parse(given).unwrap().chat_url(), chat);
        }
        for unfit in ["", "localhost:11434", "ftp://h.example", "http://me:secret@h.example", "http://a b"] {
            assert!(!Endpoint::parse(unfit).unwrap_err().contains("secret"));
        }
    }

    #[test]
    fn a_vendor_s_key_is_for_that_vendor_alone() {
        let key = |url: &str| {
            let variable = |name: &str| (name != KEY_VARIABLE).then(|| name.to_owned());
            Endpoint::parse(url).unwrap().key(variable).map(|key| key.0)
        };
        assert_eq!(key("https://api.openai.com").as_deref(), Some("OPENAI_API_KEY"));
        assert_eq!(key("https://r.openai.azure.com").as_deref(), Some("AZURE_OPENAI_API_KEY"));
        for other in ["http://api.openai.com", "https://api.openai.com.example", "http://localhost:1"] {
            assert_eq!(key(other), None);
        }
    }
}
