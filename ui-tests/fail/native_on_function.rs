use dpt::response_schema;

#[response_schema]
struct Tree {
    children: Vec<Tree>,
}

#[response_schema(native(anthropic))]
fn width(tree: Tree) -> usize {
    tree.children.len()
}

fn main() {}
