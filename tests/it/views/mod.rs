//! The outputs, through the command line and in a browser.

mod answers;
pub(crate) mod browser;
mod help;
mod hostile;
mod page;
mod places;
mod terminal;

use crate::common::Project;
use crate::scoring::sarif;

/// A labelled key of `Case1` and so on. Odd ones are vulnerable; the first half are `sqli`, the rest `xss`.
pub(crate) fn labelled_key(cases: usize) -> String {
    let row = |n: usize| {
        let (category, cwe) = if n <= cases / 2 { ("sqli", 89) } else { ("xss", 79) };
        format!("Case{n},{category},{},{cwe}\n", n % 2 == 1)
    };
    format!("# test name, category, real vulnerability, cwe\n{}", (1..=cases).map(row).collect::<String>())
}

/// A report that flags these cases of `labelled_key`.
pub(crate) fn flagging(cases: impl IntoIterator<Item = usize>) -> String {
    let paths: Vec<_> = cases.into_iter().map(|n| format!("Case{n}.py")).collect();
    sarif(&paths.iter().map(|path| (path.as_str(), 1, &[79, 89][..])).collect::<Vec<_>>())
}

/// Scores `keen`, which is always right, and `meek`, which flags only `Case1` and `Case2`, into `out`.
fn scored(cases: usize) -> Project {
    let project = Project::new();
    project.write("key.csv", labelled_key(cases)).write("meek.sarif", flagging([1, 2]));
    project.write("keen.sarif", flagging((1..=cases).step_by(2)));
    project.run(&["score", "key.csv", "meek.sarif", "keen.sarif", "--out", "out"]).exits(0);
    project
}
