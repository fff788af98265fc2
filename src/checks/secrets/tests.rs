use proptest::prelude::*;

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
        assert_eq!(masked.unmask(&masked.text).unwrap(), text);
        assert!(!masked.is_whole_in("lost"), "{text}");
        assert_eq!(scan(&masked.text), [], "{text}");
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
    for text in personal {
        assert!(is_personal(text), "{text} is missed");
    }
    for text in alike {
        assert!(!is_personal(text), "{text} is taken for personal");
    }
}

/// The cases in which anything but exactly `{}` is found.
fn misses<'a>(templates: &[&'a str], secret: &str) -> Vec<(&'a str, String)> {
    let masked = templates.iter().map(|template| (*template, mask(&template.replace("{}", secret))));
    masked.filter(|(template, masked)| *masked != template.replace("{}", "MASKED_SECRET_1_END")).collect()
}

#[test]
fn a_password_is_found_anywhere_in_its_clause_row_or_block() {
    let templates = [
        "Password (staging): {}",
        "password is: {}",
        "the password for db.example.test is {}",
        "I changed the password to {} on Monday.",
        "Use {} as the admin password.",
        "The password that ops gave us for the old\nstaging database is {}.",
        "db_password   = \"{}\"",
        "DB_PASSWORD_STAGING: {}",
        "| user   | password     |\n|--------|--------------|\n| root   |   {}   |",
        "| Host | **Password** | Notes |\n|:-|:-|:-|\n| db | `{}` | none |",
        "| Staging password   | {} |",
        "user,password\nroot,{}\n",
        "- name: DB_PASSWORD\n  value: \"{}\"\n",
        "<password>{}</password>",
        "<key>Password</key>\n<string>{}</string>",
        "define('DB_PASSWORD', '{}');",
        "db.internal:5432:shop:app:{}",
        "sqlcmd -S db -U sa -P {} -Q x",
        "id/pw: admin/{}",
        "Passwords:\n\n- staging: {}\n- local: none\n",
        "Root password:\n```\n{}\n```",
        "_The password is {}_",
    ];
    for secret in ["hunter2xyz9", "Rq9xWv77aa", "Tr0ub4dor&3", "Summer2024!"] {
        assert_eq!(misses(&templates, secret), [], "{secret}");
    }
}

#[test]
fn keywords_of_other_languages_count() {
    let templates = [
        "Passwort: {}",
        "Das Datenbankpasswort lautet {}.",
        "Пароль: {}",
        "Вход с паролем {}",
        "密码：{}",
        "数据库的密码是{}，不要泄露。",
        "パスワードは{}です",
        "비밀번호는 {}입니다",
        "Mot de passe : {}",
        "Contraseña: {}",
        "A senha do banco é {}",
        "Wachtwoord: {}",
        "Hasło: {}",
        "Şifre: {}",
        "Lösenordet är {}",
        "Mật khẩu: {}",
        "كلمة المرور: {}",
        "סיסמה: {}",
        "पासवर्ड: {}",
        "รหัสผ่าน: {}",
        "API-Schlüssel: {}",
        "Токен: {}",
    ];
    assert_eq!(misses(&templates, "Rq9xWv77aa"), []);
}

#[test]
fn a_key_is_found_by_its_context_or_by_any_short_prefix() {
    let tail = "q7ZpK2mVx9LwT4bRn8YcD3hJf6GsA1eU";
    let announced = ["API key for staging: {}", "the deploy token we use in CI, {}, expires soon", "key = {}"];
    assert_eq!(misses(&announced, tail), []);
    assert_eq!(misses(&announced[..1], "9f86d081884c7d659a2feaa0c55ad015"), []);
    for prefix in ["lsv2_pt_", "pcsk_", "nvapi-", "tvly-", "tvly-dev-", "glc_", "zq9_", "ghp_"] {
        assert_eq!(misses(&["Try {} first.", "_{}_", "**{}**"], &format!("{prefix}{tail}")), [], "{prefix}");
    }
    assert_eq!(misses(&["{}"], &format!("lsv2_pt_{}_0a1b2c3d4e", "9f86d081884c7d659a2feaa0c55ad015")), []);
}

