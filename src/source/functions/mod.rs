//! The named functions of a source file, by tree-sitter.
//!
//! A function's name is its own, or else that of the variable or property it is assigned to. One with neither is not
//! listed, so that its lines belong to the nearest named function around it.

mod grammar;
mod layout;
mod memo;
mod names;
#[cfg(test)]
mod tests;
mod tokens;

use tree_sitter::{Node, Parser, Tree};

use self::grammar::Grammar;
pub(super) use self::memo::Memo;
pub(crate) use self::tokens::{Token, tokens};
use crate::domain::source::Function;

/// A larger file is data, and its syntax tree would take gigabytes.
const MAX_FILE_SIZE: usize = 16 << 20;
/// Real names are far shorter. Without a bound, those of deeply nested code would grow with the square of its depth.
const MAX_NAME_LENGTH: usize = 500;

/// The language of a file, if it is one of the twelve. The content matters only where the name doesn't tell.
pub(crate) fn language(path: &str, content: &[u8]) -> Option<&'static str> {
    grammar::of(path, content).map(|grammar| grammar.name)
}

pub(super) fn syntax_tree(path: &str, content: &[u8]) -> Option<Tree> {
    parse(path, content).map(|(_, tree)| tree)
}

fn parse(path: &str, content: &[u8]) -> Option<(&'static Grammar, Tree)> {
    let grammar = grammar::of(path, content).filter(|_| content.len() <= MAX_FILE_SIZE)?;
    let mut parser = Parser::new();
    parser.set_language(&(grammar.language)()).ok()?;
    Some((grammar, parser.parse(content, None)?))
}

/// In the order in which they start. None if no grammar reads the file; syntax errors lose only what they touch.
pub(crate) fn functions(path: &str, content: &[u8]) -> Option<Vec<Function>> {
    let (grammar, tree) = parse(path, content)?;
    let found = walk(grammar, &tree, content);
    let is_misled = matches!(grammar.name, "c" | "cpp") && tree.root_node().has_error();
    Some(if is_misled { layout::repair(found, content) } else { found })
}

pub(crate) fn has_syntax_errors(path: &str, content: &[u8]) -> bool {
    syntax_tree(path, content).is_some_and(|tree| tree.root_node().has_error())
}

fn walk(grammar: &'static Grammar, tree: &Tree, content: &[u8]) -> Vec<Function> {
    let mut walk = Walk { grammar, content, above: Vec::new(), scopes: Vec::new(), decorated: None, found: Vec::new() };
    // No recursion: the depth of a tree is up to the scanned code.
    let mut cursor = tree.walk();
    loop {
        walk.enter(cursor.node());
        if cursor.goto_first_child() {
            continue;
        }
        walk.leave();
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return walk.found;
            }
            walk.leave();
        }
    }
}

struct Walk<'a> {
    grammar: &'static Grammar,
    content: &'a [u8],
    /// The nodes from the root down to the current one, each with the first line of the decorators before it.
    above: Vec<(Node<'a>, Option<u32>)>,
    /// The full names of the classes and functions around the current node, with their depths.
    scopes: Vec<(usize, String)>,
    /// The first line of the decorators that were just left.
    decorated: Option<u32>,
    found: Vec<Function>,
}

impl<'a> Walk<'a> {
    fn enter(&mut self, node: Node<'a>) {
        let decorated = self.decorated.take();
        let kind = if node.is_named() { node.kind() } else { "" };
        let is_function = self.grammar.functions.contains(&kind);
        if (is_function || self.grammar.scopes.contains(&kind))
            && let Some(own) = names::of(node, self.above.iter().rev().map(|(node, _)| *node), self.content)
        {
            let mut name = self.scopes.last().map_or_else(|| own.clone(), |(_, scope)| format!("{scope}.{own}"));
            name.drain(..name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_LENGTH)));
            if is_function {
                let template = self.above.last().filter(|(parent, _)| parent.kind() == "template_declaration");
                let first = decorated.unwrap_or_else(|| first_line(template.map_or(node, |(parent, _)| *parent)));
                self.found.push(Function { name: name.as_str().into(), first, last: last_line(node) });
            }
            self.scopes.push((self.above.len(), name));
        }
        self.above.push((node, decorated));
    }

    fn leave(&mut self) {
        let Some((node, decorated)) = self.above.pop() else { return };
        self.scopes.pop_if(|(depth, _)| *depth == self.above.len());
        // Python, TypeScript and Rust put decorators beside a function; the other grammars put them inside it.
        self.decorated = match node.kind() {
            "decorator" | "attribute_item" => decorated.or(Some(first_line(node))),
            _ if node.is_extra() => decorated,
            _ => None,
        };
    }
}

fn first_line(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

/// A node that ends with a newline doesn't reach into the next line.
fn last_line(node: Node) -> u32 {
    let end = node.end_position();
    (end.row as u32 + u32::from(end.column > 0)).max(first_line(node))
}
