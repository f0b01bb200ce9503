use kyku::prelude::*;

#[derive(Resource)]
#[resource(modul)]
pub struct Site {
    pub domain: String,
}

fn main() {}
