use dpt::response_schema;

#[response_schema]
#[rustfmt::skip]
enum Code<T> { A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, Other(T) }

type Seven<T> = (
    Code<(T, u8)>,
    Code<(T, u16)>,
    Code<(T, u32)>,
    Code<(T, u64)>,
    Code<(T, i8)>,
    Code<(T, i16)>,
    Code<(T, i32)>,
);

// Forty-nine different enums of twenty-one names each.
#[response_schema(native(openai))]
struct Codes {
    all: (Seven<u8>, Seven<u16>, Seven<u32>, Seven<u64>, Seven<i8>, Seven<i16>, Seven<i32>),
}

fn main() {}
