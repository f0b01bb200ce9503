use kyku::prelude::*;

#[derive(Resource)]
#[resource(module)]
pub struct Site {
    #[resource(defualt = 2)]
    pub replicas: u32,
}

fn main() {}
