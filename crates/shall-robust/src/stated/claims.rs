//! Reads sentences that plainly state a result: "returns -1 if p is NULL", "If len exceeds 8, f shall return E_LEN".
//!
//! A condition counts only if every word of it is read, since a wrong expectation blames a sound function.

use crate::unit::words::is_identifier_character;

const RETURNS: [&str; 4] = ["return", "returns", "retval", "result"];
/// Before "returns", these limit or weaken what follows.
const HEDGES: &str = "if when while unless after before otherwise else once until in during for on with without not never may \
    can might could should only usually typically formerly previously used which callback handler callee";
/// In a condition, these make the rest of it depend on words that may not be read.
const EXCEPTIONS: [&str; 8] = ["unless", "except", "but", "provided", "while", "only", "when", "if"];
/// The words after a value that tell when it is the result.
const LEADS: [&str; 7] = ["if", "when", "on", "for", "upon", "otherwise", "else"];
const FILLERS: [&str; 8] = ["the", "parameter", "argument", "given", "either", "pointer", "a", "an"];
const COMPARISONS: [(&str, &str); 6] = [
    (">=", ">=|at least|greater than or equal to|not less than|not below"),
    ("<=", "<=|at most|less than or equal to|not greater than|not above|does not exceed"),
    (">", ">|greater than|larger than|bigger than|more than|higher than|above|over|exceeds"),
    ("<", "<|less than|smaller than|lower than|below|under"),
    ("!=", "!=|not equal to|not"),
    ("==", "==|=|equal to|equals|"),
];

/// A parameter compared with a constant, both as C writes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Comparison {
    pub parameter: String,
    pub operator: &'static str,
    pub operand: String,
}

impl std::fmt::Display for Comparison {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {}", self.parameter, self.operator, self.operand)
    }
}

/// A result, and when it is due.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub value: String,
    /// The result is due if all comparisons of one of these hold.
    pub cases: Vec<Vec<Comparison>>,
    /// Whether it is due in further cases, which were not read.
    pub has_unread: bool,
}

/// The names that a sentence is read against.
pub(crate) struct Names<'a> {
    pub parameters: &'a [String],
    /// The other functions, about which a sentence may be instead.
    pub others: &'a [String],
    pub is_constant: &'a dyn Fn(&str) -> bool,
}

fn tokens(text: &str) -> Vec<String> {
    let text = text.replace('≤', "<=").replace('≥', ">=").replace('−', "-").replace("...", "..").replace("()", "");
    let (mut found, mut rest) = (Vec::<String>::new(), text.as_str());
    while let Some(first) = rest.chars().next() {
        let digit_at = |at: usize| rest.get(at..).is_some_and(|after| after.starts_with(|c: char| c.is_ascii_digit()));
        let is_glued = text[..text.len() - rest.len()].ends_with(is_identifier_character);
        let from = usize::from(first == '-' && !is_glued && rest[1..].starts_with(is_identifier_character));
        let goes_on = |at: usize, c: char| {
            at < from
                || (c == ':' && at > 0 && (rest[at..].starts_with("::") || rest[..=at].ends_with("::")))
                || is_identifier_character(c)
                || (matches!(c, '.' | ',') && digit_at(from) && digit_at(at + 1))
        };
        let length = match rest.char_indices().find(|&(at, c)| !goes_on(at, c)).map_or(rest.len(), |(at, _)| at) {
            0 if ["<=", ">=", "!=", "==", "..", "->", "||", "&&"].iter().any(|pair| rest.starts_with(pair)) => 2,
            0 => first.len_utf8(),
            length => length,
        };
        let (token, after) = rest.split_at(length);
        let is_markup =
            matches!(first, '@' | '\\') && ["p ", "a ", "c ", "ref "].iter().any(|tag| after.starts_with(tag));
        rest = if is_markup { after.trim_start_matches(is_identifier_character) } else { after };
        let token =
            [("||", "or"), ("&&", "and")].iter().find(|(sign, _)| *sign == token).map_or(token, |(_, word)| word);
        found.extend((!is_markup && !first.is_whitespace() && !"`#".contains(first)).then(|| token.to_owned()));
    }
    found
}

fn is(token: &str, words: &[&str]) -> bool {
    words.iter().any(|word| token.eq_ignore_ascii_case(word))
}

