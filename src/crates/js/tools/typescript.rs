//! TypeScript's compiler, as one package has set it up.

use regraft_base::edit::RelPath;

use crate::project::{Tsconfig, Version};

#[derive(Debug, Default)]
pub struct TypeScript {
    /// `None` if the package neither has nor declares it.
    pub version: Option<Version>,
    /// Every `tsconfig*.json` of the package.
    pub configs: Vec<Tsconfig>,
    /// Where tsc writes, unless that is beside the sources.
    pub output_folders: Vec<RelPath>,
}

impl TypeScript {
    pub(super) fn add(&mut self, config: Tsconfig) {
        self.output_folders
            .extend(config.out_dir.clone().filter(|folder| !config.path.is_within(folder)));
        self.configs.push(config);
    }

    /// An unknown version counts as the latest.
    pub fn is_at_least(&self, version: Version) -> bool {
        self.version.is_none_or(|own| own >= version)
    }

    /// What is wrong with a tsconfig above `file`.
    pub fn defect_above(&self, file: &RelPath) -> Option<&str> {
        let mut above = self.configs.iter().filter(|config| file.is_within(&config.path.parent()));
        above.find_map(|config| config.defect.as_deref())
    }

    /// No tsconfig emits CommonJS, so the code goes to a bundler.
    pub fn is_bundled(&self) -> bool {
        !self.configs.is_empty() && !self.configs.iter().any(Tsconfig::emits_commonjs)
    }
}
