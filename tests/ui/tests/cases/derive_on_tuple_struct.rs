use kyku::prelude::*;

#[derive(Resource)]
#[resource(module)]
pub struct Site(pub String);

fn main() {}
