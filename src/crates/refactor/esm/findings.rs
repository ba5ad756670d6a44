//! Every finding of the migration: its stable code, its level and its next step.

use regraft_base::edit::{Finding, Level, Lines, Position, RelPath};
use regraft_base::workspace::Workspace;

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
    // The file was not read.
    Unreadable "unreadable" Review "Make it readable, then migrate again.";
    NotUtf8 "not-utf8" Review "Save it as UTF-8, then migrate again.";
    TooDeep "too-deep" Review "Split that code up, or convert the file by hand.";
    SyntaxError "syntax-error" Review "Fix the syntax, then migrate again.";

    // The file stays CommonJS.
    SloppyMode "sloppy-mode" Left "Make the file work under 'use strict', then convert it.";
    DirectEval "direct-eval" Left "Replace the eval, or call it indirectly as (0, eval)(code).";
    Wrapper "commonjs-wrapper" Left "Rewrite this without CommonJS's wrapper function, then convert the file.";
    LateExports "late-exports" Left "Export one object that is filled in later, then convert the file.";
    Cycle "cycle" Left "Move what the files share into a module of its own, then convert them.";
    RequireCache "require-cache" Left "Export a function that makes or resets the state, in place of reloading or stubbing the file.";
    RequireHook "require-hook" Left "Move to a loader or a mocking tool that works with ES modules.";
    CallerPath "caller-path" Left "Have the code that reads the stack accept `file:` URLs, or pass it the folder; then convert the file.";
    TickOrder "tick-order" Left "Stop relying on nextTick running before promise callbacks, then convert the file.";
    Generated "generated" Left "Nothing, unless its generator should now emit an ES module.";
    Fixture "fixture" Left "Nothing, unless the tests should now run on ES modules.";
    ClassicScript "classic-script" Left "Nothing: it is not loaded as a module.";
    ToolConfig "tool-config" Left "Nothing: the tool reads its configuration as CommonJS.";
    Required "required" Left "Convert what requires it first.";
    PathInUse "path-in-use" Left "Deal with the file that keeps this folder CommonJS, or move it to a folder of its own.";
    Compiled "compiled" Left "Deal with what the reason names, or have the compiler emit ES modules; then migrate again.";
    JestMock "jest-mock" Left "Mock it with a factory, in a top-level jest.mock call in each test that needs it; then convert the file.";
    JestSetup "jest-setup" Left "Upgrade Jest or drop that setting, then migrate again.";
    Unverified "unverified" Left "Convert this file by hand.";

    // One require stays, through createRequire.
    ComputedRequire "computed-require" Left "Use await import() if the code can wait, or import each candidate and pick one.";
    LazyRequire "lazy-require" Left "Import it at the top if loading it early is fine, or use await import().";
    LoadOrder "load-order" Left "Move the code that must run first into a module, and import that first.";
    NeedsRequire "needs-require" Left "Nothing, unless the target gains an ES module form.";
    DualPackage "dual-package" Left "Check the package's ES module entry, and import from it if it has what is used here.";
    NotInstalled "not-installed" Review "Install the dependencies, then migrate again in place of applying this patch.";
    Unresolved "unresolved" Review "Check that the path is right, or build the file before migrating.";

    // Judgement calls.
    AwaitedImport "awaited-import" Review "Check that nothing depends on this load being synchronous.";
    HoistedRequire "hoisted-require" Note "Nothing, unless the delay was there to save start-up time.";
    ImplicitGlobal "implicit-global" Review "Check whether it was meant to be global.";
    Umd "umd" Review "Build a bundle for anyone who loads this file with a script tag or AMD.";
    MockRewritten "mock-rewritten" Review "Run the tests.";
    RequireConsumers "require-consumers" Review "Release this as a major version.";
    NamedElsewhere "named-elsewhere" Review "Update this line to the new name.";
    Renamed "renamed" Review "Update whatever runs it from outside the repository.";
    IgnoredScript "ignored-script" Review "Rename those files to .cjs, or give their folder a package.json with \"type\": \"commonjs\".";
    PublicFiles "public-files" Note "For plainer exports, mark the package private, give it an exports map, or pass --esm-only.";
    OldNode "old-node" Review "Raise this version.";
    Tooling "tooling" Review "Adjust the script or configuration as described.";
    Coverage "coverage" Review "Replace nyc with c8.";
}

/// A finding that has no line and column yet.
#[derive(Clone, Debug)]
pub struct Remark {
    pub code: Code,
    pub offset: u32,
    pub reason: String,
}

impl Remark {
    pub fn new(code: Code, offset: u32, reason: impl Into<String>) -> Self {
        Self { code, offset, reason: reason.into() }
    }
}

/// Gives each remark on `file` its position.
pub fn locate(workspace: &Workspace, file: &RelPath, remarks: Vec<Remark>) -> Vec<Finding> {
    let needs_lines = remarks.iter().any(|remark| remark.offset > 0);
    let lines = needs_lines
        .then(|| workspace.read(file).ok())
        .flatten()
        .map(|text| Lines::new(&text.content));
    let finding = |Remark { code, offset, reason }| {
        let (code, level, next_step) = code.describe();
        let position = lines.as_ref().map_or(Position::START, |lines| lines.position(offset));
        Finding { level, file: file.clone(), position, code, reason, next_step }
    };
    remarks.into_iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_explains_every_code() {
        let manual = include_str!("../../../../docs/findings.md");
        for code in Code::ALL {
            let (code, ..) = code.describe();
            assert!(manual.contains(&format!("| `{code}` |")), "docs/findings.md lacks {code}");
        }
    }
}
