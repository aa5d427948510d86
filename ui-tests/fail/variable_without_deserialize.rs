use dpt::tool;

struct User(String);

#[tool]
fn greet(#[variable] user: User) -> String {
    user.0
}

fn main() {}
