//! Takes the words, numbers and strings of one DBC statement in turn.

use shall_core::Num;

/// The identifier of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MessageId {
    pub frame: u32,
    pub is_extended: bool,
}

/// The value of an attribute. A number beyond all physical range is `None`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Number(Option<Num>),
    Text(&'a str),
}

impl<'a> Value<'a> {
    pub(super) fn number(self) -> Option<Num> {
        match self {
            Self::Number(number) => number,
            Self::Text(text) => Num::parse(text),
        }
    }

    pub(super) fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// What is left of a statement. A method that finds nothing takes nothing.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    pub(super) fn rest(self) -> &'a str {
        self.0.trim_ascii_start()
    }

    fn take(&mut self, goes_on: impl Fn(u8) -> bool) -> Option<&'a str> {
        let rest = self.rest();
        let (taken, rest) = rest.split_at(rest.bytes().take_while(|&byte| goes_on(byte)).count());
        (!taken.is_empty()).then(|| self.0 = rest).map(|()| taken)
    }

    /// What `read` finds, and nothing of what it took on the way if it fails.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub(super) fn sign(&mut self, sign: char) -> Option<()> {
        self.rest().strip_prefix(sign).map(|rest| self.0 = rest)
    }

    pub(super) fn name(&mut self) -> Option<&'a str> {
        self.take(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    pub(super) fn whole(&mut self) -> Option<u64> {
        self.attempt(|ahead| ahead.take(|byte| byte.is_ascii_digit())?.parse().ok())
    }

    pub(super) fn message(&mut self) -> Option<MessageId> {
        let id: u32 = self.attempt(|ahead| ahead.name()?.parse().ok())?;
        // Some tools write a long identifier without the bit that marks it as extended.
        Some(MessageId { frame: id & 0x1FFF_FFFF, is_extended: id > 0x7FF })
    }

    /// A number, which is `None` if it lies beyond all physical range.
    pub(super) fn number(&mut self) -> Option<Option<Num>> {
        const EXACT_DIGITS: usize = f64::DIGITS as usize;
        self.attempt(|ahead| {
            let text = ahead.take(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'))?;
            if let Ok(whole) = text.parse::<i64>().map(i128::from).or_else(|_| text.parse::<u64>().map(i128::from)) {
                return Some(Some(Num::int(whole)));
            }
            // Editors print their floating-point numbers with more digits than those have.
            let float = text.parse().ok()?;
            Some(if text.len() <= EXACT_DIGITS { Num::parse(text) } else { Num::from_f64(float) })
        })
    }

    /// The content of a string, with its escapes still in it.
    pub(super) fn string(&mut self) -> Option<&'a str> {
        let inside = self.rest().strip_prefix('"')?;
        let bytes = inside.as_bytes();
        let end = (0..bytes.len()).find(|&at| bytes[at] == b'"' && (at == 0 || bytes[at - 1] != b'\\'))?;
        self.0 = &inside[end + 1..];
        Some(&inside[..end])
    }

    /// The text of a comment. Few editors escape the quotes inside one, so it runs to the last quote of its statement.
    pub(super) fn comment(&mut self) -> Option<&'a str> {
        let (text, rest) = self.rest().strip_prefix('"')?.rsplit_once('"')?;
        if text.contains('"') && text.contains("CM_ ") {
            return self.string();
        }
        self.0 = rest;
        Some(text)
    }

    pub(super) fn value(&mut self) -> Option<Value<'a>> {
        self.string().map(Value::Text).or_else(|| self.number().map(Value::Number))
    }

    /// The names of nodes, with commas or blanks between them.
    pub(super) fn nodes(mut self) -> impl Iterator<Item = &'a str> {
        std::iter::from_fn(move || self.next_node())
    }

    pub(super) fn next_node(&mut self) -> Option<&'a str> {
        while self.sign(',').is_some() {}
        self.name()
    }

    /// Whether nothing but a remark is left.
    pub(super) fn is_at_end(self) -> bool {
        self.rest().is_empty() || self.rest().starts_with("//")
    }
}
