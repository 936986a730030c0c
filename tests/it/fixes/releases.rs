//! Releases as code, through the real pip and npm, from an index and a registry that the tests make.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::shop::{assert_verdict, sarif};
use crate::common::{Project, Ran};

const VERSIONS: [&str; 2] = ["1.0.0", "1.0.1"];

fn population(ecosystem: &str, site: &str, archives: &[Vec<u8>; 2]) -> String {
    let [old, new] = archives.each_ref().map(|archive| hex::encode(Sha256::digest(archive)));
    format!(
        "[[case]]\nid = 'one'\nfamily = 'injection'\n[case.package]\necosystem = '{ecosystem}'\nname = 'shop'\n\
         vulnerable_version = '1.0.0'\nvulnerable_sha256 = '{old}'\nfixed_version = '1.0.1'\nfixed_sha256 = '{new}'\n\
         sites = ['{site}']\n"
    )
}

/// Line 2 is in the site, and line 3 is outside it and differs between the releases.
fn score(project: &Project, path: &'static str, environment: &[(&str, &str)], code: i32) -> Value {
    for (pin, line) in [("vulnerable_a", 2), ("vulnerable_b", 2), ("fixed_a", 3), ("fixed_b", 3)] {
        project.write(&format!("reports/one--{pin}/tool/1.sarif"), sarif(&[(path, line, 94)]).to_string());
    }
    let mut command = project.command(&["score", "population.toml", "reports", "--format", "json"]);
    Ran::from(command.envs(environment.iter().copied())).exits(code).json()["scanners"][0].take()
}

fn wheel(version: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let about = format!("shop-{version}.dist-info");
    for (name, content) in [
        ("shop.py".to_owned(), format!("def run(code):\n    eval(code)\nVERSION = '{version}'\n")),
        (
            format!("{about}/METADATA"),
            format!("Metadata-Version: 2.1\nName: shop\nVersion: {version}\nRequires-Dist: absent\n"),
        ),
        (format!("{about}/WHEEL"), "Wheel-Version: 1.0\nTag: py3-none-any\n".to_owned()),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn tarball(files: &[(&str, String)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()));
    for (name, content) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        tar.append_data(&mut header, format!("package/{name}"), content.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

#[test]
#[ignore = "needs pip"]
fn wheels_are_checked_matched_by_site_and_fetched_once() {
    let (project, wheels) = (Project::new(), VERSIONS.map(wheel));
    for (version, wheel) in VERSIONS.iter().zip(&wheels) {
        project.write(&format!("index/shop-{version}-py3-none-any.whl"), wheel);
    }
    let index = project.path("index");
    let environment = [("PIP_NO_INDEX", "1"), ("PIP_FIND_LINKS", index.to_str().unwrap())];

    project.write("population.toml", population("PyPI", "shop.py::run", &[b"another".to_vec(), wheels[1].clone()]));
    let digest = hex::encode(Sha256::digest(&wheels[0]));
    assert_verdict(
        &score(&project, "shop.py", &environment, 3)["cases"][0],
        "failed",
        &format!("SHA-256 is {digest}, but"),
    );

    project.write("population.toml", population("PyPI", "shop.py::run", &wheels));
    let first = score(&project, "shop.py", &environment, 0);
    assert_verdict(&first["cases"][0], "detected", "matches by a declared site; quiet after the fix");
    assert!(crate::agents::says(&first, "note", "1 of 1 cases have no benign pair"));
    std::fs::remove_dir_all(&index).unwrap();
    assert_eq!(score(&project, "shop.py", &environment, 0), first);
}

#[test]
#[ignore = "needs pip"]
fn a_source_distribution_is_never_built() {
    let project = Project::new();
    let setup = format!("open({:?}, 'w')", project.path("ran"));
    let archives = VERSIONS.map(|version| tarball(&[("setup.py", setup.clone()), ("version", version.to_owned())]));
    project.write("index/shop-1.0.0.tar.gz", &archives[0]).write("index/shop-1.0.1.tar.gz", &archives[1]);
    project.write("population.toml", population("PyPI", "shop.py::run", &archives));
    let index = project.path("index");
    let score = score(&project, "shop.py", &[("PIP_NO_INDEX", "1"), ("PIP_FIND_LINKS", index.to_str().unwrap())], 3);
    assert_verdict(&score["cases"][0], "failed", "shop 1.0.0: cannot download it: No matching distribution");
    assert!(!project.path("ran").exists());
}

/// Serves the package `shop` on loopback, until the tests end.
fn registry(archives: [Vec<u8>; 2]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let manifest =
        |version| json!({"name": "shop", "version": version, "dist": {"tarball": format!("{url}/{version}.tgz")}});
    let listing =
        json!({"name": "shop", "versions": {"1.0.0": manifest("1.0.0"), "1.0.1": manifest("1.0.1")}}).to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let archive = VERSIONS.iter().position(|version| request.starts_with(&format!("GET /{version}.tgz")));
            let body = archive.map_or(listing.as_bytes(), |index| &archives[index]);
            let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            let _ = stream.write_all(&[head.as_bytes(), body].concat());
        }
    });
    url
}

