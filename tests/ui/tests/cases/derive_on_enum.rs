use kyku::prelude::*;

#[derive(Resource)]
#[resource(module)]
pub enum Site {
    Small,
    Large,
}

fn main() {}
