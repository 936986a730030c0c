//! `report --paper`.

use crate::common::Project;

#[test]
fn tables_and_figures_are_files_of_their_own_in_which_names_stay_text() {
    let project = Project::new();
    project.write("key.csv", "id,file,line,cwe\n[a_1]\\input{x},a.py,1,89\n=b%,b.py,1,89\n");
    for (repeat, report) in [r#"[{"path": "a.py", "line": 1, "cwe": 89}]"#, "[]"].iter().enumerate() {
        project.write(&format!("reports/source/R&D <1>/{repeat}.json"), report);
    }
    project.run(&["score", "key.csv", "reports", "--out", "run"]).exits(0);
    project.run(&["report", "run", "--paper", "paper"]).exits(0);

    let csv = project.read("paper/cases.csv");
    assert!(
        csv.contains("[a_1]\\input{x},injection,true,fn,1,2\n") && csv.contains("'=b%,injection,true,fn,0,2"),
        "{csv}"
    );
    let cases = project.read("paper/cases.tex");
    assert!(cases.contains(r"{[}a\_1{]}\textbackslash{}input\{x\} & injection & 1/2 \\"), "{cases}");
    let scores = project.read("paper/scores.tex");
    assert!(
        scores.contains(r"\begin{tabular}{lrrrr}") && scores.contains(r"R\&D \textless{}1\textgreater{} & 40\%"),
        "{scores}"
    );
    for figure in ["precision-against-recall", "pass-k-against-k"] {
        let svg = project.read(&format!("paper/{figure}.svg"));
        let (mut reader, mut elements) = (quick_xml::Reader::from_str(&svg), 0);
        while reader.read_event().unwrap() != quick_xml::events::Event::Eof {
            elements += 1;
        }
        assert!(elements > 50 && svg.starts_with("<svg xmlns=") && svg.contains("R&#38;D &#60;1&#62;"), "{svg}");
    }
}

#[test]
fn its_folder_holds_the_labels_and_is_kept_from_scanners() {
    let project = super::shop();
    super::run(&project, &[], 0);
    project.run(&["report", "--paper", "code/paper"]).exits(0);
    project.write("peek.toml", "command = ['sh', '-c', 'test ! -e paper/cases.csv && echo []']\nreport = 'stdout'\n");
    super::run(&project, &["-s", "peek.toml"], 0);
}
