use kyku::prelude::*;
use kyku_hetzner::Hetzner;

#[derive(Resource)]
#[resource(module)]
pub struct Vault {
    pub key: String,
}

impl<P: Supports<ManagedSecret>> Module<P> for Vault {
    fn build(self, scope: &Scope<P>) -> Result<()> {
        infra! { scope =>
            resource ManagedSecret { id: "secret", value: Secret::generate(&self.key) };
        }
        Ok(())
    }
}

pub fn declare(stack: &Stack) {
    infra! { stack.provider(Hetzner::from_env()) =>
        resource Vault { id: "vault", key: "token" };
    }
}

fn main() {}
