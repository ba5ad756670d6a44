//! Turns one file's facts and decisions into edits, with no second parse.

mod buffer;
mod declarators;
mod early_return;
mod es_imports;
mod exports;
mod import_block;
mod mocks;
mod requires;
mod runtime;
mod scope;
mod sloppy;
mod specifiers;

use std::cell::OnceCell;

use regraft_base::edit::TextEdit;
use regraft_js::modules::facts::{Facts, SiteId};
use regraft_js::modules::{Module, ModuleId};
use regraft_js::syntax::{Source, Style};
use rustc_hash::{FxHashMap, FxHashSet};

use self::buffer::Buffer;
use self::import_block::ImportBlock;
use self::scope::Scope;
use super::findings::{Code, Remark};
use super::plan::Plan;
use super::target::Feature;

pub struct Rewritten {
    pub edit: TextEdit,
    pub remarks: Vec<Remark>,
    /// The newest feature of Node that the result uses.
    pub needs: Feature,
}

struct Rewriter<'a> {
    plan: &'a Plan<'a>,
    id: ModuleId,
    module: &'a Module,
    facts: &'a Facts,
    source: Source<'a>,
    style: Style,
    buffer: Buffer<'a>,
    scope: Scope<'a>,
    block: ImportBlock,
    /// The import that a site, with its member if it has one, has become.
    locals: FxHashMap<SiteId, String>,
    exported: OnceCell<FxHashSet<&'a str>>,
    remarks: Vec<Remark>,
    needs: Feature,
}

/// Fails if two edits collide, which is a reason for the file to stay as it is.
pub fn rewrite(plan: &Plan<'_>, id: ModuleId) -> Result<Rewritten, Remark> {
    let module = plan.graph.module(id);
    let (facts, source) = (&module.facts, module.source());
    let mut rewriter = Rewriter {
        plan,
        id,
        module,
        facts,
        source,
        style: facts.style,
        buffer: Buffer::new(source, facts.style, &facts.multiline_strings),
        scope: Scope::new(facts),
        block: ImportBlock::default(),
        locals: FxHashMap::default(),
        exported: OnceCell::new(),
        remarks: Vec::new(),
        needs: Feature::Modules,
    };
    if !plan.survey.role(id).frozen {
        rewriter.follow_specifiers();
    }
    if plan.converts(id) {
        rewriter.leave_sloppy_mode();
        rewriter.convert_requires();
        rewriter.convert_es_imports();
        rewriter.convert_exports();
        rewriter.convert_runtime();
        rewriter.convert_mocks();
        rewriter.place_imports();
    }
    let Rewriter { buffer, remarks, needs, .. } = rewriter;
    let edit = buffer
        .finish()
        .map_err(|offset| Remark::new(Code::Unverified, offset, "Two edits overlap here."))?;
    Ok(Rewritten { edit, remarks, needs })
}

impl Rewriter<'_> {
    fn remark(&mut self, code: Code, offset: u32, reason: impl Into<String>) {
        self.remarks.push(Remark::new(code, offset, reason));
    }

    fn exports_name(&self, name: &str) -> bool {
        let names = || self.plan.shape(self.id).names.iter().map(|name| &**name).collect();
        self.exported.get_or_init(names).contains(name)
    }

    fn uses(&mut self, feature: Feature) {
        self.needs = self.needs.max(feature);
    }

    /// `code` as a statement in the file's style.
    fn statement(&self, code: &str) -> String {
        format!("{code}{}", self.style.semicolon())
    }
}
