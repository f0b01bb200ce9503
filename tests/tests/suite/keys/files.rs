//! Keys of each sort, in files as people save them.

use std::fs;

use kyku_tests::services::KeyTools;

use super::{TOKEN, applied, only, refused, team, token};

fn spellings(text: &str) -> [String; 4] {
    [
        text.trim_end().to_owned(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        format!("\n# my key\n\n{}\n\n", text.replace('\n', " \n")),
        text.lines().map(|line| format!("\t{line}\r\n\r\n")).collect(),
    ]
}

#[test]
fn line_ends_marks_comments_and_blank_lines_do_not_count() {
    let (_, mut project) = team();
    for (key, flag) in [("laptop", "--ssh"), ("desk", "--age")] {
        for text in spellings(&fs::read_to_string(project.path(key)).unwrap()) {
            fs::write(project.path("saved"), text).unwrap();
            assert_eq!(token(only(&mut project, "saved")), TOKEN);
        }
        for text in spellings(&fs::read_to_string(project.path(format!("{key}.pub"))).unwrap()) {
            fs::write(project.path("saved.pub"), text).unwrap();
            let line = format!("keys add new {flag} saved.pub");
            refused(&project, &line, &format!("a holder already, as `{key}`"));
        }
    }
    let wide = fs::read_to_string(project.path("desk")).unwrap();
    let wide = "\u{feff}".encode_utf16().chain(wide.encode_utf16()).flat_map(u16::to_le_bytes);
    fs::write(project.path("saved"), wide.collect::<Vec<_>>()).unwrap();
    refused(&project, "secret get token", "not UTF-8");
}

#[test]
fn rsa_and_post_quantum_keys_and_keys_given_as_text() {
    let tools = KeyTools::find();
    let mut project = applied();
    tools.ssh_key(&project.path("rsa"), &["-t", "rsa", "-b", "2048"]);
    tools.ssh_key(&project.path("pem"), &["-t", "rsa", "-b", "2048", "-m", "PEM"]);
    tools.age_key(&project.path("quantum"), &["-pq"]);
    for (key, flag) in [("rsa", "--ssh"), ("pem", "--ssh"), ("quantum", "--age")] {
        let public = fs::read_to_string(project.path(format!("{key}.pub"))).unwrap();
        project.run_args(&["keys", "add", key, flag, public.trim()]).success();
        assert_eq!(token(only(&mut project, key)), TOKEN);
    }
}

#[test]
fn a_private_key_may_have_a_passphrase_which_a_plan_does_without() {
    const OWN: &str = "the key's own passphrase";
    let (tools, mut project) = team();
    tools.ssh_key(&project.path("locked-ssh"), &["-N", OWN, "-a", "2"]);
    project.run("keys add locked --ssh locked-ssh.pub").success();
    let mut recipient = age::scrypt::Recipient::new(OWN.to_owned().into());
    recipient.set_work_factor(10);
    let desk = fs::read(project.path("desk")).unwrap();
    fs::write(project.path("locked-age"), age::encrypt(&recipient, &desk).unwrap()).unwrap();
    let armored = age::encrypt_and_armor(&recipient, &desk).unwrap();
    fs::write(project.path("locked-armored"), armored.replace('\n', "\r\n")).unwrap();
    for key in ["locked-ssh", "locked-age", "locked-armored"] {
        only(&mut project, key).unset("KYKU_IDENTITY_PASSPHRASE");
        project.run("plan").success().says("a passphrase of its own").says("not compared");
        refused(&project, "secret get token", "KYKU_IDENTITY_PASSPHRASE");
        project.set("KYKU_IDENTITY_PASSPHRASE", "some other words");
        refused(&project, "secret get token", "own passphrase is wrong");
        assert_eq!(token(project.set("KYKU_IDENTITY_PASSPHRASE", OWN)), TOKEN);
        refused(&project, &format!("keys add new --age {key}"), "a private key");
    }
}