impl Names<'_> {
    fn value(&self, token: &str) -> Option<String> {
        let known = [("null", "NULL"), ("nullptr", "NULL"), ("zero", "0"), ("true", "true"), ("false", "false")];
        let word = known.iter().find(|(word, _)| token.eq_ignore_ascii_case(word) && !self.is_parameter(token));
        let is_constant = !self.is_parameter(token) && (self.is_constant)(token);
        word.map(|(_, value)| (*value).to_owned()).or_else(|| is_constant.then(|| token.to_owned()))
    }

    fn is_parameter(&self, token: &str) -> bool {
        self.parameters.iter().any(|name| name == token)
    }

    /// What is said of a parameter, as comparisons of which one has to hold.
    fn predicate(&self, words: &[&str]) -> Option<Vec<(&'static str, String)>> {
        let words = words.strip_prefix(&["is"]).or(words.strip_prefix(&["are"])).unwrap_or(words);
        let outside = |low: &str, high: &str| Some(vec![("<", self.value(low)?), (">", self.value(high)?)]);
        let plain: Vec<_> = words.iter().copied().filter(|word| !is(word, &["of", "range", "[", "]"])).collect();
        match plain[..] {
            ["negative"] => Some(vec![("<", "0".to_owned())]),
            ["positive"] => Some(vec![(">", "0".to_owned())]),
            ["not", "positive"] => Some(vec![("<=", "0".to_owned())]),
            ["outside" | "out", low, "to" | "..", high] | ["not", "in" | "within", low, "to" | "..", high] => {
                outside(low, high)
            }
            [limit, "or_more"] => Some(vec![(">=", self.value(limit)?)]),
            [limit, "or_less"] => Some(vec![("<=", self.value(limit)?)]),
            _ => {
                let (operand, phrase) = words.split_last()?;
                let phrase = phrase.join(" ").replace('_', " ").to_lowercase();
                let (operator, _) =
                    COMPARISONS.iter().find(|(_, known)| known.split('|').any(|known| known == phrase))?;
                Some(vec![(operator, self.value(operand)?)])
            }
        }
    }

    /// The parts of a condition between its "or", "and" and commas, each as alternatives, or as `None` if it is not read.
    fn parts(&self, words: &[&str]) -> Vec<Option<Vec<Comparison>>> {
        let (mut parts, mut waiting, mut subjects) = (Vec::new(), Vec::new(), Vec::new());
        for part in words.split(|word| is(word, &["or", "and", ","])).filter(|part| !part.is_empty()) {
            let rest = match part {
                [name] if self.is_parameter(name) => {
                    waiting.push(*name);
                    continue;
                }
                [name, rest @ ..] if self.is_parameter(name) => {
                    subjects = std::mem::take(&mut waiting).into_iter().chain([*name]).collect();
                    rest
                }
                _ => part,
            };
            // A value alone goes on with "len is 1 or 2". After "len < 0 or" it may be another result.
            let follows_value = matches!(parts.last(), Some(Some(last)) if Vec::as_slice(last).iter().all(|one: &Comparison| one.operator == "=="));
            let is_loose = matches!(part, [only] if self.value(only).is_some()) && !follows_value;
            let Some(predicate) =
                self.predicate(rest).filter(|_| !subjects.is_empty() && waiting.is_empty() && !is_loose)
            else {
                (subjects, waiting) = (Vec::new(), Vec::new());
                parts.push(None);
                continue;
            };
            for subject in &subjects {
                let compare = |(operator, operand): &(&'static str, String)| Comparison {
                    parameter: (*subject).to_owned(),
                    operator,
                    operand: operand.clone(),
                };
                parts.push(Some(predicate.iter().map(compare).collect()));
            }
        }
        parts.extend(waiting.first().map(|_| None));
        parts
    }

    fn claim(&self, value: String, condition: &[String]) -> Claim {
        let mut text = format!(" {} ", condition.join(" "));
        for (phrase, word) in [
            (" than or equal ", " than_or_equal "),
            (" or more ", " or_more "),
            (" or less ", " or_less "),
            (" or if ", " or "),
            (" or when ", " or "),
        ] {
            text = if text.contains(&format!("{phrase}than ")) { text } else { text.replace(phrase, word) };
        }
        let mut words: Vec<_> =
            text.split_whitespace().filter(|word| self.is_parameter(word) || !is(word, &FILLERS)).collect();
        while words.pop_if(|last| is(last, &[",", ";", "or", "and"])).is_some() {}
        if let [.., ",", "or", last] = words[..]
            && self.value(last).is_some()
        {
            words.truncate(words.len() - 3);
        }
        let (parts, has) = (self.parts(&words), |known: &[&str]| words.iter().any(|word| is(word, known)));
        let is_read = parts.iter().all(Option::is_some);
        // An unread part after a comma may be a reservation, and "not 1 or 2" does not mean what its parts do.
        let is_plain = is_read || (has(&["or"]) && !has(&["(", ":", "-"]));
        let is_negated_list = has(&["not"]) && parts.len() > 1;
        let cases: Vec<Vec<_>> = match has(&["and"]) {
            _ if has(&EXCEPTIONS) || !is_plain || (is_negated_list && !has(&["and"])) => Vec::new(),
            true if has(&["or"]) || !is_read || parts.iter().flatten().any(|part| part.len() > 1) => Vec::new(),
            true => vec![parts.into_iter().flatten().flatten().collect()],
            false => parts.into_iter().flatten().flatten().map(|comparison| vec![comparison]).collect(),
        };
        Claim { value, has_unread: cases.is_empty() || !is_read, cases }
    }

    /// "If CONDITION, f returns VALUE".
    fn inverted(&self, before: &[String], after: &[String]) -> Option<Claim> {
        let end = before.iter().rposition(|word| is(word, &[",", "then"])).unwrap_or(before.len());
        let (condition, subject) = before.split_at(end);
        let (opener, condition) = condition.split_first()?;
        let ends = after.get(1).is_none_or(|next| is(next, &["and", "without", "immediately"]));
        let is_plain = is(opener, &["if", "when"]) && ends && self.is_plain_subject(subject);
        let value = self.value(after.first()?)?;
        let condition: Vec<_> = condition.iter().filter(|word| *word != "then").cloned().collect();
        is_plain.then(|| self.claim(value, &condition))
    }

    fn is_plain_subject(&self, words: &[String]) -> bool {
        !words
            .iter()
            .any(|word| self.others.contains(word) || HEDGES.split(' ').any(|hedge| word.eq_ignore_ascii_case(hedge)))
    }

    /// "returns VALUE if CONDITION, VALUE if CONDITION, VALUE otherwise".
    fn listed(&self, is_retval: bool, words: &[String]) -> Vec<Claim> {
        let opens = |at: usize| {
            let follows = at == 0 || is(&words[at - 1], &[",", ";", "or", "and", "returns", "else", "otherwise"]);
            let leads = words.get(at + 1).is_some_and(|next| is(next, &LEADS));
            let is_default = at > 0 && is(&words[at - 1], &["else", "otherwise"]);
            follows && (leads || is_default || at == 0) && self.value(&words[at]).is_some()
        };
        let starts: Vec<_> = (0..words.len()).filter(|&at| opens(at)).collect();
        let ends = starts.iter().skip(1).copied().chain([words.len()]);
        let claim = |(&start, end): (&usize, usize)| {
            let (value, mut rest) = (self.value(&words[start])?, &words[start + 1..end]);
            while let Some((_, shorter)) =
                rest.split_last().filter(|(last, _)| is(last, &[",", ";", "returns", "else", "otherwise", "and", "or"]))
            {
                rest = shorter;
            }
            let rest =
                if is_retval && rest.first().is_some_and(|first| is(first, &["-", ":"])) { &rest[1..] } else { rest };
            match rest.split_first() {
                Some((opener, condition)) if is(opener, &["if", "when"]) => Some(self.claim(value, condition)),
                _ if is_retval => Some(self.claim(value, rest)),
                None => None,
                _ => Some(self.claim(value, rest)).map(|claim| Claim { cases: Vec::new(), has_unread: true, ..claim }),
            }
            .filter(|claim| {
                !claim.cases.is_empty() || !rest.iter().any(|word| word.to_lowercase().starts_with("success"))
            })
        };
        starts.iter().zip(ends).filter_map(claim).collect()
    }

    /// A text with a semicolon before each line that begins an item such as "- 0 on success".
    fn itemized(&self, text: &str) -> String {
        let (mut all, mut is_open) = (String::new(), false);
        for line in text.lines() {
            let line = line.trim().strip_prefix("- ").unwrap_or(line);
            let words = tokens(line);
            let begins = matches!(&words[..], [value, next, ..] if self.value(value).is_some() && is(next, &LEADS));
            all += &format!("{} {line} ", if begins && !is_open { ";" } else { "" });
            is_open = words.last().is_some_and(|last| {
                is(last, &["is", "not", "than", "to", "exceeds", "or"]) || last.ends_with(['<', '>', '='])
            });
        }
        all
    }

    /// The claims of a comment or a requirement. What is returned "on success" or "otherwise" is no claim.
    pub(crate) fn claims(&self, text: &str) -> Vec<Claim> {
        let (tokens, mut claims) = (tokens(&self.itemized(text)), Vec::new());
        for sentence in tokens.split(|token| matches!(token.as_str(), "." | "@" | "\\")) {
            let Some(verb) =
                sentence.iter().enumerate().position(|(at, word)| is(word, &RETURNS[..3 + usize::from(at == 0)]))
            else {
                continue;
            };
            let (before, after) = (&sentence[..verb], &sentence[verb + 1..]);
            let after =
                &after[after.iter().take_while(|word| is(word, &[":", ";", "returns", "the", "value", "a"])).count()..];
            let found = self.listed(is(&sentence[verb], &["retval"]), after);
            match self.inverted(before, after) {
                Some(claim) => claims.push(claim),
                None if self.is_plain_subject(before) => claims.extend(found),
                None => {
                    let values = found
                        .into_iter()
                        .map(|claim| claim.value)
                        .chain(after.first().and_then(|first| self.value(first)));
                    claims.extend(values.map(|value| Claim { value, cases: Vec::new(), has_unread: true }));
                }
            }
        }
        claims
    }
}

