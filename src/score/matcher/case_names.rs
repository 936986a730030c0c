//! The place "the case's file": which case of a labelled key does a path or URL belong to?

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::domain::Text;
use crate::domain::edition::corrections::corrected;
use crate::domain::entry::Entry;
use crate::domain::paths::{common_folder, composed, file_name, is_of_windows, normalise, tails};

/// OWASP's and BenchProctor's case numbers have at least this many digits.
const CASE_NUMBER_DIGITS: usize = 5;

/// A longer path is no real file's, and its ends would take much memory.
const MAX_PATH_LENGTH: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct CaseNames<'a> {
    entries: &'a [Entry],
    exact: HashMap<Cow<'a, str>, usize>,
    /// Numbered names such as `BenchmarkTest00001`, folded so that `benchmark_test_00001` finds them.
    numbered: OnceLock<HashMap<String, usize>>,
    /// Some case is named by its path.
    has_paths: bool,
    /// By the first case of a file: its further cases.
    further: HashMap<usize, Vec<usize>>,
    /// The names in lower case. `None` where two differ only in case.
    lower_case: OnceLock<HashMap<String, Option<usize>>>,
    /// Each end of a case's path. `None` where several cases share it.
    endings: OnceLock<HashMap<String, Option<usize>>>,
    /// The folder that holds the whole checkout, where a report shows it. Neither it nor one above it names a case.
    checkout: String,
}

impl<'a> CaseNames<'a> {
    pub(crate) fn new(entries: &'a [Entry]) -> Self {
        let mut names = Self { entries, exact: HashMap::with_capacity(entries.len()), ..Self::default() };
        for (at, entry) in entries.iter().enumerate() {
            let name = name_of(entry);
            names.has_paths |= name.contains('/');
            match names.exact.get(&name).filter(|_| entry.case_name.is_some()) {
                Some(first) => names.further.entry(*first).or_default().push(at),
                None => drop(names.exact.insert(name, at)),
            }
        }
        names
    }

    /// Takes the paths of one report as evidence of where the checkout is.
    pub(crate) fn among<'p>(mut self, paths: impl Iterator<Item = &'p Text>) -> Self {
        self.checkout = self.misleading_checkout(paths).unwrap_or_default().to_owned();
        self
    }

    /// A folder that is named like a case, but holds all the cases of these paths, and several. It is no case's own.
    fn misleading_checkout<'p>(&self, paths: impl Iterator<Item = &'p Text>) -> Option<&'p str> {
        let mut seen = HashSet::default();
        let mut common: Option<&str> = None;
        let (mut first_case, mut has_several) = (None, false);
        for path in paths.filter(|path| seen.insert(path.as_ptr())) {
            let Some(case) = self.of(path) else { continue };
            has_several |= *first_case.get_or_insert(case) != case;
            common = Some(common_folder(common.unwrap_or(path), path));
            // Only a folder with a case's name can mislead, and nearly no report has one.
            if common.is_none_or(|common| self.look_up("", common, &|name| self.exact.get(name).copied()).is_none()) {
                return None;
            }
        }
        common.filter(|_| has_several)
    }

    /// The case that the longest end of the path gives, or else the file's name, or else the nearest folder's.
    /// Of the cases of one file, it is the first.
    pub(crate) fn of(&self, path: &str) -> Option<usize> {
        let below_checkout = path.strip_prefix(&self.checkout).filter(|_| !self.checkout.is_empty());
        let path = &*composed(without_query(path));
        let exact = |name: &str| self.exact.get(name).copied();
        let case = self.look_up(path, below_checkout.unwrap_or(path), &exact);
        if case.is_none() && below_checkout.is_some() && self.look_up(path, path, &exact).is_some() {
            corrected!("case-paths");
        }
        let in_any_case = || {
            let names =
                self.lower_case.get_or_init(|| unique(self.exact.iter().map(|(name, at)| (name.to_lowercase(), *at))));
            let case = self.look_up(path, below_checkout.unwrap_or(path), &|name| *names.get(&name.to_lowercase())?);
            case.inspect(|_| corrected!("windows-case"))
        };
        case.or_else(|| is_of_windows(path).then(in_any_case)?).or_else(|| self.of_shorter_path(path))
    }

    /// The first case of the file of this one.
    pub(crate) fn first_of_file(&self, at: usize) -> usize {
        let entry = &self.entries[at];
        entry.case_name.as_ref().and_then(|_| self.exact.get(&name_of(entry))).copied().unwrap_or(at)
    }

    /// All the cases of a file, given its first.
    pub(crate) fn cases_of_file(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::once(first).chain(self.further.get(&first).into_iter().flatten().copied())
    }

    /// Only the folders in `own_part` can name a case.
    fn look_up(&self, path: &str, own_part: &str, named: &dyn Fn(&str) -> Option<usize>) -> Option<usize> {
        let by_path = || {
            let path = normalise(path);
            tails(&path).flat_map(|tail| [tail, stem(tail)]).find_map(named)
        };
        let by_folder = |folder: &str| {
            let scenario = folder.strip_prefix("scenario_").and_then(|number| named(&format!("ChainScenario{number}")));
            scenario.or_else(|| named(folder)).or_else(|| self.by_number(folder))
        };
        let in_folder =
            || without_query(own_part).rsplit(['/', '\\']).skip(1).find_map(|folder| by_folder(&composed(folder)));
        let by_folders_path = || {
            let path = normalise(path);
            let folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
            folders
                .filter(|_| path.len() <= MAX_PATH_LENGTH)
                .flat_map(tails)
                .filter(|tail| tail.contains('/'))
                .find_map(named)
        };
        let by_rarer_names = || {
            let case = self.has_paths.then(by_folders_path).flatten().or_else(|| named(page_name(path)?));
            case.inspect(|_| corrected!("case-folders-and-pages"))
        };
        let by_file = self.has_paths.then(by_path).flatten().or_else(|| self.by_file_name(path, named));
        by_file.or_else(in_folder).or_else(by_rarer_names)
    }

    /// The only case whose path ends in this one, which may start at a Java package root.
    fn of_shorter_path(&self, path: &str) -> Option<usize> {
        if !self.has_paths {
            return None;
        }
        let ends =
            |(name, at): (&Cow<str>, &usize)| -> Vec<_> { tails(name).map(|tail| (tail.to_owned(), *at)).collect() };
        let endings = self
            .endings
            .get_or_init(|| unique(self.exact.iter().filter(|(name, _)| name.len() <= MAX_PATH_LENGTH).flat_map(ends)));
        let path = normalise(path);
        let path = path.trim_start_matches('/');
        let case = *endings.get(path).or_else(|| endings.get(stem(path)))?;
        case.inspect(|_| corrected!("case-paths"))
    }

    /// The case that the file's own name gives. Its extension plays no part.
    pub(crate) fn of_file(&self, path: &str) -> Option<usize> {
        self.by_file_name(&composed(without_query(path)), &|name| self.exact.get(name).copied())
    }

    fn by_file_name(&self, path: &str, named: &dyn Fn(&str) -> Option<usize>) -> Option<usize> {
        let name = file_name(path);
        named(stem(name)).or_else(|| named(name)).or_else(|| self.by_number(name))
    }

    fn by_number(&self, name: &str) -> Option<usize> {
        let (folded, _) = numbered_start(name)?;
        let whole =
            |(at, entry): (usize, &Entry)| Some((numbered_start(&entry.id).filter(|it| it.1.is_empty())?.0, at));
        self.numbered.get_or_init(|| self.entries.iter().enumerate().filter_map(whole).collect()).get(&folded).copied()
    }
}

