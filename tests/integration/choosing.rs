//! Choosing what of a project to share.

use crate::{pair::*, run::*};

fn shop() -> Home {
    let home = person("Sam", "- **Pool**: 8 workers\n- **Plans**: we may sell the shop\n");
    home.write("projects/shop/ops/deploy.md", "- Ship on Tuesdays\n");
    home.write("projects/shop/mail.md", "- Emails go through Postmark\n");
    home
}

fn paths(sent: &Sent) -> Vec<String> {
    column(&sent.report["included"], "path")
}

#[test]
fn what_was_left_out_stays_out_of_later_shares_even_when_edited() {
    let home = shop();
    let facts = home.ok(&["knit", "share", "shop", "--dry-run"])["facts"].take();
    let plans = column(&facts, "id")[1].clone();
    let first = home.share_with(&["--except", "ops", "--except", &plans]);
    assert!(!first.decrypted().contains("Tuesdays"));
    assert!(!first.decrypted().contains("sell"));

    home.write(FACTS, "- **Pool**: 8 workers\n- **Plans**: a buyer has signed\n- Refunds take 5 days\n");
    home.write("projects/shop/ops/deploy.md", "- Ship on Tuesdays\n- Never on Fridays\n");
    let second = home.share();
    let sent = second.decrypted();
    assert!(sent.contains("Refunds"), "{sent}");
    assert!(!sent.contains("buyer"), "{sent}");
    assert!(!sent.contains("Fridays"), "{sent}");
    let is_new_and_goes = |fact: &&Value| fact["is_new"] == true && fact["verdict"] == "goes";
    let new: Vec<_> = second.report["facts"].as_array().unwrap().iter().filter(is_new_and_goes).collect();
    assert_eq!((new.len(), &new[0]["line"]), (1, &json!(3)));

    assert!(home.share_with(&["--all"]).decrypted().contains("buyer"));
}

#[test]
fn only_takes_what_is_named_and_a_name_that_fits_nothing_stops_the_share() {
    let home = shop();
    assert_eq!(home.exits(3, &["knit", "share", "shop", "--except", "mial", "--yes"])["error"]["code"], "not_found");
    home.ok(&["knit", "share", "shop", "--only", "ops", "--dry-run"]);
    assert_eq!(paths(&home.share()).len(), 3);
    assert_eq!(paths(&home.share_with(&["--only", "mail"])), ["projects/shop/mail.md"]);
    home.write("projects/shop/later.md", "- Written afterwards\n");
    assert_eq!(paths(&home.share()), ["projects/shop/mail.md"]);
}

#[test]
fn logins_user_names_and_private_addresses_start_unticked() {
    let cautious = [
        ("Log in to db1 as admin with sunflower-tractor", "sunflower"),
        ("We once tried sunflower-tractor elsewhere", "elsewhere"),
        ("Grafana login: viewer / marmalade", "marmalade"),
        ("The login for staging is qa/damson", "damson"),
        ("Sign in with `ops`/`quince`", "quince"),
        ("The SDK is in C:\\Users\\marta\\sdk", "marta"),
        ("Run ssh jonas@bastion first", "jonas"),
        ("The cache is at 10.2.3.4", "10.2.3.4"),
        ("The box is 100.101.7.12", "100.101"),
        ("The printer is fd12:3456::1", "fd12"),
        ("Try box.tail1a2b.ts.net", "tail1a2b"),
        ("Backups go to nas.local", "nas.local"),
    ];
    let plain = "- Fixed in 4021 4022 4030 4031\n- Sign up as a@example.com\n- The SDK is in /home/user/sdk\n\
                 - Keys are read from .env.local and settings.local.json\n- Log in with SSO as usual\n\
                 - The login page is src/auth/login.ts\n- Clone ssh://git@example.com/shop\n- DNS is 8.8.8.8\n\
                 - Login code: src/auth.ts\n- Connect as admin and run the migrations.\n- Tokens are made in auth.ts\n\
                 - The emulator uses 10.0.2.2\n- Login flow: client/server\n- Login: `pages/login.tsx:42`\n- Credentials: config/secrets.yml\n";
    let facts: String = cautious.iter().map(|(fact, _)| format!("- {fact}\n")).collect();
    let home = person("Sam", &format!("{plain}{facts}\n## On 192.168.0.9\n\n- Restart nightly\n"));
    home.write("projects/shop/host.md", "---\ndescription: About 172.16.0.5\n---\n- It is old\n");
    let sent = home.share();
    assert_eq!(column(&sent.report["included"], "text"), [plain, "- It is old\n"]);
    let bundle = sent.decrypted();
    for word in cautious.iter().map(|(_, word)| *word).chain(["192.168", "172.16"]) {
        assert!(!bundle.contains(word), "{word}");
    }
    let facts = sent.report["facts"].as_array().unwrap();
    let cache = facts.iter().find(|fact| fact["caution"] == "a private address: 10.2.3.4").unwrap();
    assert_eq!(cache["verdict"], "offered");
    home.share_with(&["--include", cache["id"].as_str().unwrap()]);
    let later = home.share().decrypted();
    assert!(later.contains("10.2.3.4"));
    assert!(!later.contains("marta"));
}

#[test]
fn the_command_sums_up_a_large_share() {
    let facts: String = (0..400).map(|number| format!("- Shelf {number} holds crate {number}\n")).collect();
    let home = person("Sam", &facts);
    assert!(home.run(&["knit", "share", "shop", "--dry-run"]).stdout.lines().count() < 15);
    assert!(home.run(&["knit", "share", "shop", "--dry-run", "--full"]).stdout.contains("Shelf 399"));
}
