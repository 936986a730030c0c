//! What `explain` shows of a change.

use super::{changed, fixture, injection, pool, repository};
use crate::domain::pool::Origin;
use crate::score::tests::build::{crashed, facts, finding, scan};
use crate::score::tests::read::{described, examined, listed, remarks};

#[test]
fn new_findings_and_those_in_changed_files_are_shown_with_the_best_first() {
    let mut fixture = fixture(1, 0);
    fixture.sources.insert("r-v1--head".into(), facts(&["app.py"], &[], &[]));
    let old = [injection("app.py:50"), injection("util.py:1")];
    let new = [injection("a.py:1"), finding("app.py:51", &[22]), injection("app.py:110")];
    let head = || scan("r-v1--head", &[&old[..], &new].concat());
    let trace = fixture.explain("r-v1", &[scan("r-v1--base", &old), head()]);
    let expected = [
        "app.py:110 +new +place +weakness",
        "app.py:51 +new +place -weakness",
        "a.py:1 +new -place +weakness",
        "app.py:50 -new +place +weakness",
    ];
    assert_eq!(examined(&trace), expected);
    assert_eq!(
        remarks(&trace, "new")[2..],
        ["the base doesn't have it", "the base has it too, here or where it moved from"]
    );
    assert_eq!((&*trace.target, &*listed(&trace.sites)), ("r-v1--head", "app.py:100"));

    let broken = fixture.explain("r-v1", &[crashed("r-v1--base"), head()]);
    assert_eq!(remarks(&broken, "new")[0], "the replay is not whole, so nothing says that it is new");
}

#[test]
fn an_ordinary_change_shows_the_code_of_its_false_alarms() {
    let mut fixture = fixture(0, 1);
    fixture.sources.insert("r-o1".into(), facts(&["app.py"], &[], &[]));
    let trace = fixture.explain("r-o1", &[scan("r-o1", &[injection("a.py:3")])]);
    assert_eq!((examined(&trace), &*listed(&trace.sites)), (vec!["a.py:3 +new".to_owned()], "a.py:3"));
    assert_eq!((&*trace.target, remarks(&trace, "new")[0]), ("r-o1", "it was reported of this push"));
}

#[test]
fn a_private_repository_is_described_without_its_name_or_commits() {
    let mut repository = repository("r", "injection", 1, 2);
    let commits = [["a", "b"], ["c", "d"], ["e", "f"]].map(|pair| pair.map(String::from)).to_vec();
    repository.origin = Some(Origin { name: Some("example/shop".into()), commits, ..Origin::default() });
    (repository.pushes[1].files, repository.pushes[2].files) = (changed(&["x"; 10]), changed(&["x"; 11]));
    let public = pool(std::slice::from_ref(&repository));
    let vulnerable = [
        "change: vulnerable",
        "repository: example/shop",
        "commits: a..b",
        "family: injection",
        "site: app.py::install",
        "files: app.py",
    ];
    assert_eq!(described(&public.explain("r-v1", &[])), vulnerable);
    let ten = format!("files: {}", listed(["x"; 10]));
    assert_eq!(described(&public.explain("r-o1", &[]))[2..], ["commits: c..d", &ten]);

    repository.is_private = true;
    let private = described(&pool(&[repository]).explain("r-o2", &[]));
    assert_eq!(private, ["change: ordinary", "repository: private", &format!("{ten}, and more")]);
}
