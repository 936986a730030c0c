//! What a commit's message says about security.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::cwe::Cwe;

/// The names of flaws, each with a CWE that stands for its kind.
const FLAWS: [(Cwe, &str); 18] = [
    (Cwe(89), r"sql[ -]?injections?|sqli"),
    (Cwe(78), r"(command|shell|argument)[ -]injections?"),
    (Cwe(94), r"(code|template|eval)[ -]injections?|ssti"),
    (Cwe(79), r"xss|cross[ -]site[ -]scripting|html[ -]injections?"),
    (Cwe(22), r"(path|directory)[ -]traversals?|zip[ -]?slip"),
    (Cwe(918), r"ssrf|server[ -]side request forgery"),
    (Cwe(601), r"open[ -]redirect\w*"),
    (Cwe(611), r"xxe|external entit(y|ies)"),
    (Cwe(352), r"[cx]srf|cross[ -]site request forgery"),
    (Cwe(862), r"auth\w* bypass|privilege escalation|idor|missing (auth\w*|permission|access) checks?"),
    (Cwe(502), r"(unsafe|insecure) deseriali[sz]ation|object injection"),
    (Cwe(1321), r"proto(type)?[ -]pollution"),
    (
        Cwe(119),
        r"(buffer|heap|stack[ -]based)[ -](over|under)(flow|run|read)s?|out[ -]of[ -]bounds? (read|write|access)",
    ),
    (Cwe(416), r"use[ -]after[ -]free|double[ -]free"),
    (Cwe(190), r"integer (over|under)flows?"),
    (Cwe(476), r"null[ -](pointer |ptr )?deref\w*"),
    (Cwe(798), r"hard-?coded (password|secret|credential|key)s?"),
    (Cwe(1333), r"redos|catastrophic backtracking"),
];

/// Calls whose removal is likely a fix, each with the CWE of the flaw that it allows.
const DANGEROUS_CALLS: [(Cwe, &str); 5] = [
    (Cwe(94), r"eval|exec|new Function"),
    (Cwe(78), r"shell ?= ?True|os\.system|os\.popen|shell_exec"),
    (Cwe(502), r"pickle(\.loads?)?|yaml\.load|unserialize|Marshal\.load"),
    (Cwe(79), r"innerHTML|dangerouslySetInnerHTML|document\.write|html_safe|mark_safe"),
    (Cwe(119), r"strcpy|strcat|sprintf"),
];

/// What comes before the name of a call that a commit takes out, as in "avoid the use of `".
const REMOVAL: &str = r"(remov(e[sd]?|ing)|replac(e[sd]?|ing)|avoid(s|ed|ing)?|drop(s|ped)?|rid of|instead of|stop using|(not|don't|never|no longer) use)( (the|an?|all|unsafe|insecure|dangerous|uses?|usage|using|calls?|of|to))* `?";

/// What may follow the call's name. It tells "remove eval from the parser" from "remove eval script".
const AFTER_A_CALL: &str = r"[(`,;]|\.?\s*$|\.\s|\s(\(|(from|in|with|by|for|and|to|when|calls?|usage|use)\b)";

/// Marks a security fix without naming the flaw.
const GENERAL: &str = r"(?i)\b(cve-\d+-\d+|ghsa(-\w{4}){3}|cwe-\d+|vulnerab\w+|exploit\w*|security|rce|remote code execution|denial of service|\w+ injection)\b";

/// Might be said of a security fix, and as often of something else. Each entry is the start of a word.
const HINTS: &str = r"(?i)\b(secur|insecur|vulnerab|cve-|cwe-|ghsa-|pysec-|rustsec-|osv\.dev|nvd\.nist|snyk|huntr|hackerone|exploit|attack|inject|travers|sanit[iy]|escap|unsafe|malicious|malformed|crafted|untrusted|pollut|bypass|harden|advisor|revert|follow[- ]?up|overflow|underflow|overrun|over-?read|bounds|oob\b|uaf\b|off[- ]by[- ]one|crash|segfault|segv|corrupt|leak|uninitiali|fuzz|[amtu]b?san\b|dos\b|infinite (loop|recursion)|race condition|privilege|permission|unauthori|unauthenticat|spoof|forge[rd]|symlink|deseriali|clickjack|smuggl)";

static NAMED_FLAWS: LazyLock<Vec<(Cwe, Regex)>> =
    LazyLock::new(|| FLAWS.iter().map(|(cwe, names)| (*cwe, pattern(&format!(r"(?i)\b({names})\b")))).collect());

static REMOVED_CALLS: LazyLock<Vec<(Cwe, Regex)>> = LazyLock::new(|| {
    let removal = |calls| pattern(&format!(r"(?im)\b(?<words>{REMOVAL}({calls}))({AFTER_A_CALL})"));
    DANGEROUS_CALLS.iter().map(|(cwe, calls)| (*cwe, removal(calls))).collect()
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns of this file are valid")
}

/// The words that mark the commit as a security fix.
pub(super) fn evidence(message: &str) -> Vec<String> {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| pattern(GENERAL));
    let patterns = NAMED_FLAWS.iter().map(|(_, names)| names).chain([&*MARKS]);
    let found = patterns.flat_map(|pattern| pattern.find_iter(message)).map(|words| words.as_str().to_lowercase());
    let mut found: BTreeSet<String> = found.filter(|words| words != "dependency injection").collect();
    let removals = REMOVED_CALLS.iter().flat_map(|(_, removal)| removal.captures_iter(message));
    found.extend(removals.map(|removal| removal["words"].replace('`', "").to_lowercase()));
    found.into_iter().collect()
}

/// Whether the commit could have to do with security. A benign change must not.
pub(super) fn is_suspect(message: &str) -> bool {
    static SUSPECT: LazyLock<Regex> = LazyLock::new(|| pattern(HINTS));
    SUSPECT.is_match(message) || !evidence(message).is_empty()
}

/// The CVE and GHSA ids in the message.
pub(super) fn advisories(message: &str) -> Vec<String> {
    static ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(cve)(-\d{4}-\d+)\b|\b(ghsa)((?:-\w{4}){3})\b"));
    let spell = |id: regex::Captures| {
        let (_, [kind, rest]) = id.extract();
        kind.to_uppercase() + &rest.to_lowercase()
    };
    let ids: BTreeSet<String> = ID.captures_iter(message).map(spell).collect();
    ids.into_iter().collect()
}

/// The CWEs that the message gives by number, or else those of the flaws that it names, or of the calls that it removes.
pub(super) fn cwes(message: &str) -> Vec<Cwe> {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\bcwe-\d+"));
    let mut cwes: BTreeSet<Cwe> = NUMBERED.find_iter(message).filter_map(|cwe| Cwe::parse(cwe.as_str())).collect();
    for patterns in [&*NAMED_FLAWS, &*REMOVED_CALLS] {
        if cwes.is_empty() {
            cwes.extend(patterns.iter().filter(|(_, words)| words.is_match(message)).map(|(cwe, _)| *cwe));
        }
    }
    cwes.into_iter().collect()
}
