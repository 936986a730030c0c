//! The one path resolver: which known file does a reported path mean?
//!
//! A reported path may be longer than the known one (a container's prefix) or shorter (a Java package root). Paths
//! are compared by whole components. One report has one root, so its paths are resolved together: where they show
//! that the root is `/src`, `/src/tests/app.py` is not the key's `app.py`.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{MAX_PATH_LENGTH, composed, has_side_folder, normalise, roots};
use crate::domain::Text;
use crate::domain::edition::corrections::corrected;

/// How many files must agree on a root before it overrules a fit of several components.
const FILES_THAT_SETTLE_A_ROOT: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Resolution {
    File(Text),
    /// Several files fit equally well.
    Ambiguous(Vec<Text>),
    Unknown,
}

#[derive(Debug, Default)]
pub(crate) struct Resolver {
    /// Each known file as it was given, by its normalised path.
    exact: HashMap<Text, Text>,
    /// The normalised paths, sorted from their ends, so that those that end alike stand together.
    by_ending: OnceLock<Vec<Text>>,
    /// The known or the reported paths are bare names of files in many folders, so they share no root.
    is_rootless: bool,
    in_lower_case: OnceLock<Box<LowerCase>>,
}

/// The known files in lower case.
#[derive(Debug)]
struct LowerCase {
    resolver: Resolver,
    /// `None` where two files differ only in case.
    files: HashMap<Text, Option<Text>>,
}

/// One way in which a reported path could mean a known file.
#[derive(Debug, Clone, Copy)]
struct Fit<'a> {
    shift: Shift<'a>,
    known: &'a str,
    file: &'a Text,
}

/// What turns a reported path into a known one. Both end in `/`, unless empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Shift<'a> {
    Drop(&'a str),
    Add(&'a str),
}

impl Resolver {
    pub(crate) fn new(files: impl IntoIterator<Item = Text>) -> Self {
        let mut exact = HashMap::new();
        for file in files {
            if !exact.contains_key(&file) {
                let known = normalise(&file);
                let known = &*composed(known.trim_start_matches('/'));
                exact.entry(if *file == *known { file.clone() } else { known.into() }).or_insert(file);
            }
        }
        Self { exact, ..Self::default() }
    }

    pub(crate) fn rootless(self, is_rootless: bool) -> Self {
        Self { is_rootless, ..self }
    }

    pub(crate) fn is_rootless(&self) -> bool {
        self.is_rootless
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.exact.is_empty()
    }

    /// Whether a known file has just this normalised path.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.exact.contains_key(&*composed(path))
    }

    /// As [`Self::resolve`], without regard to case. `None` for a path that fits two files which differ only in case.
    pub(crate) fn resolve_in_any_case(&self, paths: &[String]) -> Vec<Option<Resolution>> {
        let LowerCase { resolver, files } = self.lower_case();
        let as_known = |file: &Text| files.get(file).cloned().flatten();
        let paths: Vec<String> = paths.iter().map(|path| path.to_lowercase()).collect();
        let in_known_case = |resolution| match resolution {
            Resolution::File(file) => as_known(&file).map(Resolution::File),
            Resolution::Ambiguous(files) => {
                files.iter().map(as_known).collect::<Option<_>>().map(Resolution::Ambiguous)
            }
            Resolution::Unknown => Some(Resolution::Unknown),
        };
        resolver.resolve(&paths).into_iter().map(in_known_case).collect()
    }

    /// As [`Self::has`], without regard to case.
    pub(crate) fn has_in_any_case(&self, path: &str) -> bool {
        self.lower_case().resolver.has(&path.to_lowercase())
    }

    fn lower_case(&self) -> &LowerCase {
        self.in_lower_case.get_or_init(|| {
            let mut files: HashMap<Text, Option<Text>> = HashMap::new();
            for (known, file) in &self.exact {
                files
                    .entry(known.to_lowercase().into())
                    .and_modify(|file| *file = None)
                    .or_insert_with(|| Some(file.clone()));
            }
            Box::new(LowerCase { resolver: Self::new(files.keys().cloned()).rootless(self.is_rootless), files })
        })
    }

    /// Resolves the normalised paths of one report, in order.
    pub(crate) fn resolve(&self, paths: &[String]) -> Vec<Resolution> {
        let paths: Vec<Cow<str>> = paths.iter().map(|path| composed(path)).collect();
        let fits: Vec<Vec<Fit>> = paths.iter().map(|path| self.fits(path)).collect();
        let mut report = Votes::default();
        for (path, fits) in paths.iter().zip(&fits) {
            if report.reported.insert(path) && !self.is_rootless {
                fits.iter().for_each(|fit| *report.votes.entry(fit.shift).or_default() += 1);
            }
        }
        paths.iter().zip(fits).map(|(path, fits)| report.choose(path, fits)).collect()
    }

    /// The prefixes in which a path differs from the known file that ends most like it.
    pub(crate) fn differing_prefixes<'a>(&'a self, path: &'a str) -> Option<(&'a str, &'a str)> {
        let tails = std::iter::once("").chain(roots(path)).map(|root| path.split_at(root.len()));
        tails.filter(|(_, tail)| tail.len() <= MAX_PATH_LENGTH).find_map(|(own, tail)| {
            let missing = if self.exact.contains_key(tail) { "" } else { self.ending_in(tail).next()?.0 };
            Some((own, missing))
        })
    }

    /// The known paths that have further folders before these components, each after those folders.
    fn ending_in<'a>(&'a self, tail: &'a str) -> impl Iterator<Item = (&'a str, &'a Text)> {
        let sorted = self.by_ending.get_or_init(|| {
            let mut known: Vec<Text> = self.exact.keys().cloned().collect();
            known.sort_unstable_by(|a, b| a.bytes().rev().cmp(b.bytes().rev()));
            known
        });
        let start = sorted.partition_point(|known| known.bytes().rev().lt(tail.bytes().rev().chain([b'/'])));
        let missing = move |known: &'a Text| known.strip_suffix(tail).filter(|missing| missing.ends_with('/'));
        sorted[start..].iter().map_while(move |known| Some((missing(known)?, known)))
    }

    fn fits<'a>(&'a self, path: &'a str) -> Vec<Fit<'a>> {
        if path.len() > MAX_PATH_LENGTH {
            return Vec::new();
        }
        let longer = roots(path).filter_map(|root| {
            let (known, file) = self.exact.get_key_value(&path[root.len()..])?;
            Some(Fit { shift: Shift::Drop(root), known, file })
        });
        let mut fits: Vec<Fit> = longer.collect();
        let relative = path.trim_start_matches('/');
        if !self.exact.contains_key(relative) {
            let fit =
                |(missing, known): (_, &'a Text)| Fit { shift: Shift::Add(missing), known, file: &self.exact[known] };
            fits.extend(self.ending_in(relative).map(fit));
        }
        fits.shrink_to_fit();
        fits
    }
}

