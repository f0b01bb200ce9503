//! Turns the clouds' API descriptions into Kyku's typed custom_config structs.