#[cfg(test)]
mod tests {
    use super::{Claim, Comparison, Names};

    fn read(text: &str) -> String {
        let is_constant =
            |token: &str| token.parse::<f64>().is_ok() || ["MAX", "E_LEN", "-EINVAL", "S::Bad"].contains(&token);
        let names = Names {
            parameters: &["p", "q", "len"].map(String::from),
            others: &["other".to_owned()],
            is_constant: &is_constant,
        };
        let comparison = |one: &Comparison| format!("{}{}{}", one.parameter, one.operator, one.operand);
        let claim = |Claim { value, cases, has_unread }: Claim| {
            let cases = cases.iter().map(|all| all.iter().map(comparison).collect::<Vec<_>>().join("&"));
            format!("{value}: {}", cases.chain(has_unread.then(|| "?".to_owned())).collect::<Vec<_>>().join("|"))
        };
        let mut claims: Vec<_> = names.claims(text).into_iter().map(claim).collect();
        claims.dedup();
        claims.join("; ")
    }

    #[test]
    fn plain_statements_are_read_and_all_others_are_declined() {
        let cases = [
            ("Returns -1 if p is NULL.", "-1: p==NULL"),
            (
                "Copies it.\n@return 0 on success, -EINVAL if @p p or `q` is a null pointer,\nE_LEN when len > MAX.",
                "-EINVAL: p==NULL|q==NULL; E_LEN: len>MAX",
            ),
            ("\\retval E_LEN len is 0 or greater than 8\n\\retval 0 Success", "E_LEN: len==0|len>8"),
            ("If len exceeds 2.5, the driver shall return E_LEN and log it.", "E_LEN: len>2.5"),
            ("f() shall return false when len is outside the range 1..8, otherwise true.", "false: len<1|len>8"),
            ("Returns 1 if len is 8 or more and p is not NULL, 0 otherwise.", "1: len>=8&p!=NULL"),
            ("Returns -1 if len is less than or equal to 0 or the queue is full.", "-1: len<=0|?"),
            ("Returns -1 if len is 0 and the queue is full.", "-1: ?"),
            ("Returns -1 if p is NULL, unless len is 0.", "-1: ?"),
            ("Returns -1 if p is NULL, in debug builds.", "-1: ?"),
            ("Returns -1 if len is not 1 or 2.", "-1: ?"),
            ("Returns -1 if len is above 8 bits.", "-1: ?"),
            ("Returns -1 if p->next is NULL or *q is 0.", "-1: ?"),
            ("Returns -1 if the mode is 3 or 4.", "-1: ?"),
            ("While locked, it shall return -1 if len is 0.", "-1: ?"),
            ("It may return -1 if len is 0. It does not return 1 if len is 1.", "-1: ?; 1: ?"),
            ("other shall return -1 if len is 0.", "-1: ?"),
            ("If len is 0, it returns 1 or 2.", "1: ?"),
            ("Returns len - 1 if len is positive.", ""),
            ("Returns -1 if len exceeds 1,000.", "-1: ?"),
            ("Returns: S::Bad if len > 7, or if it is full.", "S::Bad: len>7|?"),
            ("Returns -1 if len < 0, or 5. Returns 2 if len is 1 or 2.", "-1: len<0; 2: len==1|len==2"),
            ("Returns -1 if len < 0 or 5.", "-1: len<0|?"),
            ("Calls cb, which returns -1 if len is 0.", "-1: ?"),
            ("@return\n- 0 on success\n- -1 if p is NULL\nE_LEN if len > 8", "-1: p==NULL; E_LEN: len>8"),
        ];
        let wrong = cases
            .iter()
            .map(|(text, expected)| (text, expected, read(text)))
            .filter(|(_, expected, found)| *expected != found);
        assert_eq!(wrong.collect::<Vec<_>>(), []);
    }
}
