//! A query in words: an error message, keywords or a question.

use memchr::memmem::Finder;
use regex::bytes::Regex;

use super::vocabulary::{self, FAILURES, FILLERS, KINDS, OPENERS, RELATED, SUBJECTS, lists};

const MAX_TERMS: usize = u32::BITS as usize;
const MAX_TERM_BYTES: usize = 200;
/// A shorter term must start a word, as `port` does not in `import`.
const DISTINCTIVE_BYTES: usize = 7;
/// A shorter term must also end one.
const STEM_BYTES: usize = 4;

/// Which terms a text has, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Matched {
    pub itself: u32,
    /// Only in other words.
    pub in_effect: u32,
}

impl Matched {
    /// For a query of one term.
    pub fn whole(is_found: bool) -> Self {
        Self { itself: is_found.into(), in_effect: 0 }
    }

    pub fn either(self) -> u32 {
        self.itself | self.in_effect
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Specific,
    /// As `build` in "why did the build fail".
    Subject,
    /// As `fail` there.
    Failure,
}

#[derive(Debug)]
pub struct Term {
    pub role: Role,
    spellings: Vec<Finder<'static>>,
    related: Vec<Finder<'static>>,
}

#[derive(Debug)]
pub struct Words {
    pub terms: Vec<Term>,
    /// Each two neighbours, as they were written but in lower case.
    pub pairs: Vec<String>,
    /// Its answer need not have all its words.
    pub is_question: bool,
    pub asks_for_failures: bool,
}

impl Words {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let lower = text.to_lowercase();
        let bare = |word| str::trim_matches(word, |it: char| !it.is_alphanumeric());
        let mut words: Vec<_> =
            lower.split_whitespace().map(bare).filter(|it| !it.is_empty()).collect();
        if words.is_empty() {
            words = lower.split_whitespace().collect();
        }
        let has = |list| words.iter().any(|word| lists(list, word));
        let asks_for_failures = has(FAILURES) || words.contains(&"why");
        let opens_question = words.len() > 1 && lists(OPENERS, words[0]);
        let is_question =
            opens_question || (text.ends_with('?') && !text.contains(':')) || has(KINDS);

        let mut chosen: Vec<_> =
            words.iter().copied().filter(|word| !lists(FILLERS, word)).collect();
        // As in "what happened".
        let asks_for_failures = asks_for_failures || (chosen.is_empty() && is_question);
        if chosen.is_empty() && !asks_for_failures {
            chosen = words.clone();
        }
        let mut terms: Vec<Term> = Vec::new();
        for term in chosen.iter().map(|word| Term::new(word, asks_for_failures)) {
            if terms.len() < MAX_TERMS && terms.iter().all(|known| known.text() != term.text()) {
                terms.push(term);
            }
        }
        let is_general = terms.iter().all(|term| term.role != Role::Specific);
        let written: Vec<_> = lower.split_whitespace().take(2 * MAX_TERMS).collect();
        let pairs = written.windows(2).filter(|pair| !pair.iter().all(|word| lists(FILLERS, word)));
        (!words.is_empty()).then(|| Self {
            pairs: pairs.map(|pair| pair.join(" ").trim_end_matches('?').to_owned()).collect(),
            is_question: is_question || is_general,
            asks_for_failures,
            terms,
        })
    }

    /// Whether a failure answers it even with none of its words.
    pub fn takes_any_failure(&self) -> bool {
        self.is_question && self.asks_for_failures
    }

    pub fn can_match_in_part(&self) -> bool {
        !matches!(&self.terms[..], [only] if only.related.is_empty())
    }

    pub fn has_all(&self, matched: Matched) -> bool {
        matched.itself.count_ones() as usize == self.terms.len()
    }

    /// A mask can add stars to a text, and make a word's end, but no letters.
    pub fn may_have_all_once_masked(&self, lower: &[u8]) -> bool {
        let may_be_there =
            |it: &Finder<'_>| it.find(lower).is_some() || it.needle().contains(&b'*');
        self.terms.iter().all(|term| term.spellings.iter().any(may_be_there))
    }

    /// The bits of the terms that are worth a record's place in an answer.
    pub fn specific(&self) -> u32 {
        self.bits(|term| term.role == Role::Specific)
    }

    /// Finds each text that has one of those, in lower case.
    pub fn any_specific(&self) -> Option<Regex> {
        let specific = self.terms.iter().filter(|term| term.role == Role::Specific);
        any_of(specific.flat_map(|term| term.spellings.iter().chain(&term.related)))
    }

    /// Finds each text that has them all, by the one that is rarest in `sample`.
    pub fn rarest(&self, sample: &[u8]) -> Option<Regex> {
        let hits = |term: &Term| {
            term.spellings.iter().map(|it| it.find_iter(sample).count()).sum::<usize>()
        };
        let rarest =
            self.terms.iter().min_by_key(|term| (hits(term), usize::MAX - term.text().len()))?;
        any_of(rarest.spellings.iter())
    }

    pub(super) fn matched(&self, text: &[u8], lower: &[u8]) -> Matched {
        let itself = self.bits(|term| find(&term.spellings, text, lower).is_some());
        let related = self.bits(|term| find(&term.related, text, lower).is_some());
        Matched { itself, in_effect: related & !itself }
    }

