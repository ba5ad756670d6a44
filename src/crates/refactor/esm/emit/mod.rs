//! Turns one file's facts and decisions into edits, with no second parse.

mod additions;
pub mod awaited;
mod buffer;
mod computed_imports;
mod declarators;
mod early_return;
mod es_imports;
mod exports;
mod folder_loops;
mod import_block;
mod json_files;
mod key_order;
mod own_keys;
mod reloads;
pub mod requires;
mod rewrites;
pub mod runtime;
mod scope;
pub mod sloppy;
pub mod specifiers;
mod type_files;
mod typed_requires;
mod types;
mod waits;
mod whole_values;
mod written_imports;

use std::cell::OnceCell;
use std::sync::Arc;

use regraft_base::edit::{Code, TextEdit};
use regraft_js::facts::{Facts, SiteId};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::syntax::{Source, Style};
use rustc_hash::{FxHashMap, FxHashSet};

use self::buffer::Buffer;
use self::import_block::ImportBlock;
use self::scope::Scope;
use super::construct::{Construct, Constructs, NOT_ACCEPTED};
use super::findings::{Remark, UNVERIFIED};
use super::plan::Plan;
use super::target::Feature;
use super::tidy::HouseStyle;
use super::tools::TOOLS;
use super::tools::lint::directives;
use crate::esm::constraints::Constraint;

/// What there is to know of a file's edit.
pub struct Emitted {
    pub remarks: Vec<Remark>,
    /// The newest feature of Node that the result uses.
    pub needs: Feature,
    pub constructs: Constructs,
}

/// Makes the edits of one file.
pub struct Emitter<'a> {
    pub plan: &'a Plan<'a>,
    pub id: ModuleId,
    pub module: &'a Module,
    pub facts: &'a Facts,
    pub source: Source<'a>,
    pub style: Style,
    house: HouseStyle,
    pub buffer: Buffer<'a>,
    scope: Scope<'a>,
    block: ImportBlock,
    /// The import that a site, with its member if it has one, has become.
    locals: FxHashMap<SiteId, String>,
    exported: OnceCell<FxHashSet<&'a str>>,
    remarks: Vec<Remark>,
    needs: Feature,
    constructs: Constructs,
}

/// Fails with a reason for the file to stay: two edits collide, or a reader would reject the result.
pub fn emit(plan: &Plan<'_>, id: ModuleId) -> Result<(TextEdit, Emitted), Remark> {
    let module = plan.graph.module(id);
    let (facts, source) = (&module.facts, module.source());
    let (mut house, mut style) = (HouseStyle::default(), facts.style);
    if plan.converts(id) {
        house = HouseStyle::of(plan.survey, &plan.layout.paths[id]);
        style = house.style(style.with_rare_habits(source.text));
    }
    let mut emitter = Emitter {
        plan,
        id,
        module,
        facts,
        source,
        style,
        block: ImportBlock::new(house.wants_one_import_each()),
        buffer: Buffer::new(source, style, &facts.multiline_strings),
        scope: Scope::new(facts, &house),
        house,
        locals: FxHashMap::default(),
        exported: OnceCell::new(),
        remarks: Vec::new(),
        needs: Feature::Modules,
        constructs: Constructs::new(),
    };
    let is_type_file = plan.survey.typings.is_type_file(id);
    if is_type_file && !plan.has(id, Constraint::KeepText) {
        emitter.edit_type_file();
    } else if !plan.has(id, Constraint::KeepText) {
        emitter.follow_specifiers();
        TOOLS.iter().for_each(|tool| (tool.edit_any_module)(&mut emitter));
    }
    if plan.converts(id) && !is_type_file {
        emitter.leave_sloppy_mode();
        emitter.convert_requires();
        emitter.make_callers_wait();
        emitter.convert_es_imports();
        emitter.mark_types();
        emitter.wrap_types();
        emitter.follow_export_assignments();
        emitter.keep_key_order();
        emitter.keep_own_key_tests();
        emitter.read_json_files();
        emitter.convert_exports();
        if plan.has(id, Constraint::OnlyCompiled) {
            emitter.follow_default_exports();
        } else {
            emitter.convert_runtime();
        }
        emitter.convert_folder_loops();
        emitter.convert_reloads();
        TOOLS.iter().for_each(|tool| (tool.edit_module)(&mut emitter));
        emitter.place_imports();
    } else if let Some(revisit) = plan.revisits.get(&id) {
        emitter.buffer.remove_statement(revisit.note);
        emitter.convert_requires();
        emitter.place_imports();
    }
    let Emitter { buffer, remarks, needs, constructs, .. } = emitter;
    for &construct in &constructs {
        if let Some(why) = plan.constraints.objection_to(id, construct) {
            let reason = format!("It would need `{}`, and {why}.", construct.example());
            return Err(Remark::new(&NOT_ACCEPTED, 0, reason));
        }
    }
    let edit = buffer
        .finish()
        .and_then(|edit| directives::update(plan, id, edit))
        .map_err(|offset| Remark::new(&UNVERIFIED, offset, "Two edits overlap here."))?;
    Ok((edit, Emitted { remarks, needs, constructs }))
}

impl Emitter<'_> {
    pub fn remark(&mut self, code: &'static Code, offset: u32, reason: impl Into<Arc<str>>) {
        self.remarks.push(Remark::new(code, offset, reason));
    }

    fn exports_name(&self, name: &str) -> bool {
        let names = || self.plan.shape(self.id).names.iter().map(|name| &**name).collect();
        self.exported.get_or_init(names).contains(name)
    }

    pub fn uses(&mut self, construct: Construct) {
        self.needs = self.needs.max(construct.feature());
        self.constructs.insert(construct);
        self.constructs.extend(construct.basis());
    }

    /// Uses it, unless the file's Node or one of its readers would not accept that.
    pub fn try_use(&mut self, construct: Construct) -> bool {
        let is_accepted = self.plan.can_use(self.id, construct);
        if is_accepted {
            self.uses(construct);
        }
        is_accepted
    }

    /// `code` as a statement in the file's style.
    pub fn statement(&self, code: &str) -> String {
        format!("{code}{}", self.style.semicolon())
    }
}
