//! A MaterialX document as a USD layer, laid out as OpenUSD's plug-in lays it out: each material under
//! `/MaterialX/Materials`, with its surface shader's values as its own inputs, for other layers to override.

use std::fmt::Write;

use lustra_scene::Code;
use rustc_hash::FxHashMap;

use crate::Limit;
use crate::error::{Result, malformed};
use crate::session::{Place, Session};
use crate::xml::{self, Element};

/// A node, and the node graph or the document that holds it.
type Scoped<'a> = (&'a Element, &'a Element);

struct Document<'a> {
    root: &'a Element,
    /// By their scope and their name.
    elements: FxHashMap<(*const Element, &'a str), &'a Element>,
}

/// What an input leads to.
enum Origin<'a> {
    Value(Scoped<'a>),
    /// With the name of its output.
    Node(Scoped<'a>, &'a str),
}

pub(super) fn to_layer(bytes: &[u8], session: &Session) -> Result<String> {
    let root = xml::parse(bytes, &[], session.limits)?;
    if root.name != "materialx" {
        return Err(malformed("this XML is no MaterialX document"));
    }
    for unread in ["include", "look"].into_iter().filter(|name| root.child(name).is_some()) {
        session.report(Code::UnusedProperty, Place::Model, format!("a MaterialX document's {unread} is not followed"));
    }
    let scopes = [&root].into_iter().chain(root.all("nodegraph"));
    let elements = scopes
        .flat_map(|scope| scope.children.iter().map(move |it| ((std::ptr::from_ref(scope), it.word("name")), it)))
        .collect();
    let (document, mut text) = (Document { root: &root, elements }, String::new());
    for material in root.all("surfacematerial") {
        document.write_material(material, &mut text);
        session.limits.check(Limit::DecodedBytes, 64 * text.len() as u64)?;
    }
    Ok(format!(
        "#usda 1.0\n(\ndefaultPrim = \"MaterialX\"\n)\ndef \"MaterialX\"\n{{\ndef Scope \"Materials\"\n{{\n{text}}}\n}}\n"
    ))
}

/// `name` as USD's identifiers may be.
fn identifier(name: &str) -> String {
    let start = if name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') { "" } else { "_" };
    start.to_owned() + &name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

impl<'a> Document<'a> {
    fn find(&self, scope: &'a Element, name: &str) -> Option<Scoped<'a>> {
        self.elements.get(&(std::ptr::from_ref(scope), name)).map(|&element| (element, scope))
    }

    fn origin(&self, mut port: Scoped<'a>) -> Option<Origin<'a>> {
        // A port leads through a graph's interface to an output of another graph, at most.
        for _ in 0..8 {
            let (element, scope) = port;
            port = if let Some(name) = element.get("nodename") {
                let found = self.find(scope, name).or_else(|| self.find(self.root, name))?;
                return Some(Origin::Node(found, element.get("output").unwrap_or("out")));
            } else if let Some(name) = element.get("interfacename") {
                self.find(scope, name)?
            } else if let Some(name) = element.get("nodegraph") {
                let (graph, _) = self.find(self.root, name)?;
                element
                    .get("output")
                    .map_or(graph.child("output").map(|it| (it, graph)), |output| self.find(graph, output))?
            } else {
                return Some(Origin::Value(port));
            };
        }
        None
    }

    fn write_material(&self, material: &'a Element, text: &mut String) {
        let name = identifier(material.word("name"));
        let (path, mut nodes, mut places) = (format!("/MaterialX/Materials/{name}"), Vec::new(), FxHashMap::default());
        let mut connection = |(node, scope): Scoped<'a>, output: &str, nodes: &mut Vec<Scoped<'a>>| {
            let place = *places.entry(std::ptr::from_ref(node)).or_insert_with(|| {
                nodes.push((node, scope));
                nodes.len() - 1
            });
            format!("<{path}/{}_{place}.outputs:{}>", identifier(node.word("name")), identifier(output))
        };
        _ = writeln!(text, "def Material \"{name}\"\n{{");
        for (input, output) in [("surfaceshader", "surface"), ("displacementshader", "displacement")] {
            if let Some(Origin::Node(node, _)) =
                material.all("input").find(|it| it.word("name") == input).and_then(|it| self.origin((it, self.root)))
            {
                _ = writeln!(text, "token outputs:mtlx:{output}.connect = {}", connection(node, "out", &mut nodes));
            }
        }
        let mut place = 0;
        while let Some(&(node, scope)) = nodes.get(place) {
            let first_type = node
                .child("input")
                .filter(|_| matches!(node.name.as_str(), "convert" | "dotproduct" | "magnitude"))
                .map(|it| it.word("type"));
            let id = node
                .get("nodedef")
                .map_or_else(|| format!("ND_{}_{}", node.name, first_type.unwrap_or(node.word("type"))), str::to_owned);
            let mut shader = format!(
                "def Shader \"{}_{place}\"\n{{\nuniform token info:id = \"{}\"\n",
                identifier(node.word("name")),
                identifier(&id)
            );
            for input in node.all("input") {
                let name = identifier(input.word("name"));
                match self.origin((input, scope)) {
                    Some(Origin::Node(source, output)) => {
                        _ = writeln!(shader, "token inputs:{name}.connect = {}", connection(source, output, &mut nodes))
                    }
                    Some(Origin::Value(port)) if let Some((kind, value)) = self.value(port, node) => {
                        _ = writeln!(
                            if place == 0 { &mut *text } else { &mut shader },
                            "{kind} inputs:{name} = {value}"
                        );
                        shader.extend(
                            (place == 0).then(|| format!("{kind} inputs:{name}.connect = <{path}.inputs:{name}>\n")),
                        );
                    }
                    _ => {}
                }
            }
            _ = writeln!(text, "{shader}}}");
            place += 1;
        }
        *text += "}\n";
    }

    /// The USD type of a port of `node`, and its value with its colour space.
    fn value(&self, (port, scope): Scoped, node: &Element) -> Option<(&'static str, String)> {
        let (text, kind) = (port.get("value")?, port.word("type"));
        let inherited = |attribute: &str| [port, node, scope, self.root].into_iter().find_map(|it| it.get(attribute));
        let is_color = kind.starts_with("color")
            || (kind == "filename" && (node.word("type").starts_with("color") || node.name.contains("color")));
        let space = inherited("colorspace")
            .filter(|_| is_color)
            .map(|name| format!(" (\ncolorSpace = \"{}\"\n)", identifier(name)))
            .unwrap_or_default();
        let numbers = xml::numbers(&text.replace(',', " ").replace("true", "1").replace("false", "0"));
        let listed = numbers
            .iter()
            .map(|&number| format!("{:?}", if (number as f32).is_finite() { number } else { f64::NAN }).to_lowercase())
            .collect::<Vec<_>>()
            .join(", ");
        Some(match (kind, numbers.len()) {
            ("filename", _) => (
                "asset",
                format!(
                    "@{}@{space}",
                    format!("{}{text}", inherited("fileprefix").unwrap_or_default())
                        .replace(['@', '\n', '\r'], "_")
                        .replace('\\', "/")
                ),
            ),
            ("string", _) => {
                ("string", format!("\"{}\"", text.replace(|it: char| it.is_control() || "\"\\".contains(it), "_")))
            }
            (_, 1) => ("float", listed),
            (_, count @ 2..=4) => (["float2", "float3", "float4"][count - 2], format!("({listed}){space}")),
            _ => return None,
        })
    }
}
