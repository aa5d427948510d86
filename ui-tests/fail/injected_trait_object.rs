use dpt::tool;

#[tool]
fn show(#[inject] value: &dyn ToString) -> String {
    value.to_string()
}

fn main() {}