#[test]
fn notes_about_secrets_are_no_secrets() {
    let harmless = [
        "| Model | Input / 1M tokens |\n|-|-|\n| small | $0.25 |\n| large | 12.50USD |",
        "Second pass: v2.1 went fine",
        "Token: `~/keys/token_shop42name.json`",
        "Passwords are hashed with argon2id, and tokens are signed with ES256 or Ed25519.",
        "The token refresh was fixed in 3f786850e387550fdab836ed7e6dc881de23001b and a1b2c3d.",
        "The password reset lives in OAuth2Client and getS3Client, see src/auth/reset2.ts",
        "password_file: secrets2024/db, token_count: 12345678, secretName: shop-tls-2024",
        "Password expiry: 90days. The password policy changed on 2026-03-01.",
        "integrity sha512-q7ZpK2mVx9LwT4bRn8YcD3hJf6GsA1eU and session_01q7ZpK2mVx9LwT4bRn8YcD3",
        "run-123e4567-e89b-12d3-a456-426614174000, feature-add-oauth2-login-to-the-admin-v2",
        "Authorization: Bearer alice-token",
        "密码轮换见 `docs/rotate2.md`，令牌上限是 128k。",
    ];
    assert_eq!(harmless.map(mask), harmless);
}

#[test]
fn a_learnt_secret_is_found_bare_clipped_or_in_a_name() {
    let mut masker =
        Masker::knowing("The password is Tr0ub4dor&3! Use postgres://app:opensesame@db, or DB_PASS=postgres");
    assert_eq!(masker.mask("type Tr0ub4dor&3! there"), "type MASKED_SECRET_1_END there");
    assert_eq!(masker.describe("It was Tr0ub4…"), "It was (secret)…");
    assert_eq!(masker.describe_name("lessons/use-tr0ub4dor-3.md"), "lessons/use-(secret).md");
    assert_eq!(masker.describe_name("use-postgres-app-opensesame-db.md"), "use-postgres-app-(secret)-db.md");
    assert_eq!(masker.describe("We run postgres."), "We run postgres.");
    assert_eq!(Masker::default().describe_name("a/the-password-is-hunter2xyz9.md"), "a/the-password-is-(secret).md");
}

#[test]
fn a_stand_in_from_elsewhere_is_never_written_back() {
    let masked = Masked::new("MASKED_SECRET_4_END is how they look. DB_PASSWORD=Rq9xWv77aa");
    assert_eq!(masked.text, "MASKED_SECRET_4_END is how they look. DB_PASSWORD=MASKED_SECRET_5_END");
    assert_eq!(masked.unmask("MASKED_SECRET_5_END MASKED_SECRET_4_END").unwrap(), "Rq9xWv77aa MASKED_SECRET_4_END");
    assert!(masked.unmask("MASKED_SECRET_6_END").is_err());
}

proptest! {
    #![proptest_config(crate::text::note::tests::seeded(1_500))]

    #[test]
    fn any_text_is_masked_and_restored_without_a_panic(
        pieces in prop::collection::vec("password|密码|Пароль|token| is |[:=|,/\n\"'`*_<>(){}…é。 -]|Rq9x|77aa|\\PC{0,3}", 0..40)
    ) {
        let text = pieces.concat();
        let masked = Masked::new(&text);
        prop_assert_eq!(masked.unmask(&masked.text).unwrap(), text.clone());
        Masker::knowing(&text).strip(&text);
    }
}

#[test]
fn a_null_byte_does_not_hide_a_notes_password_from_a_push() {
    let found_in = |path| {
        let mut inspection = super::Inspection::default();
        inspection.file(path, "The staging password is Xk7mQ29vbn4.\n\0\0", |_, _| ());
        inspection.into_found().len()
    };
    assert_eq!(found_in("staging.md"), 1);
    assert_eq!(found_in("picture.png"), 0);
}
