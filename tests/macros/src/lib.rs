//! Marks the tests that need a real server.

use proc_macro::TokenStream;

/// `#[needs("VITRINE_TEST_KAFKA")]`, above a test's other attributes, ignores the test unless that
/// variable is set.
#[proc_macro_attribute]
pub fn needs(variable: TokenStream, test: TokenStream) -> TokenStream {
    let literal = variable.to_string();
    let name = literal.trim_matches('"');
    // `option_env!` makes cargo rebuild this one test binary when the variable changes.
    let mut prefix = format!("const _: Option<&str> = option_env!({literal});");
    // A test that needs two servers takes only one `ignore`.
    let is_ignored = test.to_string().contains("#[ignore");
    if !is_ignored && std::env::var_os(name).is_none_or(|value| value.is_empty()) {
        prefix += &format!("#[ignore = \"{name} is not set\"]");
    }
    prefix.parse::<TokenStream>().expect("the argument is a string").into_iter().chain(test).collect()
}