#[test]
#[ignore = "needs npm"]
fn tarballs_are_checked_and_none_of_their_scripts_runs() {
    let project = Project::new();
    let touch = format!("touch {:?}", project.path("ran"));
    let archives = VERSIONS.map(|version| {
        let scripts = json!({"prepare": touch, "prepack": touch, "postpack": touch, "install": touch});
        tarball(&[
            ("package.json", json!({"name": "shop", "version": version, "scripts": scripts}).to_string()),
            ("index.js", format!("module.exports = (code) =>\n  eval(code)\nconst version = '{version}'\n")),
        ])
    });
    let (url, cache) = (registry(archives.clone()), project.path("npm"));
    let environment = [
        ("npm_config_registry", &*url),
        ("npm_config_noproxy", "127.0.0.1"),
        ("npm_config_cache", cache.to_str().unwrap()),
    ];

    project
        .write("population.toml", population("npm", "index.js::exports", &[archives[0].clone(), b"another".to_vec()]));
    assert_verdict(
        &score(&project, "index.js", &environment, 3)["cases"][0],
        "failed",
        "shop 1.0.1: the archive's SHA-256",
    );
    project.write("population.toml", population("npm", "index.js::exports", &archives));
    assert_verdict(&score(&project, "index.js", &environment, 0)["cases"][0], "detected", "quiet after the fix");
    assert!(!project.path("ran").exists());
}

#[test]
#[ignore = "needs pip"]
fn without_a_commit_the_keys_fix_date_decides_the_side_of_the_cut_off() {
    let (project, wheels) = (Project::new(), VERSIONS.map(wheel));
    for (version, wheel) in VERSIONS.iter().zip(&wheels) {
        project.write(&format!("index/shop-{version}-py3-none-any.whl"), wheel);
    }
    let index = project.path("index");
    let environment = [("PIP_NO_INDEX", "1"), ("PIP_FIND_LINKS", index.to_str().unwrap())];
    for (fix_date, cases_before) in [("2020-01-01", 1), ("2024-01-01", 0), ("'last spring'", 0)] {
        let dates = format!("published = 2025-01-01\nfix_date = {fix_date}\n[case.package]");
        project.write("population.toml", population("PyPI", "shop.py::run", &wheels).replace("[case.package]", &dates));
        score(&project, "shop.py", &environment, 0);
        let args = ["score", "population.toml", "reports", "--training-cutoff", "2022-01"];
        let result = project.json(&args, 0);
        let before = &result["scanners"][0]["cutoff"][1];
        assert_eq!(json!([before["name"], before["counts"]["cases"]]), json!(["before the cut-off", cases_before]));
        assert_eq!(result["notices"].to_string().contains("`fix_date`"), fix_date.contains("spring"));
    }
}
