//! Expressions, in the words that both modules of `lanes` have.

use naga::{BinaryOperator, Expression, Handle, Literal, MathFunction, ScalarKind, TypeInner, UnaryOperator};

use crate::Width;
use crate::items::{name_of, plain_type_name};
use crate::statements::Body;

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

type Value = Handle<Expression>;

impl Body<'_> {
    fn type_of(&self, value: Value) -> &TypeInner {
        self.info[value].ty.inner_with(&self.translator.module.types)
    }

    /// The `let` that names `value`. A member needs none, and would copy a struct.
    pub fn bind(&mut self, value: Value) -> String {
        if matches!(self.function.expressions[value], Expression::AccessIndex { .. }) {
            return String::new();
        }
        let text = format!("let _e{} = {};\n", value.index(), self.value(value));
        self.bound.insert(value);
        text
    }

    /// Of a pointer, the place that it points to.
    pub fn value(&self, value: Value) -> String {
        let (translator, module) = (self.translator, self.translator.module);
        if self.bound.contains(&value) {
            return format!("_e{}", value.index());
        }
        match self.function.expressions[value] {
            Expression::Literal(Literal::F32(number)) => translator.fill(&format!("{number:?}f32")),
            Expression::Literal(Literal::U32(number)) => translator.fill(&format!("{number}u32")),
            Expression::Literal(Literal::Bool(truth)) => translator.fill(&truth.to_string()),
            Expression::Constant(constant) => translator.fill(name_of(&module.constants[constant].name)),
            Expression::Override(switch) => translator.fill(&self.layer(switch)),
            Expression::ZeroValue(ty) => translator.zero(ty),
            Expression::GlobalVariable(_) => "material".to_owned(),
            Expression::LocalVariable(local) => format!("_v{}", local.index()),
            Expression::FunctionArgument(index) => {
                let argument = &self.function.arguments[index as usize];
                format!("({}{})", if translator.is_struct(argument.ty) { "*" } else { "" }, name_of(&argument.name))
            }
            Expression::Load { pointer } => self.value(pointer),
            Expression::AccessIndex { base, index } => {
                format!("{}.{}", self.value(base), self.member(base, index as usize))
            }
            Expression::Compose { ty, ref components } => self.compose(ty, components),
            Expression::Splat { value: part, .. } => self.spread(part, value),
            Expression::Swizzle { size, vector, pattern } => {
                let part = |it: &naga::SwizzleComponent| format!("{}.{}", self.value(vector), COMPONENTS[*it as usize]);
                let parts: Vec<_> = pattern[..size as usize].iter().map(part).collect();
                format!("{}::new({})", plain_type_name(self.type_of(value)), parts.join(", "))
            }
            Expression::Unary { op: UnaryOperator::Negate, expr } => format!("(-{})", self.value(expr)),
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => format!("(!{})", self.value(expr)),
            Expression::Binary { op, left, right } => self.binary(op, left, right, value),
            Expression::Select { condition, accept, reject } => {
                let name = if self.is_vector(condition) { "builtin::Real::choose" } else { "blend" };
                format!("{name}({}, {}, {})", self.value(condition), self.value(accept), self.value(reject))
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                self.math(fun, &Vec::from_iter([Some(arg), arg1, arg2].into_iter().flatten()))
            }
            Expression::As { expr, target } if !self.is_vector(expr) => {
                let (ty, value) = (if target.kind == ScalarKind::Float { "f32" } else { "u32" }, self.value(expr));
                match (translator.width, self.type_of(expr).scalar_kind(), ty) {
                    (Width::Eight, Some(ScalarKind::Uint), "f32") => format!("{value}.to_float::<F32<S>>()"),
                    (Width::Eight, Some(ScalarKind::Float), "u32") => format!("{value}.to_int_precise::<U32<S>>()"),
                    _ => self.zip(&value, &value, &format!("|a, _| a as {ty}")),
                }
            }
            ref other => panic!("{}: the material model has no expression {other:?}", name_of(&self.function.name)),
        }
    }

    /// Whether the material has the layer of a `HAS_` constant.
    pub fn layer(&self, switch: Handle<naga::Override>) -> String {
        format!("layers.{}", name_of(&self.translator.module.overrides[switch].name)["HAS_".len()..].to_lowercase())
    }

    fn zip(&self, a: &str, b: &str, function: &str) -> String {
        format!("zip({}{a}, {b}, {function})", self.translator.pick("", "simd, "))
    }

    fn is_vector(&self, value: Value) -> bool {
        matches!(self.type_of(value), TypeInner::Vector { .. })
    }

    fn member(&self, base: Value, index: usize) -> String {
        let inner = match self.type_of(base) {
            TypeInner::Pointer { base, .. } => &self.translator.module.types[*base].inner,
            inner => inner,
        };
        match inner {
            TypeInner::Struct { members, .. } => name_of(&members[index].name).to_owned(),
            TypeInner::Matrix { .. } => format!("{}_axis", COMPONENTS[index]),
            _ => COMPONENTS[index].to_owned(),
        }
    }

    /// `part`, which is made a vector if `like` is one and it is not.
    fn spread(&self, part: Value, like: Value) -> String {
        match self.is_vector(like) && !self.is_vector(part) {
            true => format!("{}::splat({})", plain_type_name(self.type_of(like)), self.value(part)),
            false => self.value(part),
        }
    }

    fn compose(&self, ty: Handle<naga::Type>, parts: &[Value]) -> String {
        let name = self.translator.type_name(ty);
        let values = parts.iter().map(|part| self.value(*part));
        match &self.translator.module.types[ty].inner {
            TypeInner::Struct { members, .. } => {
                let fields =
                    members.iter().zip(values).map(|(member, value)| format!("{}: {value}", name_of(&member.name)));
                format!("({name} {{ {} }})", Vec::from_iter(fields).join(", "))
            }
            TypeInner::Matrix { .. } => format!("Mat3::from_cols({})", Vec::from_iter(values).join(", ")),
            _ => {
                let numbers = parts.iter().zip(values).flat_map(|(part, value)| match self.type_of(*part) {
                    TypeInner::Vector { size, .. } => {
                        COMPONENTS[..*size as usize].iter().map(|it| format!("{value}.{it}")).collect()
                    }
                    _ => vec![value],
                });
                format!("{name}::new({})", Vec::from_iter(numbers).join(", "))
            }
        }
    }

    fn binary(&self, op: BinaryOperator, left: Value, right: Value, result: Value) -> String {
        use BinaryOperator::*;
        let is_matrix = |value| matches!(self.type_of(value), TypeInner::Matrix { .. });
        if is_matrix(left) || is_matrix(right) {
            let (matrix, vector) = if is_matrix(left) { (left, right) } else { (right, left) };
            let name = if is_matrix(left) { "matrix_times" } else { "times_matrix" };
            let (matrix, vector) = (self.value(matrix), self.value(vector));
            return format!("builtin::{name}([{matrix}.x_axis, {matrix}.y_axis, {matrix}.z_axis], {vector})");
        }
        let (symbol, wrapping) = match op {
            Add => ("+", Some("wrapping_add")),
            Subtract => ("-", Some("wrapping_sub")),
            Multiply => ("*", Some("wrapping_mul")),
            ShiftLeft => ("<<", Some("wrapping_shl")),
            ShiftRight => (">>", Some("wrapping_shr")),
            Divide => ("/", None),
            Modulo => ("%", None),
            Equal => ("==", None),
            NotEqual => ("!=", None),
            Less => ("<", None),
            LessEqual => ("<=", None),
            Greater => (">", None),
            GreaterEqual => (">=", None),
            And | LogicalAnd => ("&", None),
            InclusiveOr | LogicalOr => ("|", None),
            ExclusiveOr => ("^", None),
        };
        let (a, b) = (self.value(left), self.value(right));
        let test = match op {
            Equal => "simd_eq",
            NotEqual => "simd_ne",
            Less => "simd_lt",
            LessEqual => "simd_le",
            Greater => "simd_gt",
            GreaterEqual => "simd_ge",
            _ => "",
        };
        let is_wide = self.translator.width == Width::Eight;
        match (self.type_of(result).scalar_kind(), op, wrapping) {
            (Some(ScalarKind::Float), ..) => {
                format!("({} {symbol} {})", self.spread(left, result), self.spread(right, result))
            }
            (_, Less, _) if self.is_vector(result) => format!("builtin::Real::less({a}, {b})"),
            (_, LessEqual, _) if self.is_vector(result) => format!("builtin::Real::less_equal({a}, {b})"),
            (_, Greater, _) if self.is_vector(result) => format!("builtin::Real::less({b}, {a})"),
            (_, GreaterEqual, _) if self.is_vector(result) => format!("builtin::Real::less_equal({b}, {a})"),
            _ if self.is_vector(result) => panic!("the material model has no {symbol} of vectors"),
            _ if is_wide && !test.is_empty() => format!("{a}.{test}({b})"),
            (_, Add | Subtract | Multiply | And | LogicalAnd | InclusiveOr | LogicalOr | ExclusiveOr, _) if is_wide => {
                format!("({a} {symbol} {b})")
            }
            (Some(ScalarKind::Uint), _, Some(method)) => self.zip(&a, &b, &format!("u32::{method}")),
            _ => self.zip(&a, &b, &format!("|a, b| a {symbol} b")),
        }
    }

    fn math(&self, function: MathFunction, arguments: &[Value]) -> String {
        let name = format!("{function:?}").to_lowercase();
        // All but `refract` take a number beside vectors for a vector of it.
        let like = |it: &Value| if function == MathFunction::Refract { *it } else { arguments[0] };
        let values = Vec::from_iter(arguments.iter().map(|it| self.spread(*it, like(it)))).join(", ");
        match self.type_of(arguments[0]).scalar_kind() {
            _ if function == MathFunction::ReverseBits => format!("{values}.reverse_bits()"),
            Some(ScalarKind::Uint) => format!("{}.{name}({})", self.value(arguments[0]), self.value(arguments[1])),
            _ => format!("builtin::{name}({values})"),
        }
    }
}
