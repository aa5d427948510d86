//! Items whose names, types and bounds come from a `macro_rules!`.

macro_rules! scored {
    ($name:ident, $tool:ident, $field:ident: $ty:ty, $most:expr) => {
        /// A score.
        #[llm::response_schema(crate = llm)]
        #[derive(Debug)]
        pub struct $name {
            /// Its value.
            #[field(max = $most)]
            pub $field: $ty,
            /// Its stars.
            pub stars: $crate::every_feature::Stars,
        }

        #[llm::tool(crate = llm)]
        fn $tool(#[field(max = $most)] $field: $ty, #[inject] best: &$name) -> $ty {
            $field.min(best.$field)
        }
    };
}

scored!(Percent, percent, points: u8, 100);
