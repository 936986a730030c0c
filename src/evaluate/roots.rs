//! Where a report's roots lie in the checkout.
//!
//! A scanner may name the absolute folder in which its paths start, such as `/ci/checkout/worker`. It doesn't say how
//! much of that is the checkout. The known files do: here they show that `main.py` is the key's `worker/main.py`.

use std::collections::BTreeSet;

use crate::domain::paths::{Resolution, Resolver, below, is_of_windows};
use crate::domain::scorecard::Notice;

/// Real reports stay far below these, and the work grows with their product.
const MAX_ROOTS: usize = 256;
const MAX_FOLDERS: usize = 32;

/// The paths of the runs that share a scanner and its roots. All are normalised.
#[derive(Default)]
pub(super) struct RootedPaths {
    pub(super) roots: Vec<String>,
    pub(super) paths: Vec<String>,
}

impl RootedPaths {
    /// The checkout that each root shows, where it shows one.
    pub(super) fn checkouts(&self, resolver: &Resolver) -> Vec<String> {
        self.roots.iter().take(MAX_ROOTS).filter_map(|root| self.checkout(root, resolver)).map(str::to_owned).collect()
    }

    /// The start of `root` without which the most paths are known files. Of two that fit the same paths, the shorter.
    fn checkout<'a>(&self, root: &'a str, resolver: &Resolver) -> Option<&'a str> {
        let ends = std::iter::once(root.len()).chain(root.rmatch_indices('/').map(|(at, _)| at.max(1)));
        let mut best: Option<(&str, Vec<&String>)> = None;
        for checkout in ends.take(MAX_FOLDERS).filter_map(|end| root.get(..end)) {
            let is_known =
                |path: &&String| within(checkout, root, path).is_some_and(|path| is_file_of(resolver, root, &path));
            let known: Vec<&String> = self.paths.iter().filter(is_known).collect();
            if best.as_ref().map_or(!known.is_empty(), |(_, most)| known.len() > most.len() || known == *most) {
                best = Some((checkout, known));
            }
        }
        best.map(|(checkout, _)| checkout)
    }

    /// Makes the paths start at the first of these checkouts that holds their root. Says whether any changed.
    pub(super) fn start_at(&mut self, checkouts: &[&str], resolver: &Resolver) -> bool {
        let mut has_changed = false;
        let in_checkout =
            |root: &'_ String| checkouts.iter().find(|checkout| within(checkout, root, "").is_some()).copied();
        let roots: Vec<(&str, &String)> =
            self.roots.iter().take(MAX_ROOTS).filter_map(|root| Some((in_checkout(root)?, root))).collect();
        for path in &mut self.paths {
            let mut fits: BTreeSet<String> =
                roots.iter().filter_map(|(checkout, root)| within(checkout, root, path)).collect();
            // Under which of several roots a path lies shows only where it is a known file.
            fits.retain(|fit| self.roots.len() == 1 || is_file_of(resolver, &self.roots[0], fit));
            if let Some(fit) = fits.pop_first().filter(|_| fits.is_empty()) {
                has_changed |= fit != *path;
                *path = fit;
            }
        }
        has_changed
    }

    /// Warns where a path was given folders that no root ends in. A container may have renamed them, or else the
    /// report is of another module.
    pub(super) fn doubt_of_module(&self, resolutions: &[Resolution]) -> Option<Notice> {
        let root = self.roots.first()?;
        let is_a_roots_end = |added: &str| self.roots.iter().take(MAX_ROOTS).any(|root| root.ends_with(added));
        let added_to = |(path, resolution): (&String, &Resolution)| {
            let Resolution::File(file) = resolution else { return None };
            let added = file.strip_suffix(path.as_str())?.strip_suffix('/').filter(|added| !is_a_roots_end(added))?;
            Some((path.clone(), added.to_owned()))
        };
        let (path, added) = self.paths.iter().zip(resolutions).filter_map(added_to).min()?;
        Some(Notice::warning(format!(
            "the report's `{path}` was taken for `{added}/{path}`, though the report's paths start in `{root}`. \
             If that is right, `--map-path ={added}/` says so; if not, name the checkout with `--map-path FOLDER=`"
        )))
    }

    /// Makes the paths absolute, where they have just one root.
    pub(super) fn make_absolute(&mut self) {
        let [root] = &self.roots[..] else { return };
        for path in self.paths.iter_mut().filter(|path| is_relative(path)) {
            *path = format!("{}/{path}", root.trim_end_matches('/'));
        }
    }
}

fn is_file_of(resolver: &Resolver, root: &str, path: &str) -> bool {
    resolver.has(path) || is_of_windows(root) && resolver.has_in_any_case(path)
}

/// A path that starts at `root`, as it is seen from `checkout`.
fn within(checkout: &str, root: &str, path: &str) -> Option<String> {
    if !is_relative(path) {
        return None;
    }
    if root == checkout {
        return Some(path.to_owned());
    }
    below(root, checkout).map(|folders| format!("{folders}/{path}"))
}

fn is_relative(path: &str) -> bool {
    !path.starts_with('/') && !path.starts_with("../") && !path.contains("://")
}