/// The name or the normalised path of a case's file.
fn name_of(entry: &Entry) -> Cow<'_, str> {
    let name = entry.case_name.as_ref().unwrap_or(&entry.id);
    if name.contains(['/', '\\']) {
        composed(normalise(name).trim_start_matches('/')).into_owned().into()
    } else {
        composed(name)
    }
}

/// The case of each name. `None` where several have it.
fn unique(names: impl Iterator<Item = (String, usize)>) -> HashMap<String, Option<usize>> {
    let mut cases = HashMap::new();
    for (name, case) in names {
        cases.entry(name).and_modify(|known| *known = None).or_insert(Some(case));
    }
    cases
}

fn without_query(path: &str) -> &str {
    if path.starts_with("http") { path.split(['?', '#', ';']).next().unwrap_or(path) } else { path }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(name, |(stem, _)| stem)
}

/// The `Login` of `Login.aspx.cs` or `Login.blade.php`, but not of `Login.test.js`.
fn page_name(path: &str) -> Option<&str> {
    const PAGES: [&str; 9] = ["aspx", "ascx", "ashx", "asmx", "cshtml", "razor", "xaml", "blade", "html"];
    let (name, extension) = stem(file_name(path)).rsplit_once('.')?;
    PAGES.contains(&extension).then_some(name)
}

/// Splits a name after its case number, and folds that start to lower case without separators.
fn numbered_start(name: &str) -> Option<(String, &str)> {
    let (word, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let letters = word.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase());
    (number.len() >= CASE_NUMBER_DIGITS && !word.is_empty()).then(|| (letters.chain(number.chars()).collect(), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_urls_find_their_case() {
        let ids = [
            "BenchmarkTest00001",
            "BenchmarkTest10001",
            "ChainScenario0007",
            "login",
            r".\web\cart.php",
            "cart.php",
            "cafe\u{301}",
            "sqli/bad",
            "xss/bad/",
        ];
        let entries: Vec<Entry> = ids.iter().map(|id| Entry { id: (*id).into(), ..Entry::default() }).collect();
        let names = CaseNames::new(&entries);
        for (path, case) in [
            ("src/BenchmarkTest00001.java", Some(0)),
            (r"C:\b\BenchmarkTest00001$Test.class", Some(0)),
            ("testcode/benchmark_test_00001.py", Some(0)),
            ("https://localhost:8443/benchmark/BenchmarkTest00001?next=/a/login.html", Some(0)),
            ("src/BenchmarkTest10001.java", Some(1)),
            ("src/BenchmarkTest000011.java", None),
            ("src/BenchmarkTest20001.java", None),
            ("apps/scenario_0007/api/main.go", Some(2)),
            ("/src/login.py", Some(3)),
            ("/src/login/views.py", Some(3)),
            ("/src/login_form.py", None),
            ("/src/login.aspx.cs", Some(3)),
            ("/src/login.test.js", None),
            ("/src/sqli/bad/lib/main.py", Some(7)),
            ("xss/bad/main.py", Some(8)),
            ("cmdi/bad/main.py", None),
            ("/src/web/cart.php", Some(4)),
            ("/src/cart.php", Some(5)),
            ("/src/caf\u{e9}.php", Some(6)),
        ] {
            assert_eq!(names.of(path), case, "{path}");
        }
    }
}
