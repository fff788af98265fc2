use super::*;

#[test]
fn finds_each_kind_and_masks_exactly_the_secret() {
    // Tokens are put together here, so that no scanner mistakes this file for a leak.
    let random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
    let prefixes =
        ["ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk-", "sk_live_", "xoxb-", "AIza", "npm_", "hf_", "hvs."];
    let mut cases: Vec<_> = prefixes.iter().map(|prefix| ("密钥是{}。", format!("{prefix}{random}"))).collect();
    cases.push(("id {} here", format!("AKIA{}", "IOSFODNN7EXAMPLE")));
    cases.push(("a\n{}\nb", format!("-----BEGIN RSA {0} KEY-----\nMIIB\nabc\n-----END RSA {0} KEY-----", "PRIVATE")));
    let placed = [
        ("postgres://app:{}@db.internal/shop", "p@ss-word"),
        ("postgres://app:{}@db/x", "p4ss/w0rdZ"),
        ("db:\n  password: {}\n", "swordfish"),
        ("DB_PASSWORD=\"{}\"", "blue moon 77"),
        ("a=b;Password={};", "My Pass 99"),
        ("client_secret: {}", "ab12&cd34Ef56gh"),
        ("Login: admin / {}", "Hunter2xyz!"),
        ("|user|password|\n|-|-|\n| root | {} |", "Tabl3Secr3t!"),
        ("## Admin password\n\n{}\n", "Hunt3r2-zz9"),
        ("The token for CI is {}", random),
        ("The password is `{}`", "correct horse"),
        ("redis://:{}@cache:6379", "opensesame"),
        ("Server=x;Db=y;Password={};", "opensesame"),
        ("export DB_PASSWORD={}", "opensesame"),
        ("\"password\": \"{}\"", "opensesame"),
        ("The admin password is {}.", "Tr0ub4dor&3"),
        ("**Password:** `{}`", "hunter22"),
        ("mysql -u root -p{} shop", "opensesame"),
        ("tool --password {} run", "hunter22"),
        ("tool --api-key={}", random),
        ("curl -u admin:{} https://x.test", "opensesame"),
        ("Authorization: Basic {}", "YWRtaW46b3Blbg=="),
        ("-H 'X-Api-Key: {}'", random),
        ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzzzzzzzKEY"),
        ("https://x.test/a?access_token={}&b=1", random),
    ];
    for (template, secret) in cases.into_iter().chain(placed.map(|(template, secret)| (template, secret.to_owned()))) {
        let text = template.replace("{}", &secret);
        let masked = Masked::new(&text);
        assert_eq!(masked.text, template.replace("{}", "MASKED_SECRET_1_END"));
        assert_eq!(
            (masked.restore(&masked.text), masked.restore("lost"), scan(&masked.text)),
            (Some(text), None, vec![])
        );
    }
}

#[test]
fn look_alikes_stay() {
    let harmless = "commit 3f786850e387550fdab836ed7e6dc881de23001b
        id 123e4567-e89b-12d3-a456-426614174000, and flask-login, task-runner-with-a-very-long-name, sk-learn
        Set STRIPE_SECRET_KEY and DB_PASSWORD=$DB_PASSWORD or API_KEY=<your-key> or TOKEN=${CI_TOKEN}
        password: ENV[\"DB_PASSWORD\"], password = os.environ.get(name), token: process.env.TOKEN
        postgres://user:password@localhost/db and git@github.com:acme/shop.git and https://example.com:8443/a@b
        The password is stored in 1Password. Passwords need 14 characters. The token is short-lived.
        Authorization: Bearer $TOKEN and Authorization: Bearer <token> and docker login --password-stdin
        primary_key: order_id2, cache_key: user:123:v2, max_tokens: 4096, password reset is on, password: required, mysql -p shop";
    assert_eq!(scan(harmless).iter().map(|secret| &harmless[secret.span.clone()]).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn contact_details_are_told_from_look_alikes() {
    let is_personal = |text: &str| personal::has_email(text) || personal::has_phone_number(text);
    let personal = [
        "ask jo.e+x@mail.co.uk.",
        "[Jo](mailto:jo@x.io)",
        "+1 415-555-0132",
        "+4915123456789",
        "415.555.0132",
        "020 7946 0958",
        "Phone: 5550132",
        "06 12 34 56 78",
        "PHONE=+14155550124",
        "**Phone**: 4155550129",
    ];
    let alike = [
        "git@host.com:a/b",
        "deploy@prod.example.com",
        "me@host.com:/srv",
        "icon@2x.png",
        "react@18.2.0",
        "id 1234567890123456",
        "10.200.100.1000",
        "2026-03-04 05:06",
        "call 2026-03-04",
        "ports 8080 8081 8082",
        "+1,200 lines",
        "sizes 256 512 1024",
        "mode 0755 0644 0600",
        "Call timeout is 3600000 ms",
    ];
    assert_eq!(
        personal
            .into_iter()
            .filter(|text| !is_personal(text))
            .chain(alike.into_iter().filter(|text| is_personal(text)))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn whatever_a_pattern_matches_holds_one_of_its_cues() {
    use proptest::{
        strategy::{Strategy, ValueTree},
        test_runner::TestRunner,
    };
    let (mut runner, anchors) = (TestRunner::deterministic(), regex::Regex::new(r"\\b|\\z|\$|([^\[])\^").unwrap());
    for rule in &SCANNER.rules {
        let texts = proptest::string::bytes_regex(&format!(
            "(?-u){}",
            anchors.replace_all(rule.pattern.2, "$1").trim_start_matches('^')
        ))
        .unwrap();
        for _ in 0..150 {
            let text = String::from_utf8_lossy(&texts.new_tree(&mut runner).unwrap().current()).into_owned();
            assert!(
                SCANNER.rules_for(&text).any(|cued| cued.pattern == rule.pattern),
                "{:?} misses {text:?}",
                rule.pattern
            );
        }
    }
}
