//! Keeps a private repository's names out of everything that is stored or shown.

use regex::{Captures, Match, Regex};
use sha2::{Digest, Sha256};

use super::languages;

/// A shorter name can't be told from any other text.
const MIN_NAME_LENGTH: usize = 3;
/// From this length on, a name is also hidden inside a longer word.
const DISTINCTIVE: usize = 6;

/// Gives each spelling of a name the same alias everywhere, so that redacted paths still match each other.
#[derive(Debug, Clone)]
pub(crate) struct Redactor {
    names: Regex,
    /// Without it, an alias could be checked against a guessed name.
    salt: String,
}

impl PartialEq for Redactor {
    fn eq(&self, other: &Self) -> bool {
        self.names.as_str() == other.names.as_str() && self.salt == other.salt
    }
}

impl Redactor {
    /// Names match in any case, and with `-`, `_` and `.` exchanged or left out. An owner matches only before a name.
    ///
    /// None may hold a slash: each part of a path must get one alias, whatever stands around it.
    pub(crate) fn new(names: &[&str], owners: &[&str], salt: String) -> Result<Self, regex::Error> {
        let any_of = |names: &[&str]| {
            let mut names: Vec<&str> = names.iter().copied().filter(|name| name.len() >= MIN_NAME_LENGTH).collect();
            names.sort_by_key(|name| (std::cmp::Reverse(name.len()), *name));
            let loosely = |name: &&str| {
                let words: Vec<_> =
                    name.split(['-', '_', '.']).filter(|it| !it.is_empty()).map(regex::escape).collect();
                (!words.is_empty()).then(|| words.join("[-_.]?"))
            };
            Vec::from_iter(names.iter().filter_map(loosely).chain([r"[^\s\S]".to_owned()])).join("|")
        };
        let redactor = Self { names: Regex::new(&format!("(?i)(?:({})/)?({})", any_of(owners), any_of(names)))?, salt };
        // The log of `--verbose` shows git's arguments, which name the repository.
        let for_the_log = redactor.clone();
        crate::verbose::add_filter(move |line| for_the_log.text(line));
        Ok(redactor)
    }

    /// Differs between repositories, and names none.
    pub(crate) fn digest(&self) -> String {
        hex::encode(Sha256::digest(&self.salt))
    }

    pub(crate) fn text(&self, text: &str) -> String {
        let redacted = |found: &Captures| {
            let Some(name) = found.get(2).filter(|name| is_a_name(text, *name)) else { return found[0].to_owned() };
            let owner = found.get(1).map(|owner| self.alias(owner.as_str()) + "/");
            owner.unwrap_or_default() + &self.alias(name.as_str())
        };
        self.names.replace_all(text, redacted).into_owned()
    }

    fn alias(&self, name: &str) -> String {
        let digest = Sha256::new().chain_update(&self.salt).chain_update(name).finalize();
        format!("private{}", hex::encode(&digest[..3]))
    }
}

/// Not a JSON key, a file's extension, or a few letters of another word.
fn is_a_name(text: &str, found: Match) -> bool {
    let (before, after) = (&text[..found.start()], &text[found.end()..]);
    let is_letter = |letter: char| letter.is_ascii_alphanumeric();
    // The letter of an escape, as in JSON's `\n`, is no part of a word.
    let joins_before = before.ends_with(is_letter) && !["\\n", "\\r", "\\t"].iter().any(|it| before.ends_with(it));
    let is_in_a_word = joins_before || after.starts_with(is_letter);
    let is_json_key = before.ends_with('"') && after.starts_with("\":");
    let is_extension = before.ends_with('.') && languages::of_file(&format!("a.{}", found.as_str())).is_some();
    !(is_json_key || is_extension || is_in_a_word && found.len() < DISTINCTIVE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gets_its_own_lasting_alias() {
        let redactor = Redactor::new(&["blue-whale"], &["acme"], "salt".into()).unwrap();
        let redacted = ["blue_whale/a.py", "BlueWhaleClient", "see acme/blue-whale"].map(|text| redactor.text(text));
        assert!(redacted.iter().all(|text| !text.to_lowercase().contains("whale") && !text.contains("acme")));
        assert_eq!(redactor.text("blue_whale/b.py").replace("b.py", "a.py"), redacted[0]);
        assert_ne!(redactor.text("blue-whale/a.py"), redacted[0]);
    }

    #[test]
    fn a_short_name_is_hidden_only_as_a_word_and_never_as_a_json_key() {
        let redactor = Redactor::new(&["line", "py"], &[], String::new()).unwrap();
        let alias = redactor.text("line");
        assert_eq!(
            redactor.text(r#"{"line": "line/inline.py\nline"}"#),
            format!(r#"{{"line": "{alias}/inline.py\n{alias}"}}"#)
        );
    }
}
