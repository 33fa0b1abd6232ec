//! Moves a custom shader out of the way of ours, so that no name or binding of a later version can meet one of its own.

use std::collections::HashSet;

/// What a custom shader's module-scope names begin with once it is joined to ours.
pub const PREFIX: &str = "user_";
/// The bind group that the shader's group 0 becomes.
const CUSTOM_GROUP: u32 = 3;

/// The words and marks of WGSL `source` with their byte offsets, leaving out blank space and comments.
pub fn tokens(source: &str) -> Vec<(usize, &str)> {
    let (mut tokens, mut at, mut comment_depth) = (Vec::new(), 0, 0usize);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace());
        at += if rest.starts_with("/*") {
            comment_depth += 1;
            2
        } else if comment_depth > 0 && rest.starts_with("*/") {
            comment_depth -= 1;
            2
        } else if comment_depth > 0 || first.is_whitespace() {
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else {
            let length =
                if in_word(first) { rest.find(|c| !in_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
            tokens.push((at, &rest[..length]));
            length
        };
    }
    tokens
}

/// The names that `tokens` declare outside any braces.
pub fn declared<'a>(tokens: &[(usize, &'a str)]) -> HashSet<&'a str> {
    let (mut names, mut depth) = (HashSet::new(), 0);
    for (index, &(_, token)) in tokens.iter().enumerate() {
        depth += i32::from(token == "{") - i32::from(token == "}");
        if depth == 0 && ["fn", "struct", "const", "alias", "var", "override"].contains(&token) {
            let mut after = tokens[index + 1..].iter().map(|&(_, token)| token).peekable();
            if after.peek() == Some(&"<") {
                after.find(|&token| token == ">");
            }
            names.extend(after.next());
        }
    }
    names
}

/// Prefixes every use of a module-scope name, moves every binding to [`CUSTOM_GROUP`], and pads the structs in
/// `unpadded` to 16 bytes, as WebGL2 wants of uniforms. `source` is valid WGSL.
pub fn renamed(source: &str, unpadded: &[String]) -> String {
    let tokens = tokens(source);
    let names = declared(&tokens);
    let token = |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", |&(_, token)| token);
    let (mut out, mut copied, mut in_struct, mut in_group) = (String::new(), 0, false, false);
    for (index, &(at, word)) in tokens.iter().enumerate() {
        let (before, after) = (|back: usize| token(index.checked_sub(back)), token(Some(index + 1)));
        let is_member = before(1) == "." || (in_struct && after == ":");
        let replacement = if in_group && word != ")" {
            String::new()
        } else if word == "(" && before(1) == "group" && before(2) == "@" {
            in_group = true;
            format!("({CUSTOM_GROUP}")
        } else if word == "{" && before(2) == "struct" && unpadded.iter().any(|name| name == before(1)) {
            "{ @align(16) ".to_owned()
        } else if names.contains(word) && !is_member && before(1) != "@" {
            format!("{PREFIX}{word}")
        } else {
            in_group = false;
            word.to_owned()
        };
        in_struct = word == "struct" || (in_struct && word != "}");
        out += &source[copied..at];
        out += &replacement;
        copied = at + word.len();
    }
    out + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn module_names_change_but_members_and_comments_do_not() {
        let source = "struct S { color: f32 } @group(0) @binding(1) var<uniform> s: S; /* s /* s */ s */ fn color() -> f32 { return s.color; }";
        let due = "struct user_S { @align(16)  color: f32 } @group(3) @binding(1) var<uniform> user_s: user_S; /* s /* s */ s */ fn user_color() -> f32 { return user_s.color; }\n";
        assert_eq!(renamed(source, &["S".to_owned()]), due);
    }
}