/// How many of a report's files each shift would resolve.
#[derive(Default)]
struct Votes<'a> {
    reported: HashSet<&'a str>,
    votes: HashMap<Shift<'a>, usize>,
}

impl<'a> Votes<'a> {
    fn of(&self, shift: Shift<'a>) -> usize {
        self.votes.get(&shift).copied().unwrap_or(0)
    }

    fn choose(&self, path: &'a str, mut fits: Vec<Fit<'a>>) -> Resolution {
        if let Some(exact) = fits.iter().find(|fit| fit.shift == Shift::Drop("")) {
            return Resolution::File(exact.file.clone());
        }
        fits.retain(|fit| !self.is_overruled(path, fit));
        // A fit of the whole reported path outweighs one of its end alone.
        let mut whole: Vec<Text> =
            fits.iter().filter(|fit| matches!(fit.shift, Shift::Add(_))).map(|fit| fit.file.clone()).collect();
        if whole.len() > 1 {
            whole.sort();
            return Resolution::Ambiguous(whole);
        }
        let best = fits.iter().max_by_key(|fit| (self.of(fit.shift), fit.known.len()));
        best.map_or(Resolution::Unknown, |fit| Resolution::File(fit.file.clone()))
    }

    /// Whether the report's other paths show a root under which this path is another file.
    fn is_overruled(&self, path: &'a str, fit: &Fit<'a>) -> bool {
        let by_name_alone = !fit.known.contains('/') || !path.contains('/');
        let own = self.of(fit.shift).max(1);
        roots(path).filter(|root| Shift::Drop(root) != fit.shift).any(|root| {
            let rival = self.of(Shift::Drop(root));
            let is_above = match fit.shift {
                Shift::Drop(own_root) => root.len() < own_root.len(),
                Shift::Add(_) => true,
            };
            let settled =
                if by_name_alone && is_above { rival >= own } else { rival > own && rival >= FILES_THAT_SETTLE_A_ROOT };
            let is_likelier = is_above && rival >= own;
            settled
                || is_likelier && self.reported.contains(format!("{root}{}", fit.known).as_str())
                || is_likelier && fit.lies_in_a_side_folder_of(root)
        })
    }
}

