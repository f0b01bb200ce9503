#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    kyku_terraform::fuzz::terraform_value(bytes);
});
