//! One file per report format, and the list of them all.

mod agents;
mod appscan;
mod bandit;
pub(super) mod bearer;
mod brakeman;
mod checkmarx;
mod checkmarx_one;
mod checkstyle;
mod code_climate;
mod coverity;
mod cppcheck;
mod eslint;
mod flawfinder;
mod fortify;
mod github_alerts;
mod gitlab;
mod golangci;
mod gosec;
mod horusec;
mod infer;
pub(super) mod joined;
mod njsscan;
mod openultrasast;
mod phpcs;
pub(super) mod plain;
mod pmd;
mod progpilot;
mod psalm;
mod reviewdog;
mod ruff;
pub(super) mod sarif;
mod semgrep;
mod semgrep_platform;
mod snyk;
mod sonarqube;
mod spotbugs;
#[cfg(test)]
mod tests;
mod veracode;
mod zap;

use super::builder::ReportBuilder;
use super::shape::DocumentShape;
use super::source::Source;
use crate::error::Result;

pub(super) trait Format: Sync {
    fn name(&self) -> &'static str;

    fn description(&self) -> &'static str;

    /// Must hold for a clean scan's report too. The shape may cover only the start of the file.
    fn recognises(&self, shape: &DocumentShape) -> bool;

    /// Whether JSON lines before the one that was recognised are records too, rather than a log.
    fn is_one_record_per_line(&self) -> bool {
        false
    }

    /// Whether it is a list of records with no mark of a scanner. Such a list is read more strictly when it is a key.
    fn is_plain(&self) -> bool {
        false
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()>;
}

/// The formats that the first release read. It misread or refused any other.
const FIRST_RELEASED: &str = "sarif gitlab bandit-json bearer-json brakeman-json checkmarx-xml cppcheck-xml \
    eslint-json flawfinder-csv gosec-json horusec-json njsscan-json openultrasast-scan openultrasast-quick phpcs-json \
    pmd-xml progpilot-json psalm-json ruff-json semgrep-json sonarqube-json spotbugs-xml zap-xml zap-json jsonl \
    plain-json plain-csv";

pub(super) fn is_of_first_release(format: &dyn Format) -> bool {
    FIRST_RELEASED.split(' ').any(|name| name == format.name())
}

/// The first format that recognises a file reads it, so those that others imitate come late, and the plain ones last.
pub(super) const ALL: &[&dyn Format] = &[
    &joined::Joined,
    &sarif::Sarif,
    &gitlab::GitLab,
    &appscan::AppScan,
    &bandit::Bandit,
    &bearer::Bearer,
    &brakeman::Brakeman,
    &checkmarx::Checkmarx,
    &checkmarx_one::CheckmarxOne,
    &checkstyle::Checkstyle,
    &code_climate::CodeClimate,
    &coverity::Coverity,
    &cppcheck::Cppcheck,
    &eslint::Eslint,
    &flawfinder::Flawfinder,
    &fortify::Fpr,
    &fortify::Fvdl,
    &fortify::XmlReport,
    &github_alerts::GitHubAlerts,
    &golangci::GolangciLint,
    &gosec::Gosec,
    &horusec::Horusec,
    &infer::Infer,
    &njsscan::Njsscan,
    &openultrasast::ScanRecord,
    &openultrasast::QuickFindings,
    &phpcs::Phpcs,
    &pmd::Pmd,
    &progpilot::Progpilot,
    &psalm::Psalm,
    &reviewdog::Reviewdog,
    &ruff::Ruff,
    &semgrep::Semgrep,
    &semgrep_platform::SemgrepPlatform,
    &snyk::SnykIssues,
    &sonarqube::SonarQube,
    &spotbugs::SpotBugs,
    &veracode::VeracodeXml,
    &veracode::VeracodeJson,
    &zap::ZapXml,
    &zap::ZapJson,
    &agents::AgentJson,
    &plain::JsonList,
    &plain::JsonLines,
    &plain::Csv,
];
