//! A Python process that stays up and runs snippets, since loading boto3 takes over a second.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::services::Moto;

/// It ends when its standard input closes.
const WORKER: &str = "
import boto3, botocore.config, json, sys, traceback
config = botocore.config.Config(s3={'addressing_style': 'path'}, retries={'total_max_attempts': 1})
def choose_account(request, **_):
    request.headers['x-moto-account-id'] = account
clients = {}
for name in 'acm apigatewayv2 dynamodb ec2 eks elbv2 iam kms lambda logs rds route53 s3 secretsmanager'.split():
    clients[name] = boto3.client(name, config=config)
    clients[name].meta.events.register('before-send', choose_account)
for line in sys.stdin:
    account, snippet = json.loads(line)
    scope = dict(clients, json=json, lambda_=clients['lambda'], choose_account=choose_account)
    try:
        exec(snippet, scope)
        outcome = {'Ok': scope.get('result')}
    except Exception:
        outcome = {'Err': traceback.format_exc()}
    print(json.dumps(outcome, default=str), flush=True)
";

pub(super) struct Boto {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Boto {
    pub fn start(moto: &Moto) -> Self {
        let mut command = moto.python(WORKER);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// The snippet's `result`, or its traceback.
    pub fn run(&mut self, account: &str, snippet: &str) -> Result<Value, String> {
        writeln!(self.process.stdin.as_ref().unwrap(), "{}", json!([account, snippet])).unwrap();
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("boto3 is running")
    }
}
