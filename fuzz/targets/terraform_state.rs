#![no_main]

// Whatever a state holds, it stays text in the Rust that is written for it.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for rust in kyku_terraform::fuzz::terraform_state(bytes).unwrap_or_default() {
        assert!(syn::parse_file(&rust).is_ok(), "{rust}");
    }
});
