//! How the tools of which nothing else matters find and load a configuration in JavaScript.
//!
//! ```js
//! module.exports = { client: 'pg' };   // knexfile.js, which Knex imports
//! ```

use regraft_base::edit::RelPath;

use crate::project::{Project, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// It looks for this name, and takes the default export of an ES module.
    Imports,
    /// Likewise, and it finds the file as `.cjs` and `.mjs` too.
    ImportsAny,
    /// It looks for this name, and hands it to Node's own `require`.
    Requires,
    /// It looks for this name, and loads it in one of Node's two ways.
    RequiresOrImports,
    /// It may not load an ES module, and finds the file as `.cjs` too.
    FindsCjs,
    /// Neither another format nor another name is known to work.
    Unknown,
}

use Loading::{FindsCjs, Imports, ImportsAny, Requires, Unknown};

/// The stems of the files, the tool's package, and how that loads them from which version on.
const KNOWN: &[(&[&str], &str, Version, Loading)] = &[
    (&["astro.config"], "astro", (0, 0), Imports),
    (&["cypress.config"], "cypress", (10, 0), Imports),
    (&["eslint.config"], "eslint", (8, 57), ImportsAny),
    (&["knexfile"], "knex", (0, 95), Imports),
    (&["next.config"], "next", (12, 0), Imports),
    (&["playwright.config"], "@playwright/test", (1, 20), Imports),
    (&["plopfile"], "plop", (3, 0), Imports),
    (&["vite.config"], "vite", (3, 0), Imports),
    (&["ecosystem.config", "pm2.config"], "pm2", (0, 0), Requires),
    (&["gruntfile"], "grunt", (0, 0), Requires),
    (&["karma.conf", "karma.config"], "karma", (0, 0), Requires),
    (&[".commitlintrc", "commitlint.config"], "@commitlint/cli", (12, 1), FindsCjs),
    (&[".eleventy", "eleventy.config"], "@11ty/eleventy", (0, 0), Requires),
    (&[".huskyrc", "husky.config"], "husky", (4, 3), FindsCjs),
    (&[".lighthouserc", "lighthouserc"], "@lhci/cli", (0, 11), FindsCjs),
    (&[".lintstagedrc", "lint-staged.config"], "lint-staged", (12, 0), FindsCjs),
    (&[".ncurc"], "npm-check-updates", (0, 0), FindsCjs),
    (&[".postcssrc", "postcss.config"], "postcss", (8, 0), FindsCjs),
    (&[".puppeteerrc", "puppeteer.config"], "puppeteer", (19, 1), FindsCjs),
    (&[".release-it"], "release-it", (15, 0), FindsCjs),
    (&[".releaserc", "release.config"], "semantic-release", (18, 0), FindsCjs),
    (&[".remarkrc"], "remark-cli", (10, 0), FindsCjs),
    (&[".stylelintrc", "stylelint.config"], "stylelint", (14, 0), FindsCjs),
    (&[".versionrc"], "standard-version", (9, 3), FindsCjs),
    (&["hardhat.config"], "hardhat", (2, 13), FindsCjs),
    (&["newrelic"], "newrelic", (9, 0), FindsCjs),
    (&["stryker.conf", "stryker.config"], "@stryker-mutator/core", (6, 0), FindsCjs),
    (&["svgo.config"], "svgo", (2, 7), FindsCjs),
    (&["tailwind.config"], "tailwindcss", (2, 1), FindsCjs),
    (&["vue.config"], "@vue/cli-service", (4, 5), FindsCjs),
    (&["dangerfile", "jakefile", "ormconfig"], "", (0, 0), Unknown),
    (&["gatsby-config", "gatsby-node"], "gatsby", (0, 0), Unknown),
];

/// For a file that is known by its name as the configuration of one of these tools.
pub fn loading_of(project: &Project, path: &RelPath) -> Option<Loading> {
    let is_stem = |stem: &&str| stem.eq_ignore_ascii_case(path.stem());
    let (_, tool, first, loading) = KNOWN.iter().find(|known| known.0.iter().any(is_stem))?;
    let is_older = project.version_of(project.owner_of(path), tool).is_some_and(|it| it < *first);
    Some(if is_older { Unknown } else { *loading })
}

/// Whether a path from a package's folder is one at which tools look for their configuration.
pub fn looks_like_config(path: &str) -> bool {
    match path.split_once('/') {
        Some((folder, rest)) => {
            folder.starts_with('.') && folder != ".github" && !rest.contains('/')
        }
        None => {
            path.starts_with('.')
                || [".config.", ".conf.", "-config."].iter().any(|it| path.contains(it))
        }
    }
}