impl Fit<'_> {
    /// Whether a folder such as `tests` stands between `root` and the known file's path.
    fn lies_in_a_side_folder_of(&self, root: &str) -> bool {
        let Shift::Drop(own_root) = self.shift else { return false };
        let is_in_one = has_side_folder(&own_root[root.len()..]);
        if is_in_one {
            corrected!("copies-in-side-folders");
        }
        is_in_one
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(known: &[&str], reported: &[&str]) -> Vec<String> {
        let paths: Vec<String> = reported.iter().map(|path| normalise(path)).collect();
        let resolutions = Resolver::new(known.iter().map(|file| Text::from(*file))).resolve(&paths);
        let name = |resolution| match resolution {
            Resolution::File(file) => file.to_string(),
            Resolution::Ambiguous(files) => files.join(" or "),
            Resolution::Unknown => "?".to_owned(),
        };
        resolutions.into_iter().map(name).collect()
    }

    #[test]
    fn longer_and_shorter_spellings_resolve() {
        let known = ["src/main/java/org/shop/Cart.java"];
        for spelling in [
            "./src/main/java/org/shop/Cart.java",
            "/builds/shop/src/main/java/org/shop/Cart.java",
            r"C:\work\shop\src\main\java\org\shop\Cart.java",
            "file:///c:/work/src/main/java/org/shop/Cart.java",
            "shop/src/test/../main/java/org/shop/Cart.java",
            "org/shop/Cart.java",
            "Cart.java",
        ] {
            assert_eq!(resolve(&known, &[spelling]), known, "{spelling}");
        }
    }

    #[test]
    fn an_accent_may_be_written_apart_from_its_letter() {
        let (apart, joined) = ("app/cafe\u{301}.py", "app/caf\u{e9}.py");
        assert_eq!(resolve(&[apart], &[joined]), [apart]);
        assert_eq!(resolve(&[joined], &[apart]), [joined]);
    }

    #[test]
    fn only_whole_components_match() {
        assert_eq!(resolve(&["app/db.py"], &["myapp/db.py", "app/mydb.py", "b.py"]), ["?", "?", "?"]);
    }

    #[test]
    fn two_files_that_fit_are_not_guessed_between() {
        assert_eq!(resolve(&["a/util.py", "b/util.py"], &["util.py"]), ["a/util.py or b/util.py"]);
    }

    #[test]
    fn the_longest_fit_wins_and_an_exact_one_always() {
        let known = ["util.py", "a/util.py"];
        assert_eq!(resolve(&known, &["/src/a/util.py"]), ["a/util.py"]);
        assert_eq!(resolve(&known, &["util.py", "a/util.py"]), known);
        assert_eq!(resolve(&known, &["/src/util.py", "/src/a/util.py"]), known);
    }

    #[test]
    fn a_namesake_elsewhere_under_the_reports_root_is_another_file() {
        assert_eq!(resolve(&["app.py", "db.py"], &["db.py", "tests/app.py"]), ["db.py", "?"]);
        assert_eq!(resolve(&["app.py", "db.py"], &["/src/db.py", "/src/tests/app.py"]), ["db.py", "?"]);
        assert_eq!(resolve(&["lib/app.py", "db.py"], &["db.py", "app.py"]), ["db.py", "?"]);
        assert_eq!(resolve(&["a/b.py"], &["a/b.py", "vendor/a/b.py"]), ["a/b.py", "?"]);
        assert_eq!(resolve(&["a/b.py", "a/c.py"], &["/src/a/c.py", "/src/tests/a/b.py"]), ["a/c.py", "?"]);
    }

    #[test]
    fn the_differing_prefixes_are_named() {
        let resolver = Resolver::new([Text::from("src/app/db.py")]);
        assert_eq!(resolver.differing_prefixes("/build/out/app/db.py"), Some(("/build/out/", "src/")));
        assert_eq!(resolver.differing_prefixes("other.py"), None);
    }
}
