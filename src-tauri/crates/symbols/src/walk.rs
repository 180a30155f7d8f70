//! What every language does as it walks a file: it opens scopes, binds names and records uses.
//!
//! There are no tree-sitter queries: a hook cannot wait for them to compile, and they do not follow local variables.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use crate::outline::{CONSTRUCTOR, Definition, Kind, Outline, Reference, Root, Scope, Step, Use};
use crate::signature::{Arguments, Signature};
use crate::syntax::Node;

/// Deeper nesting is not followed, which bounds the stack.
const DEEPEST: usize = 120;
const LONGEST_REFERENCE: usize = 16;

/// Visits a node, and says what it refers to if that is known.
pub(crate) type Visit = fn(&mut Walk, Node<'_>) -> Option<Reference>;

pub(crate) struct Walk {
    pub outline: Outline,
    pub uses: Vec<Use>,
    /// The modules inside the file that the walk is in.
    pub within: Vec<String>,
    visit: Visit,
    builtins: &'static [&'static str],
    frames: Vec<Frame>,
    depth: usize,
}

enum Frame {
    /// The body of a type, with the way to that type from the top of the file.
    Members(Scope, Option<Reference>),
    Locals(HashMap<String, Option<Reference>>),
}

impl Walk {
    pub fn new(visit: Visit, builtins: &'static [&'static str]) -> Self {
        let (outline, uses, within, frames) = Default::default();
        Self { outline, uses, within, visit, builtins, frames, depth: 0 }
    }

    pub fn visit<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> Option<Reference> {
        let node = node.into()?;
        self.deeper(|walk| (walk.visit)(walk, node))
    }

    /// Visits a node's children, of which it is taken to be none.
    pub fn descend(&mut self, node: Node<'_>) -> Option<Reference> {
        for child in node.children() {
            self.visit(child);
        }
        None
    }

    /// Every recursion goes through here.
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == DEEPEST {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn with_locals<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.frames.push(Frame::Locals(HashMap::new()));
        let result = work(self);
        self.frames.pop();
        result
    }

    /// The names that `work` binds, as the members of the type `own`.
    pub fn members(&mut self, own: Option<Reference>, work: impl FnOnce(&mut Self)) -> Scope {
        self.frames.push(Frame::Members(Scope::default(), own));
        work(self);
        match self.frames.pop() {
            Some(Frame::Members(scope, _)) => scope,
            _ => Scope::default(),
        }
    }

    pub fn is_at_top(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn is_in_type(&self) -> bool {
        matches!(self.frames.last(), Some(Frame::Members(..)))
    }

    /// The innermost type, or else the file.
    pub fn scope(&mut self) -> &mut Scope {
        let members = |frame: &Frame| matches!(frame, Frame::Members(..));
        match self.frames.iter_mut().rfind(|frame| members(frame)) {
            Some(Frame::Members(scope, _)) => scope,
            _ => &mut self.outline.inside,
        }
    }

    pub fn own_type(&self) -> Option<Reference> {
        self.frames.iter().rev().find_map(|frame| match frame {
            Frame::Members(_, own) => Some(own.clone()),
            Frame::Locals(_) => None,
        })?
    }

    /// The way to something that is defined here. There is none inside a function.
    pub fn way_to(&self, name: &str) -> Option<Reference> {
        match self.frames.last() {
            None => Some(Reference::to(Root::Name { within: Vec::new(), name: name.to_owned() })),
            Some(Frame::Members(_, own)) => Some(own.clone()?.then(Step::Member(name.to_owned()))),
            Some(Frame::Locals(_)) => None,
        }
    }

    /// Gives `name` a meaning from here on. `node` is the whole definition.
    pub fn bind(&mut self, name: &str, node: Node<'_>, kind: Kind) {
        match (self.frames.last_mut(), kind) {
            (Some(Frame::Locals(locals)), Kind::Import(held) | Kind::Value(Some(held))) => {
                locals.insert(name.to_owned(), Some(held));
            }
            (Some(Frame::Locals(locals)), _) => drop(locals.insert(name.to_owned(), None)),
            (_, kind) => self.scope().define(definition(name, node, kind)),
        }
    }

    /// What a local variable holds. The outer `None` means that there is none of that name.
    pub fn local(&self, name: &str) -> Option<Option<Reference>> {
        self.frames.iter().rev().find_map(|frame| match frame {
            Frame::Locals(locals) => locals.get(name).cloned(),
            Frame::Members(..) => None,
        })
    }

    pub fn name(&mut self, node: Node<'_>) -> Option<Reference> {
        if let Some(held) = self.local(node.text()) {
            return held;
        }
        let reference = Reference::to(Root::Name { within: self.within.clone(), name: node.text().to_owned() });
        // Without its definition the name would still mean something.
        if self.builtins.contains(&node.text()) { Some(reference) } else { self.used(reference, node) }
    }

    pub fn module(&mut self, spelling: &str, node: Node<'_>) -> Option<Reference> {
        self.used(Reference::to(Root::Module(spelling.to_owned())), node)
    }

    pub fn member(&mut self, of: Option<Reference>, name: &str, node: Node<'_>) -> Option<Reference> {
        self.used(of?.then(Step::Member(name.to_owned())), node)
    }

    pub fn call(&mut self, of: Option<Reference>, arguments: Arguments, node: Node<'_>) -> Option<Reference> {
        self.used(of?.then(Step::Call(arguments)), node)
    }

    fn used(&mut self, reference: Reference, node: Node<'_>) -> Option<Reference> {
        if reference.steps.len() > LONGEST_REFERENCE {
            return None;
        }
        self.uses.push(Use { reference: reference.clone(), line: node.line(), last_line: node.last_line() });
        Some(reference)
    }
}

pub(crate) fn definition(name: &str, node: Node<'_>, kind: Kind) -> Definition {
    let mut text = node.text().replace(name.trim_start_matches('.'), "").into_bytes();
    text.retain(|byte| !byte.is_ascii_whitespace());
    Definition { name: name.to_owned(), line: node.line(), print: xxh3_64(&text), kind }
}

pub(crate) fn constructor(node: Node<'_>, signature: Signature) -> Definition {
    definition(CONSTRUCTOR, node, Kind::Function(signature))
}

pub(crate) fn imported(reference: Option<Reference>) -> Kind {
    reference.map_or(Kind::Value(None), Kind::Import)
}

pub(crate) fn then(reference: Option<Reference>, step: Step) -> Option<Reference> {
    Some(reference?.then(step))
}
