//! The body of one function.
//!
//! In eight lanes, `_live` holds the lanes that reach the present statement. A store changes those alone, a branch or
//! a turn of a loop runs if any lane takes it, and `return`, `break` and `continue` take lanes out until their end.

use std::collections::HashSet;

use naga::valid::FunctionInfo;
use naga::{Block, Expression, Function, Handle, Statement};

use crate::Width;
use crate::items::{Translator, name_of};

pub struct Body<'a> {
    pub translator: &'a Translator<'a>,
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    /// The expressions that a `let` has named.
    pub bound: HashSet<Handle<Expression>>,
    /// The loops around the present statement.
    depth: usize,
}

impl<'a> Body<'a> {
    pub fn new(translator: &'a Translator<'a>, handle: Handle<Function>) -> Self {
        Self {
            translator,
            function: &translator.module.functions[handle],
            info: &translator.info[handle],
            bound: HashSet::new(),
            depth: 0,
        }
    }

    pub fn translate(mut self) -> String {
        let Self { translator, function, .. } = self;
        let local = |(handle, it): (Handle<_>, &naga::LocalVariable)| {
            let value = it.init.map_or_else(|| translator.zero(it.ty), |init| self.value(init));
            format!("let mut _v{} = {value};\n", handle.index())
        };
        let locals: String = function.local_variables.iter().map(local).collect();
        let mut statements = String::new();
        let mut is_whole = true;
        for statement in &function.body {
            statements += &self.statement(statement, is_whole);
            if leaves(statement) && translator.width == Width::Eight {
                (is_whole, statements) = (false, statements + "if !_live.any_true() { return _result; }\n");
            }
        }
        match (translator.width, &function.result) {
            (Width::Eight, Some(result)) => {
                let zero = translator.zero(result.ty);
                format!("{locals}let mut _result = {zero};\nlet mut _live = fill(simd, true);\n{statements}_result\n")
            }
            _ => locals + &statements,
        }
    }

    /// `is_whole` says that every lane enters it.
    fn block(&mut self, block: &Block, mut is_whole: bool) -> String {
        let (mut text, mut closing) = (String::new(), String::new());
        for statement in block {
            text += &self.statement(statement, is_whole);
            is_whole &= !leaves(statement);
            if self.translator.width == Width::Eight && ends_turn(statement) {
                (text, closing) = (text + "if _live.any_true() {\n", closing + "}\n");
            }
        }
        text + &closing
    }

    fn statement(&mut self, statement: &Statement, is_whole: bool) -> String {
        match self.translator.width {
            Width::One => self.plain(statement),
            Width::Eight => self.masked(statement, is_whole),
        }
    }

    fn plain(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Emit(range) => range.clone().map(|handle| self.bind(handle)).collect(),
            Statement::Block(block) => format!("{{\n{}}}\n", self.block(block, false)),
            Statement::Call { function, arguments, result: Some(result) } => {
                self.bound.insert(*result);
                format!("let _e{} = {};\n", result.index(), self.call(*function, arguments))
            }
            Statement::Store { pointer, value } => format!("{} = {};\n", self.value(*pointer), self.value(*value)),
            Statement::Return { value: Some(value) } => format!("return {};\n", self.value(*value)),
            Statement::If { condition, accept, reject } => {
                let condition = self.value(*condition);
                format!("if {condition} {{\n{}}} else {{\n{}}}\n", self.block(accept, false), self.block(reject, false))
            }
            Statement::Loop { body, continuing, break_if: None } => {
                self.depth += 1;
                let (body, continuing, depth) = (self.block(body, false), self.block(continuing, false), self.depth);
                self.depth -= 1;
                format!("'turns{depth}: loop {{\n'turn{depth}: {{\n{body}}}\n{continuing}}}\n")
            }
            Statement::Break => format!("break 'turns{};\n", self.depth),
            Statement::Continue => format!("break 'turn{};\n", self.depth),
            _ => panic!("{}: the material model has no statement {statement:?}", name_of(&self.function.name)),
        }
    }

    fn masked(&mut self, statement: &Statement, is_whole: bool) -> String {
        let assign = |place: &str, value: String| match is_whole {
            true => format!("{place} = {value};\n"),
            false => format!("{place} = blend(_live, {value}, {place});\n"),
        };
        match statement {
            Statement::Store { pointer, value } => assign(&self.value(*pointer), self.value(*value)),
            Statement::Return { value: Some(value) } => {
                assign("_result", self.value(*value)) + "_live = fill(simd, false);\n"
            }
            Statement::Block(block) => format!("{{\n{}}}\n", self.block(block, is_whole)),
            Statement::If { condition, accept, reject }
                if let Expression::Override(switch) = self.function.expressions[*condition] =>
            {
                let (accept, reject) = (self.block(accept, is_whole), self.block(reject, is_whole));
                format!("if {} {{\n{accept}}} else {{\n{reject}}}\n", self.layer(switch))
            }
            Statement::If { condition, accept, reject } => {
                let (condition, accept, reject) =
                    (self.value(*condition), self.block(accept, false), self.block(reject, false));
                format!(
                    "{{\nlet _other = _live & !{condition};\n_live = _live & {condition};\nif _live.any_true() {{\n{accept}}}\n\
                     let _taken = _live;\n_live = _other;\nif _live.any_true() {{\n{reject}}}\n_live = _live | _taken;\n}}\n"
                )
            }
            Statement::Loop { body, continuing, break_if: None } => format!(
                "{{\nlet mut _broken = fill(simd, false);\nwhile _live.any_true() {{\nlet mut _continued = fill(simd, false);\n{}\
                 _live = _live | _continued;\n{}}}\n_live = _broken;\n}}\n",
                self.block(body, false),
                self.block(continuing, false),
            ),
            Statement::Break => "_broken = _broken | _live;\n_live = fill(simd, false);\n".to_owned(),
            Statement::Continue => "_continued = _continued | _live;\n_live = fill(simd, false);\n".to_owned(),
            _ => self.plain(statement),
        }
    }

    fn call(&self, handle: Handle<Function>, given: &[Handle<Expression>]) -> String {
        let (translator, callee) = (self.translator, &self.translator.module.functions[handle]);
        let is_method = translator.trait_of(callee).is_some();
        let own = callee.arguments.iter().zip(given).map(|(parameter, value)| {
            format!("{}{}", if translator.is_struct(parameter.ty) { "&" } else { "" }, self.value(*value))
        });
        let passed_on = translator.needs[handle.index()].arguments().filter(|_| !is_method);
        let all: Vec<_> =
            translator.pick(None, Some("simd".to_owned())).into_iter().chain(passed_on).chain(own).collect();
        format!("{}{}({})", if is_method { "host." } else { "self::" }, name_of(&callee.name), all.join(", "))
    }
}

/// Whether a lane may break or continue the loop around `statement` in a branch of it.
fn ends_turn(statement: &Statement) -> bool {
    let any =
        |block: &Block| block.iter().any(|it| matches!(it, Statement::Break | Statement::Continue) || ends_turn(it));
    match statement {
        Statement::Block(block) => any(block),
        Statement::If { accept, reject, .. } => any(accept) || any(reject),
        _ => false,
    }
}

/// Whether a lane may return within `statement`.
fn leaves(statement: &Statement) -> bool {
    match statement {
        Statement::Return { .. } => true,
        Statement::Block(block) => block.iter().any(leaves),
        Statement::If { accept: one, reject: other, .. } | Statement::Loop { body: one, continuing: other, .. } => {
            one.iter().chain(other).any(leaves)
        }
        _ => false,
    }
}
