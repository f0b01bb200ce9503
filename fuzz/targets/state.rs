#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    kyku_runtime::fuzz::state(bytes);
});
