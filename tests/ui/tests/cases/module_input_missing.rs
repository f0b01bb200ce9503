use kyku::prelude::*;
use kyku_hetzner::Hetzner;

#[derive(Resource)]
#[resource(module)]
pub struct Site {
    pub domain: String,
}

impl<P: Supports<DnsZone>> Module<P> for Site {
    fn build(self, scope: &Scope<P>) -> Result<()> {
        infra! { scope => resource DnsZone { id: "zone", domain: self.domain }; }
        Ok(())
    }
}

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        resource Site { id: "site" };
    }
}

fn main() {}