    pub(super) fn focus(&self, text: &[u8]) -> Option<usize> {
        let lower = text.to_ascii_lowercase();
        let places = self.terms.iter().filter_map(|term| {
            let at = find(&term.spellings, text, &lower)
                .or_else(|| find(&term.related, text, &lower))?;
            Some(((term.role == Role::Specific, term.text().len()), at))
        });
        places.max().map(|(_, at)| at)
    }

    fn bits(&self, test: impl Fn(&Term) -> bool) -> u32 {
        self.terms
            .iter()
            .enumerate()
            .fold(0, |bits, (index, term)| bits | u32::from(test(term)) << index)
    }
}

impl Term {
    fn new(word: &str, asks_for_failures: bool) -> Self {
        let word = word.strip_suffix("'s").unwrap_or(word);
        let stem = vocabulary::stem(&word[..word.floor_char_boundary(MAX_TERM_BYTES)]);
        let role = match asks_for_failures {
            true if lists(FAILURES, word) => Role::Failure,
            true if SUBJECTS.split(' ').any(|subject| vocabulary::stem(subject) == stem) => {
                Role::Subject
            }
            _ => Role::Specific,
        };
        // A log is put in lower case only as far as it is ASCII.
        let (first, rest) = stem.split_at(stem.ceil_char_boundary(1));
        let mut spellings = vec![stem.to_owned(), first.to_uppercase() + rest, stem.to_uppercase()];
        spellings.iter_mut().for_each(|spelling| spelling.make_ascii_lowercase());
        spellings.dedup();
        if stem.contains(['"', '\\']) {
            let in_json = serde_json::Value::from(stem).to_string();
            spellings.push(in_json[1..in_json.len() - 1].to_owned());
        }
        let related =
            RELATED.iter().filter(|(stems, _)| lists(stems, stem)).flat_map(|(_, texts)| *texts);
        let finder = |text: &str| Finder::new(text).into_owned();
        Self {
            role,
            spellings: spellings.iter().map(|text| finder(text)).collect(),
            related: related.map(|text| finder(text)).collect(),
        }
    }

    fn text(&self) -> &[u8] {
        self.spellings[0].needle()
    }
}

fn find(finders: &[Finder<'_>], text: &[u8], lower: &[u8]) -> Option<usize> {
    finders.iter().find_map(|finder| {
        finder.find_iter(lower).find(|at| stands_alone(text, *at, finder.needle().len()))
    })
}

/// Whether the bytes at `start` are a word, its stem, or a part of a name such as `ECONNREFUSED`.
fn stands_alone(text: &[u8], start: usize, length: usize) -> bool {
    let is_boundary = |at: usize| match (&text[..at], text.get(at)) {
        ([] | [.., b'\\', b'n' | b't'], _) | (_, None) => true,
        ([.., before], Some(after)) if before.is_ascii_digit() => !after.is_ascii_digit(),
        ([.., before], Some(after)) => {
            !(before.is_ascii_alphabetic() && after.is_ascii_lowercase())
        }
    };
    let end = start + length;
    let is_stem = length >= STEM_BYTES && !text[end - 1].is_ascii_digit();
    let is_inflected = || {
        let rest = &text[end..];
        let ending = &rest[..rest.iter().take_while(|byte| byte.is_ascii_lowercase()).count()];
        matches!(ending, [b's'] | [.., b'e', b'd'] | [.., b'i', b'n', b'g'])
    };
    (is_boundary(start) || length >= DISTINCTIVE_BYTES)
        && (is_stem || is_boundary(end) || is_inflected())
}

fn any_of<'a>(finders: impl Iterator<Item = &'a Finder<'static>>) -> Option<Regex> {
    // Stars may stand for a secret, so the text that is not yet masked need not have them.
    let texts =
        finders.filter_map(|it| it.needle().split(|byte| *byte == b'*').max_by_key(|it| it.len()));
    let texts: Vec<_> = texts.map(|it| regex::escape(&String::from_utf8_lossy(it))).collect();
    (!texts.is_empty())
        .then(|| Regex::new(&texts.join("|")).expect("the texts are escaped, and few"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_all(query: &str, text: &str) -> bool {
        let words = Words::parse(query).unwrap();
        words.has_all(words.matched(text.as_bytes(), text.to_ascii_lowercase().as_bytes()))
    }

    #[test]
    fn a_word_matches_its_forms_and_its_part_in_a_name() {
        for (query, text) in [
            ("connections refused", "connect ECONNREFUSED"),
            ("invoice", "seedInvoices"),
            ("the job stopped", "stopping 2 jobs"),
            ("'./a.js' 500", "Cannot find ./a.js after 500ms"),
            ("échec", "ÉCHEC du test"),
            ("=>", "a => b"),
        ] {
            assert!(has_all(query, text), "{query}");
        }
        for (query, text) in [("port", "import"), ("500", "15002"), ("db", "dbus")] {
            assert!(!has_all(query, text), "{query}");
        }
    }

    #[test]
    fn tells_a_question_from_a_message() {
        let takes_any_failure = |query| Words::parse(query).unwrap().takes_any_failure();
        for query in [
            "why did the build fail",
            "what happened?",
            "database errors",
            "tests failing",
            "error",
        ] {
            assert!(takes_any_failure(query), "{query}");
        }
        for query in [
            "Error: connect ECONNREFUSED",
            "payment failed",
            "which port is open",
            "error TS1: Did you mean 'a'?",
        ] {
            assert!(!takes_any_failure(query), "{query}");
        }
    }
}
