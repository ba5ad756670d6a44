//! The findings of references, rename and move, each with its stable code and its next step.

use regraft_base::edit::{Finding, Level, Place};

macro_rules! codes {
    ($($variant:ident $code:literal $level:ident $next_step:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { $($variant),* }

        impl Code {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn describe(self) -> (&'static str, Level, &'static str) {
                match self { $(Self::$variant => ($code, Level::$level, $next_step)),* }
            }
        }
    };
}

codes! {
    Escapes "module-escapes" Review "Check whether the code that receives it uses this name.";
    PossibleReference "possible-reference" Review "Check whether it is the same symbol.";
    DynamicScope "dynamic-scope" Review "Check what the name means there at run time.";
    PublicApi "public-api" Review "Release this as a major version, or keep the old name or path as an alias.";
    OutsideUsers "outside-users" Review "Check that no tool, framework or page reads the export by its name.";
    ExportKept "export-kept" Left "Rename the export and its uses by hand, or leave it.";
    LocalAlias "local-alias" Note "Nothing, unless the import should have resolved to the project's own code.";
    TypeAndValue "type-and-value" Note "Nothing: one import brings both.";
    StaleDoc "stale-doc" Note "Update the text if it means this symbol or file.";
    NamedElsewhere "named-elsewhere" Review "Update this line if it means what was moved or renamed.";
    ComputedPath "computed-path" Review "Check that it still finds what it should.";
    LeavesPattern "leaves-pattern" Review "Extend the pattern, unless that is intended.";
    AliasLost "alias-lost" Review "Add an alias for the new place, or keep the relative path.";
    CrossesPackage "crosses-package" Review "Export it from its package, and import it by that package's name.";
    FormatChange "format-change" Review "Check that the compiler's output still loads.";
    LeftBehind "left-behind" Review "Move it by hand if it belongs with the rest.";
    MovedAlong "moved-along" Note "Nothing: tools find it by its place.";
}

impl Code {
    pub fn name(self) -> &'static str {
        self.describe().0
    }

    pub fn at(self, Place { file, position }: Place, reason: impl Into<String>) -> Finding {
        let (code, level, next_step) = self.describe();
        Finding { level, file, position, code, reason: reason.into(), next_step }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_explains_every_code() {
        let manual = include_str!("../../../../docs/symbols.md");
        for code in Code::ALL {
            let (code, ..) = code.describe();
            assert!(manual.contains(&format!("| `{code}` |")), "docs/symbols.md lacks {code}");
        }
    }
}
