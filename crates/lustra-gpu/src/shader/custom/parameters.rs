//! A custom shader's uniform struct, whose members are set by name.

use naga::{ArraySize, Handle, Module, Scalar, ScalarKind, Type, TypeInner, VectorSize};

/// WebGL2's least limit on a uniform block, in bytes.
const MAX_BYTES: u32 = 16 * 1024;

#[derive(Debug)]
struct Member {
    name: String,
    offset: usize,
    count: usize,
    kind: ScalarKind,
}

#[derive(Debug)]
pub struct Block {
    struct_name: String,
    size: usize,
    members: Vec<Member>,
}

/// The numbers in a type that stores them with no gaps.
fn numbers(module: &Module, ty: Handle<Type>) -> Option<(usize, ScalarKind)> {
    match module.types[ty].inner {
        TypeInner::Scalar(Scalar { kind, width: 4 }) => Some((1, kind)),
        TypeInner::Vector { size, scalar: Scalar { kind, width: 4 } } => Some((size as usize, kind)),
        TypeInner::Matrix { columns, rows: VectorSize::Quad, scalar: Scalar::F32 } => {
            Some((4 * columns as usize, ScalarKind::Float))
        }
        TypeInner::Array { base, size: ArraySize::Constant(length), stride } => numbers(module, base)
            .filter(|(count, _)| 4 * count == stride as usize)
            .map(|(count, kind)| (count * length.get() as usize, kind)),
        _ => None,
    }
}

impl Block {
    pub fn new(module: &Module, ty: Handle<Type>) -> Result<Self, String> {
        let TypeInner::Struct { members, span: size @ ..=MAX_BYTES } = &module.types[ty].inner else {
            return Err(format!("a uniform must be a struct of at most {MAX_BYTES} bytes"));
        };
        let member = |member: &naga::StructMember| {
            let name = member.name.clone().unwrap_or_default();
            let unfit = || format!("member `{name}` must be a number, a vector, a mat4x4f or an array of 4-vectors");
            let (count, kind) = numbers(module, member.ty).ok_or_else(unfit)?;
            Ok(Member { name, offset: member.offset as usize, count, kind })
        };
        let members = members.iter().map(member).collect::<Result<_, String>>()?;
        Ok(Self { struct_name: module.types[ty].name.clone().unwrap_or_default(), size: *size as usize, members })
    }

    /// The struct's name, if its size is no multiple of 16.
    pub fn unpadded_struct(&self) -> Option<String> {
        (!self.size.is_multiple_of(16)).then(|| self.struct_name.clone())
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&str, usize)> {
        self.members.iter().map(|member| (member.name.as_str(), member.count))
    }

    /// The block's contents; a member that has no value is zero.
    pub fn bytes(&self, values: &[(String, Vec<f32>)]) -> Vec<u8> {
        let mut bytes = vec![0; self.size.next_multiple_of(16)];
        for member in &self.members {
            let given = values.iter().filter(|(name, _)| *name == member.name).flat_map(|(_, numbers)| numbers);
            for (word, &number) in bytes[member.offset..].as_chunks_mut().0.iter_mut().zip(given).take(member.count) {
                *word = match member.kind {
                    ScalarKind::Sint => (number as i32).to_le_bytes(),
                    ScalarKind::Uint => (number as u32).to_le_bytes(),
                    _ => number.to_le_bytes(),
                };
            }
        }
        bytes
    }
}
