use dpt::response_schema;

#[response_schema]
#[serde(rename_all = "lowercase")]
enum Status {
    LogIn,
    Login,
}

fn main() {}
